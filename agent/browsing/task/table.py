"""A task's notes as a table, whose sums are done by code."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from pydantic import BaseModel, PrivateAttr

from deepthink.agent.browsing.extraction.amounts import amounts_in
from deepthink.agent.browsing.extraction.labels import cost_of, costs_in, pattern_of, says, words_of
from deepthink.agent.browsing.task.events import Noted
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.sites import failures, site_of
from deepthink.agent.browsing.task.totals import Gap, Money, money_of, parts_among, total_of
from deepthink.agent.journal.markup import escape, link
from deepthink.engine.evidence.archive import Span
from deepthink.engine.language import phrases

_BRIEF_VALUE = 80


class Cell(BaseModel):
    value: str
    quote: str
    url: str
    span: Span


class Row(BaseModel):
    """`total` is written as the page would, and is `amount` of `currency`. `gap` says why there is none.

    `failure` says why a site that the user named gave nothing.
    """

    name: str
    cells: dict[str, Cell] = {}
    total: str | None = None
    amount: Decimal | None = None
    currency: str | None = None
    lowest: bool = False
    gap: str | None = None
    failure: str | None = None


class Table(BaseModel):
    columns: list[str]
    rows: list[Row]
    _language: str = PrivateAttr("en")
    _goal: str = PrivateAttr("")

    @property
    def has_totals(self) -> bool:
        """Whether there is a sum to show, as opposed to one price a row."""
        return any(row.total and row.total not in [c.value for c in row.cells.values()] for row in self.rows)

    def markdown(self) -> str:
        words = phrases(self._language, "table")
        remarks = [row.failure or row.gap or words["lowest"] * row.lowest for row in self.rows]
        grid = [["", *map(escape, self.columns)]]
        for row in self.rows:
            cells = map(row.cells.get, self.columns)
            grid.append([escape(row.name), *(link(cell.value, cell.url) if cell else "" for cell in cells)])
        totals = [row.total or "" for row in self.rows] if self.has_totals else []
        for title, texts in ((words["total"], totals), (words["remark"], remarks)):
            if any(texts):
                grid = [[*line, escape(text)] for line, text in zip(grid, [title, *texts], strict=True)]
        grid.insert(1, ["---"] * len(grid[0]))
        return "\n".join(f"| {' | '.join(map(_in_a_cell, line))} |" for line in grid)

    def brief(self) -> str:
        lines = []
        for row in self.rows:
            parts = [f"{column} {cell.value[:_BRIEF_VALUE]}" for column, cell in row.cells.items()]
            parts += [f"total {row.total}"] * bool(row.total and self.has_totals)
            parts += filter(None, [row.failure, row.gap, "lowest" * row.lowest])
            lines.append(f"{row.name}: {'; '.join(parts)}")
        return "\n".join(lines)

    def summary(self) -> str:
        words, totalled = phrases(self._language, "table"), [row for row in self.rows if row.total]
        if lowest := [row for row in totalled if row.lowest]:
            phrase = "tied" if len(lowest) > 1 else "cheapest_in_total" if self.has_totals else "cheapest"
            names = f" {words['and']} ".join(row.name for row in lowest)
            said = [words[phrase].format(rows=names, cost=lowest[0].total)]
            others = sorted((row for row in totalled if not row.lowest), key=lambda row: row.amount or 0)
            costs = "; ".join(f"{row.name} {row.total}" for row in others)
            said += [words["others"].format(costs=costs)] * bool(others)
        else:
            said = [self._in_words(row) for row in self.rows if row.cells]
            said += [words["currencies"]] * (len(totalled) > 1)
        for row in self.rows:
            if reason := row.failure or row.gap:
                said.append(words["left_out"].format(row=row.name, reason=reason))
        return " ".join(said)

    def contradicts(self, answer: str) -> str | None:
        """Why an answer cannot rest on this table: an amount of its own, or the wrong row as the cheapest."""
        known = set(self._amounts())
        plain = answer
        for row in self.rows:
            plain = plain.replace(row.name, " ")
        for amount in amounts_in(plain, self._language):
            text = plain[amount.start : amount.end]
            is_money = amount.currency or re.search(r"[.,]\d\d$", text)
            values = {abs(each.value) for mark in ".," for each in amounts_in(text, self._language, mark)}
            currencies = {each.currency for each in known if abs(each.value) in values}
            is_known = currencies and (not amount.currency or currencies & {"", amount.currency})
            if is_money and not is_known:
                return f"The answer has {text}, which is neither in the notes nor a total of them."
        return self._wrongly_cheapest(answer)

    def _in_words(self, row: Row) -> str:
        parts = [f"{column} {cell.value}" for column, cell in row.cells.items()]
        if row.total and self.has_totals:
            parts.append(f"{phrases(self._language, 'table')['total']} {row.total}")
        return f"{row.name}: {', '.join(parts)}."

    def _amounts(self) -> Iterator[Money]:
        texts = [self._goal, *(cell.value for row in self.rows for cell in row.cells.values())]
        for text in texts:
            yield from (Money(each.value, each.currency) for each in amounts_in(text, self._language))
        totals = [Money(row.amount, row.currency or "") for row in self.rows if row.amount is not None]
        for series in (totals, *(self._column(column).values() for column in self.columns)):
            yield from series
            for one, other in combinations(series, 2):
                if len({one.currency, other.currency} - {""}) < 2:
                    yield Money(one.value - other.value, one.currency or other.currency)

    def _column(self, column: str) -> dict[str, Money]:
        cells = {row.name: row.cells[column].value for row in self.rows if column in row.cells}
        return {name: money for name, value in cells.items() if (money := money_of(value, self._language))}

    def _wrongly_cheapest(self, answer: str) -> str | None:
        if not any(row.total or row.gap for row in self.rows):
            return None
        lowest = [row.name for row in self.rows if row.lowest]
        for sentence in re.split(rf"[.!?;]\s|\n|(?i:{pattern_of('turning')})", answer):
            for clause in re.split(r",\s", sentence):
                if not says(clause, "cheapest") or says(clause, "negation"):
                    continue
                named = self._nearest_to_claim(clause) or list(self._named_in(sentence))
                if not named or set(named) & set(lowest):
                    continue
                names_the_lowest = not lowest or set(lowest) & set(self._named_in(answer))
                if names_the_lowest and self._is_least_in_one_part(named[0], clause):
                    continue
                truth = f"{lowest[0]} is" if lowest else "the notes do not show which is"
                return f"The answer calls {named[0]} the cheapest, but {truth}."
        return None

    def _nearest_to_claim(self, clause: str) -> list[str]:
        claim = re.search(pattern_of("cheapest"), clause, re.IGNORECASE)
        places, at = self._named_in(clause), claim.start() if claim else 0
        # In "A is the cheapest of A and B", the subject comes first.
        before = [name for name in places if places[name] < at]
        return [max(before, key=places.__getitem__)] if before else sorted(places, key=places.__getitem__)[:1]

    def _named_in(self, text: str) -> dict[str, int]:
        """Where the text names each row, in full or by a word that no other row's name has."""
        places = {}
        for row in self.rows:
            others = {word for other in self.rows if other is not row for word in words_of(other.name)}
            own = [word for word in words_of(row.name) if word not in others and len(word) > 3]
            names = "|".join(map(re.escape, [row.name, *(word for word in own if not costs_in(word))]))
            if match := re.search(rf"(?<!\w)(?:{names})(?!\w)", text, re.IGNORECASE):
                places[row.name] = match.start()
        return places

    def _is_least_in_one_part(self, name: str, clause: str) -> bool:
        """As in "A has the lowest price", which may be so though its total is not."""
        parts = [column for column in self.columns if (cost := cost_of(column)) and says(clause, cost)]
        if len(parts) != 1 or says(clause, "total") or says(clause, "included"):
            return False
        column = self._column(parts[0])
        return name in column and column[name].value == min(money.value for money in column.values())


def table_of(record: TaskRecord) -> Table | None:
    """A later note takes the place of an earlier one in the same cell."""
    if not record.notes:
        return None
    rows: dict[str, str] = {}
    columns: dict[str, str] = {}
    notes: dict[str, dict[str, Noted]] = {}
    for note in record.notes:
        row = rows.setdefault(note.row.casefold(), note.row)
        notes.setdefault(row, {})[columns.setdefault(note.column.casefold(), note.column)] = note
    table = Table(columns=list(columns.values()), rows=[_row(name, notes, record) for name in notes])
    totalled = [row for row in table.rows if row.amount is not None]
    if len(totalled) > 1 and len({row.currency for row in totalled}) == 1:
        least = min(row.amount or 0 for row in totalled)
        for each in totalled:
            each.lowest = each.amount == least
    for failure in failures(record):
        reason = phrases(record.language, "table")[failure.cause].format(status=failure.status)
        table.rows.append(Row(name=site_of(failure.url), failure=reason))
    table._language, table._goal = record.language, " ".join([record.goal, *record.told])
    return table


def _row(name: str, notes: dict[str, dict[str, Noted]], record: TaskRecord) -> Row:
    cells = {column: Cell.model_validate(note, from_attributes=True) for column, note in notes[name].items()}
    row, words = Row(name=name, cells=cells), phrases(record.language, "table")
    if not (
        parts := parts_among({column for each in notes.values() for column in each}, costs_in(record.goal))
    ):
        return row
    total = total_of(notes[name], parts, record.language)
    if isinstance(total, Gap):
        row.gap = words[total.cause].format(columns=f" {words['and']} ".join(total.columns))
    else:
        row.total, (row.amount, row.currency) = total.text, total.money
    return row


def _in_a_cell(text: str) -> str:
    # Two amounts in one line would pass for a formula in some readers.
    return re.sub(r"(\\.)|([|$])", lambda match: match[1] or f"\\{match[2]}", text)
