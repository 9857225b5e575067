"""Putting a page's or a model's text into Markdown so that it stays text, and getting it out again."""

import re
from urllib.parse import quote

from deepthink.engine.text import one_line

# Only what would take effect in CommonMark or Obsidian, so that the file still reads well as plain text.
_ACTIVE = re.compile(
    r"[\\`*\[\]]|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|~(?=~)|=(?==)|%(?=%)|\$(?=.*\$)"
    r"|(?<!\S)#(?=\S)|^[#>+|-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


def escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", one_line(text))


def unescape(text: str) -> str:
    return _ESCAPED.sub(r"\1", text)


def link(label: str, url: str) -> str:
    return f"[{escape(label)}]({quote(url, safe='%/:?#&=@+,;~!$*')})"
