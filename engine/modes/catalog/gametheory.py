"""Games: a table of payoffs for two players, a tree of moves, or the worth of coalitions."""

from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from deepthink.engine.modes.mode import Mode, ModeInput, Solution, Table, wrong
from deepthink.engine.modes.solving.extensive import (
    MOST_PLAYERS,
    Coalition,
    Position,
    by_backward_induction,
    by_shapley,
)
from deepthink.engine.modes.solving.fields import Amount, Name, distinct
from deepthink.engine.modes.solving.numbers import figure, fraction, plain
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.wording import listed

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.games import Matrix, Mix

_MOST_STRATEGIES = 20
_MOST_EQUILIBRIA = 500
_SIDES = ("row", "column")

Cell = Annotated[list[Amount], Field(min_length=2, max_length=2)]
Row = Annotated[list[Cell], Field(min_length=1, max_length=_MOST_STRATEGIES)]


class Game(ModeInput):
    rows: list[Name] = Field([], max_length=_MOST_STRATEGIES, description="The first player's strategies.")
    columns: list[Name] = Field(
        [], max_length=_MOST_STRATEGIES, description="The second player's strategies."
    )
    payoffs: list[Row] = Field(
        [],
        max_length=_MOST_STRATEGIES,
        description="For each row and column, [first's payoff, second's payoff].",
    )
    players: list[Name] = Field(
        [], max_length=MOST_PLAYERS, description="By default, in order of first mention."
    )
    tree: list[Position] = Field(
        [], max_length=500, description="A game of turns. It starts at the first position."
    )
    coalitions: list[Coalition] = Field(
        [],
        max_length=2**MOST_PLAYERS,
        description="One that is not listed is worth the most that a part of it is.",
    )


def solve(given: Game) -> Solution:
    mentioned = [each.player for each in given.tree if each.player]
    mentioned += [name for each in given.coalitions for name in each.members]
    players = distinct("players.*", given.players) or list(dict.fromkeys(mentioned))
    if len(players) > MOST_PLAYERS:
        raise wrong("players", f"there are at most {MOST_PLAYERS}")
    sections = (
        _Table(given).solution() if given.payoffs else None,
        by_backward_induction(given.tree, players) if given.tree else None,
        by_shapley(given.coalitions, players) if given.coalitions else None,
    )
    return joined(sections, "payoffs, tree, coalitions")


class _Table:
    def __init__(self, given: Game) -> None:
        height, width = len(given.payoffs), len(given.payoffs[0])
        for index, row in enumerate(given.payoffs):
            if len(row) != width:
                raise wrong(f"payoffs.{index}", f"it has {len(row)} cells, and the first row has {width}")
        self._cells = given.payoffs
        self._names = _names(given.rows, height, "row"), _names(given.columns, width, "column")
        self._payoffs: tuple[Matrix, Matrix] = (
            [[fraction(cell[0]) for cell in row] for row in given.payoffs],
            [[fraction(row[column][1]) for row in given.payoffs] for column in range(width)],
        )

    def solution(self) -> Solution:
        from deepthink.engine.modes.solving import games
        from deepthink.engine.modes.solving.pivoting import pivoted_equilibria

        gone, left = games.eliminated(self._payoffs)
        pure = games.pure_equilibria(self._payoffs)
        floors = [games.security(matrix) for matrix in self._payoffs]
        is_constant_sum = len({fraction(a) + fraction(b) for row in self._cells for a, b in row}) == 1
        every = games.extreme_equilibria(self._payoffs, left)
        some = [] if every else [*map(self._as_mixes, pure), *pivoted_equilibria(self._payoffs)]
        found = every or [*dict.fromkeys(some)]
        is_complete = every is not None and len(found) <= _MOST_EQUILIBRIA
        # Two equilibria with one side in common have a whole segment of equilibria between them.
        is_infinite = any(len({pair[side] for pair in found}) < len(found) for side in (0, 1))
        found = found[:_MOST_EQUILIBRIA]
        earned = [
            [games.expected(self._payoffs[0], a, b), games.expected(self._payoffs[1], b, a)] for a, b in found
        ]
        dominant = [games.dominant(matrix) for matrix in self._payoffs]
        result: dict[str, Any] = {
            "equilibria": [[[float(share) for share in mix] for mix in pair] for pair in found],
            "expected_payoffs": [[plain(each) for each in pair] for pair in earned],
            "pure_equilibria": [[self._names[0][row], self._names[1][column]] for row, column in pure],
            "complete": is_complete,
            "infinitely_many": is_infinite if is_complete or is_infinite else None,
            "dominant": {
                _SIDES[side]: each and self._names[side][each[0]] for side, each in enumerate(dominant)
            },
            "dominated": {
                name: [self._names[side][each.strategy] for each in gone if each.player == side]
                for side, name in enumerate(_SIDES)
            },
            "maximin": dict(zip(_SIDES, map(plain, floors), strict=True)),
            "value": plain(floors[0]) if is_constant_sum else None,
        }
        findings = [
            f"{self._names[side][each[0]]} is {'strictly' if each[1] else 'weakly'} dominant "
            f"for the {_SIDES[side]} player."
            for side, each in enumerate(dominant)
            if each
        ]
        findings += [
            f"The {_SIDES[each.player]} player drops {self._names[each.player][each.strategy]}, which "
            f"{'a mix of the others' if each.by is None else self._names[each.player][each.by]} beats."
            for each in gone
            if not dominant[each.player]
        ]
        return Solution(
            result=result,
            summary=self._summary(found, result),
            findings=findings,
            warnings=[] if is_complete else ["The game is too large to list all its mixed equilibria."],
            tables=self._tables(found, earned),
        )

    def _as_mixes(self, cell: tuple[int, int]) -> tuple["Mix", "Mix"]:
        row, column = (
            tuple(Fraction(index == chosen) for index in range(len(names)))
            for chosen, names in zip(cell, self._names, strict=True)
        )
        return row, column

    def _said(self, side: int, mix: "Mix") -> str:
        played = [(name, share) for name, share in zip(self._names[side], mix, strict=True) if share]
        shares = [f"{share if share.denominator < 1000 else figure(share)} {name}" for name, share in played]
        return played[0][0] if len(played) == 1 else " + ".join(shares)

    def _summary(self, found: list[Any], result: dict[str, Any]) -> str:
        said = listed([f"({self._said(0, row)}; {self._said(1, column)})" for row, column in found], most=4)
        if not result["complete"]:
            summary = f"The Nash equilibria that were found are: {said}."
        elif result["infinitely_many"]:
            summary = f"There are infinitely many Nash equilibria, whose extremes are {said}."
        elif len(found) == 1:
            summary = f"The only Nash equilibrium is {said}."
        else:
            summary = f"There are {len(found)} Nash equilibria: {said}."
        value = result["value"]
        return (
            summary if value is None else f"{summary} The game's value to the row player is {figure(value)}."
        )

    def _tables(self, found: list[Any], earned: list[list[Fraction]]) -> list[Table]:
        cells: list[Any] = [
            [name, *(f"{figure(first)}, {figure(second)}" for first, second in row)]
            for name, row in zip(self._names[0], self._cells, strict=True)
        ]
        rows: list[Any] = [
            [self._said(0, row), self._said(1, column), *map(plain, payoffs)]
            for (row, column), payoffs in zip(found, earned, strict=True)
        ]
        return [
            Table(title="Payoffs", header=["Strategy", *self._names[1]], rows=cells),
            Table(
                title="Equilibria", header=["Row plays", "Column plays", "Row gets", "Column gets"], rows=rows
            ),
        ]


def _names(given: list[str], count: int, side: str) -> list[str]:
    if given and len(given) != count:
        raise wrong(f"{side}s", f"it names {len(given)}, and the payoffs have {count}")
    return distinct(f"{side}s.*", given) or [f"{side} {number}" for number in range(1, count + 1)]


MODES = (
    Mode(
        name="gametheory",
        title="Game theory",
        about="Dominance, Nash equilibria and minimax values; backward induction on trees; Shapley values.",
        input=Game,
        solve=solve,
        example={
            "rows": ["stag", "hare"],
            "columns": ["stag", "hare"],
            "payoffs": [[[4, 4], [0, 3]], [[3, 0], [2, 2]]],
        },
    ),
)
