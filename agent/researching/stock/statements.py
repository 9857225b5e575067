"""Cutting a sentence or a table's row into its numbers, each with the words that belong to it."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from deepthink.agent.browsing.extraction.amounts import amounts_in
from deepthink.agent.researching.stock.vocabulary import LABELS, either, has, in_words, pattern
from deepthink.engine.text import CURRENCY_SIGNS

YEAR = re.compile(
    rf"(?<![\d.,{CURRENCY_SIGNS}])(?:19|20)\d\d(?![.,]?\d| ?[%{CURRENCY_SIGNS}])|(?<=\bFY)\d\d\b"
)

_SIGN = f"[{CURRENCY_SIGNS}]"
_IN_BRACKETS = re.compile(rf"(?:({_SIGN}) ?\(|(?:^|(?<=: )|(?<=of )|(?<=was ))\(({_SIGN}?))([\d.,]+)\)")
_MINUS_AFTER_SIGN = re.compile(rf"({_SIGN}) ?[-−–](?=\d)")
_DASH_AS_MINUS = re.compile(rf"(?<![\d%] )(?<![\w%])–(?={_SIGN}?\d)")
_TRAILING_MINUS = re.compile(rf"(?<=: )({_SIGN}?[\d.,]*\d)-$")
_NO_LEADING_ZERO = re.compile(rf"(?<![^\s(=~{CURRENCY_SIGNS}−–-])\.(?=\d)")
_EXPONENT = re.compile(r"(?<![\w.,])\d(?:\.\d+)?[eE][+-]\d\d?\b")


@dataclass(frozen=True)
class Statement:
    """One number. `lead` is how its sentence begins, and `step` is half of its last written digit's worth."""

    number: float
    currency: str
    is_percent: bool
    step: float
    before: str
    after: str
    lead: str = ""
    # The whole text up to the number, and the whole text.
    earlier: str = ""
    whole: str = ""
    # In a row: the cells and the column's header that may name a company.
    owners: tuple[str, ...] = ()

    @property
    def around(self) -> str:
        return f"{self.before} {self.after}"


def statements_in(text: str, mark: str, *, is_row: bool) -> list[Statement]:
    """`mark` is the source's decimal mark, which decides only what is ambiguous, such as 1.234."""
    text = _with_usual_dates(in_words(text))
    if not is_row:
        return _in_sentence(text, mark)
    cells = [(key, cell) for key, _, cell in (part.rpartition(": ") for part in text.split("; "))]
    if any(_is_number(key, mark) for key, _ in cells):
        # The table has no header, and its first row was taken for one.
        rows = [[("", key) for key, _ in cells], [("", cell) for _, cell in cells]]
        return [statement for row in rows for statement in _in_row(row, mark)]
    return _in_row(cells, mark)


def without_periods(text: str) -> str:
    """The same length, with blanks for numbers that are no figures: dates, periods, names such as S&P 500."""
    text = _periods().sub(lambda found: " " * len(found[0]), text)
    return re.sub(r"\b9[059] ?%", lambda found: " " * len(found[0]), text) if has(text, "risk") else text


def _with_usual_dates(text: str) -> str:
    """With the dates of exports as 2031-06-13, 13 Jun 2031 or, where the order is open, 6/13/2031."""
    for written, usual in (
        (r"\b(\d{4}-\d\d-\d\d)T\d\d:[\d:.]*\d(?:Z|[+-][\d:]+)?", r"\1"),
        (r"\b(\d{4})/(\d\d?)/(\d\d?)\b", r"\1-\2-\3"),
        (rf"\b(\d\d?/\d\d?/|\d\d?\.\d\d?\.|\d\d?-{either('months')}-)(\d\d)\b", r"\g<1>20\2"),
        (r"\b(\d\d?)\.(\d\d?)\.(\d{4})\b", r"\3-\2-\1"),
        (rf"\b(\d\d?)-({either('months')})-(\d{{4}})\b", r"\1 \2 \3"),
    ):
        text = re.sub(written, usual, text)
    return text


@cache
def _periods() -> re.Pattern[str]:
    month, day = either("months"), r"(?<![\d.,])[0-3]?\d(?:st|nd|rd|th)?"
    choices = (
        r"\b\d{4}-(?:\d\d?-\d\d?|\d\d)\b|\b\d\d?/\d\d?/\d{2,4}\b|\b\d\d?:\d\d(?::\d\d)?\b",
        rf"{month}\.? {day}\b(?![.,]\d| ?%)|{day}(?:\.| de)? (?={month})",
        rf"(?<![\d.,])\d{{1,3}}(?=[ -]?{either('periods')}|[yYdDwW]\b|[yY]r|[Jj]\b)",
        rf"{either('indices')} ?\d+",
        YEAR.pattern,
    )
    return re.compile("|".join(choices))


@cache
def _boundary() -> re.Pattern[str]:
    return re.compile(rf"[,;](?=\s)|[.!?](?=\s+[A-ZÄÖÜ¿])|\s[—–]\s|\s(?={either('joiners')}\s)")


def _in_sentence(text: str, mark: str) -> list[Statement]:
    text = _EXPONENT.sub(lambda found: f"{Decimal(found[0]):f}", _NO_LEADING_ZERO.sub("0.", text))
    text = _TRAILING_MINUS.sub(r"-\1", text)
    text = _IN_BRACKETS.sub(lambda found: f"-{found[1] or found[2]}{found[3]}", text)
    text = _DASH_AS_MINUS.sub("-", _MINUS_AFTER_SIGN.sub(r"-\1", text))
    amounts = amounts_in(without_periods(text), "en", mark)
    statements, start = [], 0
    for amount, stop in zip(amounts, [*(each.start for each in amounts[1:]), len(text)], strict=False):
        unit = re.compile(rf" ?(?:%|{either('percent')}|[x×](?!\w))?").match(text, amount.end)
        assert unit is not None
        end = min(unit.end() if unit[0].strip() else amount.end, stop)
        boundary = _boundary().search(text, end, stop)
        exponent = amount.value.as_tuple().exponent
        statements.append(
            Statement(
                number=float(amount.value),
                currency=amount.currency,
                is_percent=unit[0].strip() not in ("", "x", "×"),
                step=10.0 ** int(exponent) / 2,
                before=_own_clause(text[start : amount.start]),
                after=text[end : boundary.start() if boundary else stop],
                lead=text[: amounts[0].start],
                earlier=text[: amount.start],
                whole=text,
            )
        )
        start = boundary.start() if boundary else end
    return statements


def _own_clause(before: str) -> str:
    ends = [found.end() for found in pattern("contrasts").finditer(before)]
    return before[max([0, before.rfind(";") + 1, *ends]) :]


def _in_row(cells: list[tuple[str, str]], mark: str) -> list[Statement]:
    """A figure is named by its column's header, or else by the words in the cell before it."""
    is_number = [_is_number(cell, mark) for _, cell in cells]
    described = [each for each, numeric in zip(cells, is_number, strict=True) if not numeric]
    dates = " ".join(
        cell for key, cell in described if without_periods(cell) != cell or has(f"{key} {cell}", "quarterly")
    )
    companies = [cell for key, cell in described if pattern("company_columns").fullmatch(key)]
    statements, name = [], ""
    for (key, cell), numeric in zip(cells, is_number, strict=True):
        if not numeric:
            name = cell
            continue
        is_named = has(key, *LABELS)
        head = key if is_named else f"{name} ({key})" if key else name
        owners = (*(companies or [name]),) if is_named else (*companies, key)
        for statement in _in_sentence(f"{head}: {cell}", mark)[:2]:
            if not statement.currency and (sign := amounts_in(f"1 {_bracketed(head)}", "en")[0].currency):
                statement = replace(statement, currency=sign)
            is_percent = statement.is_percent or "%" in head
            dated = f"({dates}) {statement.before}" if is_named and dates else statement.before
            statements.append(replace(statement, before=dated, is_percent=is_percent, owners=owners))
    return statements


def _bracketed(head: str) -> str:
    return " ".join(re.findall(r"\((?:in )?([^()\d]*)\)", head)[:1])


def _is_number(cell: str, mark: str) -> bool:
    plain = without_periods(cell)
    return bool(amounts_in(plain, "en", mark)) and not has(plain.partition("(")[0], *LABELS)
