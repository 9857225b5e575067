"""New content for a text file, in the encoding and with the line ends that it has."""

import difflib
import re

from deepthink.agent.workspace.texts import Text
from deepthink.engine.documents.encoding import LINE_END
from deepthink.engine.errors import ToolError
from deepthink.engine.text import shorten, storable

_MOST_LINES_COMPARED = 20_000


def rewritten(data: bytes | None, content: str) -> bytes:
    """Content that the file's code page cannot hold makes it UTF-8."""
    content = storable(content)
    file = Text.of(data) if data else None
    if file is None:
        return content.encode()
    if "\r" not in content:
        content = content.replace("\n", file.line_end)
    try:
        return file.encoded(content.removeprefix("\ufeff") if file.mark else content)
    except UnicodeError:
        return content.encode()


def replaced(data: bytes | None, old: str, new: str, everywhere: bool = False) -> bytes:
    """Every byte outside the match stays. Line ends, and spaces before them, need not match."""
    if data is None:
        raise FileNotFoundError
    file = Text.of(data)
    if file is None:
        raise ToolError("That file is not text, so it cannot be edited; write it anew with a command.")
    if not old:
        raise ToolError("`old` is empty; give the text to replace, or use write_file.")
    matches = _matches(file.text, old)
    if not matches:
        raise ToolError(f"`old` is not in the file; copy it exactly from read_file.{_hint(file.text, old)}")
    if len(matches) > 1 and not everywhere:
        lines = ", ".join(str(len(LINE_END.findall(file.text, 0, each.start())) + 1) for each in matches[:8])
        raise ToolError(
            f"`old` is in the file {len(matches)} times (lines {lines}); add the lines around it, "
            "or set `everywhere`."
        )
    pieces, position, usual = [], 0, file.line_end
    for match in matches:
        own = LINE_END.search(match[0])
        pieces += [file.text[position : match.start()], LINE_END.sub(own[0] if own else usual, storable(new))]
        position = match.end()
    try:
        return file.encoded("".join(pieces) + file.text[position:])
    except UnicodeError:
        raise ToolError(
            f"The file is in {file.encoding}, which cannot hold the new text; use other characters, "
            "or write_file, which makes it UTF-8."
        ) from None


def _matches(text: str, old: str) -> list[re.Match[str]]:
    lines = LINE_END.split(old)
    end = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"
    exact = end.join(map(re.escape, lines))
    loose = rf"[ \t]*+{end}".join(
        [*(re.escape(line.rstrip(" \t")) for line in lines[:-1]), re.escape(lines[-1])]
    )
    return list(re.finditer(exact, text)) or (list(re.finditer(loose, text)) if lines[0].strip() else [])


def _hint(text: str, old: str) -> str:
    lines = [line[:300] for line in LINE_END.split(text, _MOST_LINES_COMPARED)]
    wanted = next((line for line in LINE_END.split(old) if line.strip() and line not in lines), "")
    for close in difflib.get_close_matches(wanted[:300], lines, n=1) if wanted else ():
        return f" The nearest is line {lines.index(close) + 1}: {shorten(storable(close), 200)}"
    return ""
