"""The form as it was left, from one start to the next."""

import re

from deepthink.app.window.research.form import Form
from deepthink.app.window.research.given import Given
from deepthink.app.window.state import WindowState

_PASSWORD = re.compile(r":[^/]*@")


def keep_form(form: Form, state: WindowState) -> None:
    """Put back what the form last held, and store it from now on."""
    state.keep_text("research.question", form.question)
    for name, field in form.figures.fields.items():
        state.keep_text(f"research.figure.{name}", field)
    _keep_sources(form.given, state)
    form.form.select(state.get("research.form", ""))
    state.follow("research.form", lambda: form.form.value, form.form.currentIndexChanged)
    form.search.setChecked(state.get("research.search", True))
    state.follow("research.search", form.search.isChecked, form.search.toggled)
    form.take_earlier(state.get("research.earlier", {}))
    state.follow("research.earlier", lambda: form.earlier, form.earlier_changed)
    form.options.show_values(state.get("research.options", {}))
    state.follow("research.options", form.options.unusual, form.options.changed)
    # What was chosen on another day must not shape a report unseen.
    form.more.setChecked(bool(form.options.unusual()))


def _keep_sources(given: Given, state: WindowState) -> None:
    """An address that is still being typed comes back on the list. One with a password is never stored."""

    def sources() -> list[str]:
        return [each for each in (*given.sources, given.typed) if each and not _PASSWORD.search(each)]

    given.add(each for each in state.get("research.sources", []) if isinstance(each, str))
    state.follow("research.sources", sources, given.changed, given.address.textChanged)
