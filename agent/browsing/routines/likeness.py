"""Whether an element is the one that a landmark describes. In doubt it is not."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from urllib.parse import urlsplit

from deepthink.agent.browsing.extraction.amounts import amounts_in
from deepthink.agent.browsing.extraction.labels import listed, words_of
from deepthink.agent.browsing.task.demands import says
from deepthink.agent.browsing.task.events import Landmark
from deepthink.browser.view import Element
from deepthink.engine.evidence.words import terms

# Around a context, it says that these words are only a part of it. Alone, it says that the name is a value.
ELLIPSIS = "…"

FIELDS = ("textbox", "searchbox", "combobox", "spinbutton", "listbox", "select")
_CHOICES = ("checkbox", "switch", "radio", "option", "menuitemcheckbox", "menuitemradio")
_APART = ("slider", "panel", "file")
# "Select" or "Yes" is told from its like only by its row or question; a longer label speaks for itself.
_TELLING_WORDS = 3


class Fit(IntEnum):
    """Only what is `SURE` is taken without seeing the rest of the page. `ALIKE` needs embeddings."""

    NONE = 0
    ALIKE = 1
    REWORDED = 2
    LIKELY = 3
    SURE = 4


def fit(mark: Landmark, element: Element, around: Sequence[Element], form: int | None, language: str) -> Fit:
    """`around` is all that is on screen with it, and `form` the one that the plan has been filling in."""
    if _family(mark.role) != _family(element.role) or mark.secret != element.secret:
        return Fit.NONE
    if not (name := _by_name(mark, element, language)):
        return Fit.NONE
    return min(name, _by_context(mark, element, around, form))


def is_risky(name: str) -> bool:
    return any(says(name, kind) for kind in ("dangerous", "to_delete", "claims_delete"))


def _family(role: str) -> str:
    """A link may become a button, or a text field a search box, and still be the same control."""
    return (
        "field" if role in FIELDS else "choice" if role in _CHOICES else role if role in _APART else "button"
    )


def _by_name(mark: Landmark, element: Element, language: str) -> Fit:
    old, new = words_of(mark.name), words_of(element.name)
    if not old or not new:
        # An icon or a bare field has only its sign, and its names in the page's code.
        has_same_hint = mark.hint == element.hint and mark.kind == element.kind
        return (
            Fit.NONE if mark.name != element.name else Fit.SURE if has_same_hint or mark.name else Fit.LIKELY
        )
    if old == new:
        return Fit.SURE
    if _plainly(old, language) == _plainly(new, language):
        return Fit.REWORDED
    changed = set(old) ^ set(new)
    if is_risky(mark.name) or is_risky(element.name) or not changed.isdisjoint(listed("decisive")):
        return Fit.NONE
    if mark.url and element.url and _leads_somewhere(mark.url):
        return (
            Fit.REWORDED if mark.url == element.url and not _is_a_name(changed, mark, element) else Fit.NONE
        )
    if _is_a_name(changed, mark, element) or _family(mark.role) == "choice" or mark.context == ELLIPSIS:
        return Fit.NONE
    old_terms, new_terms = set(_plainly(old, language)), set(_plainly(new, language))
    is_extended = old_terms < new_terms or new_terms < old_terms
    has_same_hint = bool(mark.hint) and mark.hint == element.hint
    if mark.role in FIELDS and (has_same_hint or (is_extended and mark.kind == element.kind)):
        return Fit.REWORDED
    return Fit.REWORDED if is_extended and has_same_hint else Fit.ALIKE


def _is_a_name(changed: set[str], mark: Landmark, element: Element) -> bool:
    """Figures and abbreviations name things: "Page 2" is not "Page 3", nor "Get PDF" "Get CSV"."""
    capitals = [{word for word in each.name.split() if word.isupper()} for each in (mark, element)]
    is_swapped = capitals[0] - capitals[1] and capitals[1] - capitals[0]
    return bool(is_swapped) or any(character.isdigit() for word in changed for character in word)


def _leads_somewhere(url: str) -> bool:
    return not url.endswith("#") and urlsplit(url).scheme in ("http", "https")


def _plainly(words: list[str], language: str) -> list[str]:
    """The stems, with one word for all that labels use alike. Small words that decide something stay."""
    text = f" {' '.join(words)} "
    for phrase, usual in _alike():
        text = text.replace(f" {phrase} ", f" {usual} ")
    decisive = [word for word in text.split() if word in listed("decisive")]
    return sorted({*terms(text, language), *decisive}) or words


@cache
def _alike() -> list[tuple[str, str]]:
    groups = [group.split("=") for group in listed("alike")]
    pairs = [(phrase, group[0].replace(" ", "")) for group in groups for phrase in group]
    return sorted(pairs, key=lambda pair: (-len(pair[0]), pair))


def _by_context(mark: Landmark, element: Element, around: Sequence[Element], form: int | None) -> Fit:
    """The best that a match can be, given the row or card that the element stands in."""
    # The labels of a form or a toolbar tell nothing about which row this is.
    controls = [each.name for each in around if each.role in (*FIELDS, "button")]
    labels = set(words_of(" ".join([mark.name, element.name, *controls])))
    old, new = _telling(mark.context, element.context, labels)
    if mark.context.startswith(ELLIPSIS) and (wanted := words_of(mark.context)):
        parts = filter(None, (" ".join(words_of(part)) for part in mark.context.split(ELLIPSIS)))
        if any(f" {part} " not in f" {' '.join(words_of(element.context))} " for part in parts):
            return Fit.NONE
        rest = set(words_of(_without_money(element.context))) - labels - set(wanted)
        return Fit.LIKELY if rest else Fit.SURE
    if old == new:
        return Fit.SURE
    if is_risky(mark.name):
        return Fit.NONE
    old, new = _telling(_without_money(mark.context), _without_money(element.context), labels)
    is_same_link = bool(mark.url and mark.url == element.url and _leads_somewhere(mark.url))
    if old == new or not (old and new) or is_same_link:
        return Fit.LIKELY
    if mark.role in _CHOICES and len(words_of(mark.name)) < _TELLING_WORDS:
        return Fit.NONE
    is_in_the_form = form is not None and element.form == form
    is_named = mark.role in (*FIELDS, *_CHOICES) and not _has_rows(element, around)
    return Fit.LIKELY if is_in_the_form or is_named else Fit.NONE


def _has_rows(element: Element, around: Sequence[Element]) -> bool:
    """Whether a field is one of a row's, such as its quantity, and not one of a form's."""
    namesakes = sum(each.name == element.name and each.role == element.role for each in around)
    return namesakes > 1 or not element.name or _without_money(element.context) != element.context


def _telling(old: str, new: str, labels: set[str]) -> tuple[list[str], list[str]]:
    one, other = words_of(old), words_of(new)
    if old.endswith(ELLIPSIS) and new.endswith(ELLIPSIS):
        # Both were cut short, perhaps in the middle of a word.
        length = min(len(one), len(other)) - 1
        one, other = one[:length], other[:length]
    return sorted(set(one) - labels), sorted(set(other) - labels)


def _without_money(text: str) -> str:
    for amount in reversed(amounts_in(text, "en")):
        if amount.currency:
            text = text[: amount.start] + text[amount.end :]
    return text
