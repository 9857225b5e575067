"""Rows as people lay them out in a spreadsheet, as a pipe table."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

from deepthink.engine.documents.limits import LONGEST_TEXT, MOST_CELLS, Unreadable, too_long
from deepthink.engine.documents.markdown import pipe_table
from deepthink.engine.text import one_line

_MOST_FACTS = 20


def titled_table(rows: list[list[str]]) -> list[str]:
    """Leading rows of one cell are a title or notes, and the header comes after them. No row is empty."""
    start = _after_facts(rows) or next((at for at, row in enumerate(rows) if len(_filled(row)) > 1), 0)
    table = rows[start:]
    used = {column for row in table for column, cell in enumerate(row) if cell.strip()}
    # Over two columns, a header may leave the first, which names the rows, without a name.
    if start and len(used) == 2 and "".join(rows[start - 1][max(used) : max(used) + 1]).strip():
        start -= 1
        table = rows[start:]
    if len(used) < max(map(len, table)):
        table = [[cell for column, cell in enumerate(row) if column in used] for row in table]
    return [*(one_line(" ".join(row)) for row in rows[:start]), pipe_table(_with_one_header(table))]


def _with_one_header(table: list[list[str]]) -> list[list[str]]:
    """A header may group the columns, and leave their own names to a second row, over the figures."""
    if len(table) < 3 or len(table[0]) > len(table[1]):
        return table
    groups, names, *rows = table
    groups = groups + [""] * (len(names) - len(groups))
    has_gaps = len(_filled(groups)) > 1 and not all(map(str.strip, groups[_filled(groups)[0] :]))
    is_named = all(any(map(str.isalpha, name)) for name in names)
    if not (has_gaps and is_named and sum(_holds_figures(rows, at) for at in range(len(names))) > 1):
        return table
    spread: Iterable[str] = accumulate(groups, lambda before, group: group.strip() or before)
    return [[f"{group} {name}".strip() for group, name in zip(spread, names, strict=True)], *rows]


def _holds_figures(rows: list[list[str]], column: int) -> bool:
    cells = "".join(row[column] for row in rows[:_MOST_FACTS] if column < len(row))
    return any(map(str.isdigit, cells)) and not any(map(str.isalpha, cells))


def _after_facts(rows: list[list[str]]) -> int:
    """Exports put pairs such as "Account, 123" over a wide table. Its header is words throughout."""
    for at, row in enumerate(rows[:_MOST_FACTS]):
        if len(filled := _filled(row)) > 1 and filled != [0, 1]:
            is_header = len(filled) > 3 and all(any(map(str.isalpha, row[each])) for each in filled)
            return at if is_header else 0
    return 0


def _filled(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def sheet_blocks(rows: Iterable[Mapping[int, str]]) -> list[str]:
    """From each row's filled cells by column. Empty rows and columns cost nothing, however many they are."""
    filled, used, size = [], set[int](), 0
    for row in filter(None, rows):
        filled.append(row)
        used.update(row)
        size += sum(map(len, row.values()))
        if size > LONGEST_TEXT:
            raise too_long()
        if len(filled) * len(used) > MOST_CELLS:
            raise Unreadable(f"has a table of over {MOST_CELLS // 10**6} million cells; split it into parts.")
    columns = sorted(used)
    return titled_table([[row.get(column, "") for column in columns] for row in filled]) if filled else []


def text_table(rows: list[list[str]]) -> str:
    """A table in running text. One of a single row or column only frames its text."""
    rows = [row for row in rows if any(map(str.strip, row))]
    if len(rows) > 1 and max(map(len, rows)) > 1:
        return pipe_table(rows)
    return "\n\n".join(cell.strip() for row in rows for cell in row if cell.strip())
