"""Why a search cannot start, with each option called what its field is."""

import re

from deepthink.app.window.chat.search.fields import TITLES
from deepthink.app.window.chat.search.limits import LIMITS

# Where a refusal names an option: "make k even", or "(temperature: …)".
_NAMED = re.compile(r"(?<=; make )\w+|(?<=\()[\w.]+(?=: )")


def in_the_forms_words(refusal: str) -> str:
    titles = {name: title for each in TITLES.values() for name, title in each.sizes.items()}
    titles |= {name: title for name, (title, _) in LIMITS.items()}

    def titled(named: re.Match[str]) -> str:
        title = titles.get(named[0].rpartition(".")[2])
        return f"“{title}”" if title else named[0]

    return _NAMED.sub(titled, refusal)
