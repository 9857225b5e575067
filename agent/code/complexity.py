"""McCabe's complexity of each function, with its length and how deeply it nests."""

from statistics import median

from deepthink.agent.code.facts import Symbol
from deepthink.agent.code.project import Project
from deepthink.agent.code.surveying import ANONYMOUS
from deepthink.agent.code.wording import section
from deepthink.engine.text import counted

_HIGH = 10
_LONG = 50


def complexity(project: Project, limit: int) -> list[str]:
    """Tests count only where nothing else was asked about."""
    asked = project.asked_code()
    own = [place for place in asked if not project.is_test(place)] or list(asked)
    functions = [(project.shown(at), each) for at in own for each in asked[at].symbols if each.complexity]
    if not functions:
        return ["It has no functions."]
    values = [each.complexity for _, each in functions]
    hardest = sorted(functions, key=lambda pair: (-pair[1].complexity, -_length(pair[1])))
    long = sorted((pair for pair in functions if _is_long(pair[1])), key=lambda pair: -_length(pair[1]))
    largest = sorted(own, key=lambda place: -asked[place].lines)[:5] if len(own) > 1 else []
    return [
        f"{counted(len(functions), 'function')} in {counted(len(own), 'file')}"
        f"{', tests aside' * (len(own) < len(asked))}. Complexity is 1, plus 1 for each branch, loop, "
        f"case and logical operator. Median: {median(values):g}; over {_HIGH}: "
        f"{sum(each > _HIGH for each in values)}.",
        *section("Most complex", [_row(*pair) for pair in hardest[:limit]], limit),
        *section(f"Longer than {_LONG} lines", [_row(*pair) for pair in long], min(limit, 8)),
        *section("Largest files", [f"{project.shown(at)}: {asked[at].lines:,} lines" for at in largest], 5),
    ]


def _is_long(symbol: Symbol) -> bool:
    """A function with no name and no branch only wraps others, as a module's or a mixin's does."""
    return _length(symbol) > _LONG and (symbol.name, symbol.complexity) != (ANONYMOUS, 1)


def _length(symbol: Symbol) -> int:
    return symbol.end - symbol.line + 1


def _row(path: str, symbol: Symbol) -> str:
    facts = f"complexity {symbol.complexity}, nesting {symbol.nesting}, {counted(_length(symbol), 'line')}"
    return f"{path}:{symbol.line} {symbol.title}: {facts}"
