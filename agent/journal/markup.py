"""Putting a page's or a model's text into Markdown so that it stays text, and getting it out again."""

import re
from urllib.parse import quote

# Only what would take effect in CommonMark or Obsidian, so that the file still reads well as plain text.
_ACTIVE = re.compile(
    r"[\\`*\[\]]|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|~(?=~)|=(?==)|%(?=%)|\$(?=.*\$)"
    r"|(?<!\S)#(?=\S)|^[#>+|-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Without line breaks, terminal escapes or marks that reverse the direction of text."""
    return _CONTROL.sub("", " ".join(text.split()))


def escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", one_line(text))


def unescape(text: str) -> str:
    return _ESCAPED.sub(r"\1", text)


def link(label: str, url: str) -> str:
    return f"[{escape(label)}]({quote(url, safe='%/:?#&=@+,;~!$*')})"
