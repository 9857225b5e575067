"""A Turing machine on a tape that is endless both ways, run for a bounded number of steps."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

MOVES = {"L": -1, "R": 1, "S": 0}
_TRACED = 30

# From a state and the symbol read, to the symbol written, the move and the next state.
Rules = Mapping[tuple[str, str], tuple[str, str, str]]


@dataclass
class Run:
    """`cells` leaves out blanks. `ending` is halted, loops, runs away, or unknown if the steps ran out."""

    state: str
    cells: dict[int, str]
    head: int = 0
    steps: int = 0
    ending: str = "unknown"
    trace: list[tuple[int, str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Machine:
    rules: Rules
    start: str
    final: Collection[str]
    blank: str

    def run(self, tape: str, max_steps: int) -> Run:
        """A configuration is kept at each power of two, which is enough to see any loop come round."""
        run = Run(self.start, {place: symbol for place, symbol in enumerate(tape) if symbol != self.blank})
        kept: tuple[str, int, dict[int, str]] | None = None
        leftmost, rightmost = 0, len(tape) - 1
        runaways = {move: self._runaways(move) for move in (-1, 1)}
        while True:
            if run.steps < _TRACED:
                run.trace.append((run.steps, run.state, self.tape(run, with_head=True)))
            rule = (
                None
                if run.state in self.final
                else self.rules.get((run.state, run.cells.get(run.head, self.blank)))
            )
            outside = 1 if run.head > rightmost else -1 if run.head < leftmost else 0
            if rule is None:
                run.ending = "halted"
            elif kept == (run.state, run.head, run.cells):
                run.ending = "loops"
            elif outside and run.state in runaways[outside]:
                run.ending = "runs away"
            if rule is None or run.ending != "unknown" or run.steps == max_steps:
                return run
            if run.steps.bit_count() <= 1:
                kept = run.state, run.head, dict(run.cells)
            leftmost, rightmost = min(leftmost, run.head), max(rightmost, run.head)
            self._step(run, *rule)

    def tape(self, run: Run, *, with_head: bool = False) -> str:
        places = [*run.cells, run.head] if with_head else list(run.cells)
        return "".join(
            ("[{}]" if with_head and place == run.head else "{}").format(run.cells.get(place, self.blank))
            for place in range(min(places, default=0), max(places, default=-1) + 1)
        )

    def _step(self, run: Run, symbol: str, move: str, state: str) -> None:
        if symbol == self.blank:
            run.cells.pop(run.head, None)
        else:
            run.cells[run.head] = symbol
        run.head, run.state, run.steps = run.head + MOVES[move], state, run.steps + 1

    def _runaways(self, direction: int) -> set[str]:
        """The states that, facing only blanks, move on in that direction for ever."""
        onward = {
            state: following
            for (state, symbol), (_, move, following) in self.rules.items()
            if symbol == self.blank and MOVES[move] == direction and state not in self.final
        }
        while ending := [state for state in onward if onward[state] not in onward]:
            for state in ending:
                del onward[state]
        return set(onward)
