"""Text that is raised or struck out. Programs cut it into runs anywhere, even between two digits.

So each run is `marked`, with characters that XML cannot hold, and a whole paragraph is then `joined`.
"""

import re

from deepthink.engine.documents.markdown import raised, struck

_RAISED = re.compile("\x01([^\x01\x02]*)\x02")
_STRUCK = re.compile("\x03([^\x03\x04]*)\x04")
_MARK = re.compile("[\x01-\x04]")
# Such as a power with the sign of a footnote after it.
_BEGINS_AS_A_POWER = re.compile(r"[-−–]?\d.{,8}")


def marked(text: str, *, is_raised: bool, is_struck: bool) -> str:
    if text and is_raised:
        text = f"\x01{text}\x02"
    return f"\x03{text}\x04" if text and is_struck else text


def joined(text: str) -> str:
    if not _MARK.search(text):
        return text
    text = _RAISED.sub(_power, text.replace("\x04\x03", "").replace("\x02\x01", ""))
    return _MARK.sub("", _STRUCK.sub(lambda found: struck(found[1]), text))


def _power(found: re.Match[str]) -> str:
    text = raised(found[1])
    return f"^{text}" if _BEGINS_AS_A_POWER.fullmatch(text) else text
