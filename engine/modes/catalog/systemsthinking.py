"""Feedback: loops and their polarity, the archetypes that they form, and stocks and flows over time."""

from collections import Counter
from itertools import pairwise
from typing import Literal

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.archetypes import MOST_LOOPS, Loop, Match, Pair, matches
from deepthink.engine.modes.solving.fields import Name
from deepthink.engine.modes.solving.graphs import MOST_CYCLES, Graph, round_trip
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.stocks import Dynamics, StockModel
from deepthink.engine.modes.solving.wording import assigned, label, listed
from deepthink.engine.text import counted

_STEPS = 1000
_SHOWN_EVERY = 100
_TOLERANCE = 1e-3


class Link(Part):
    cause: Name
    effect: Name
    polarity: Literal["+", "-"] = Field(description="+ if more of the cause gives more of the effect.")
    delayed: bool = False


class System(ModeInput):
    links: list[Link] = Field([], max_length=200)
    model: StockModel | None = Field(None, description="It is simulated, and its formulas give more links.")


def solve(given: System) -> Solution:
    signs: dict[Pair, int] = {}
    for index, link in enumerate(given.links):
        sign = 1 if link.polarity == "+" else -1
        if signs.setdefault((link.cause, link.effect), sign) != sign:
            raise wrong(
                f"links.{index}", "this link is given with both signs; put a variable into one of them"
            )
    if given.model:
        simulated, implied = _simulated(given.model, signs)
        return joined([_feedback(given, signs | implied), simulated], "links, model")
    if not signs:
        raise wrong("links", "give links, or a model of stocks and flows")
    return _feedback(given, signs)


def _feedback(given: System, signs: dict[Pair, int]) -> Solution:
    graph = Graph(edges=signs)
    delays = frozenset((each.cause, each.effect) for each in given.links if each.delayed)
    loops = _loops(graph, signs, delays)
    names = {loop: name for name, loop in loops.items()}
    found = matches(list(loops.values()))
    polarities = Counter(loop.polarity for loop in loops.values())
    crossings = Counter(variable for loop in loops.values() for variable in loop.leaving)
    sure = dict.fromkeys(each.archetype["name"] for each in found if not each.needs_delay)
    verdict = (
        f"{counted(len(loops), 'feedback loop')}: {polarities['reinforcing']} reinforcing and "
        f"{polarities['balancing']} balancing. "
        + (f"They have the structure of {listed(list(sure))}." if sure else "They match no archetype.")
        if loops
        else "There is no feedback loop."
    )
    return Solution(
        result={
            "loops": [
                {
                    "name": name,
                    "variables": list(loop.leaving),
                    "polarity": loop.polarity,
                    "delayed": bool(loop.delays),
                }
                for name, loop in loops.items()
            ],
            "reinforcing": polarities["reinforcing"],
            "balancing": polarities["balancing"],
            "archetypes": [_described(each, names) for each in found if not each.needs_delay],
            "possible_archetypes": [_described(each, names) for each in found if each.needs_delay],
            "loops_through": dict(crossings.most_common()),
        },
        summary=verdict,
        findings=[verdict, *(_told(each, names) for each in found)],
        warnings=_limits(len(loops)),
        tables=_tables(loops, found, names),
        diagrams=[_diagram(given, graph, signs, delays)],
    )


def _loops(graph: Graph, signs: dict[Pair, int], delays: frozenset[Pair]) -> dict[str, Loop]:
    """Named R1, B1 and so on."""
    loops, counts = {}, Counter[str]()
    for cycle in graph.cycles():
        links = list(pairwise([*cycle, cycle[0]]))
        loop = Loop({link: signs[link] for link in links}, delays.intersection(links))
        counts[loop.polarity] += 1
        loops[f"{loop.polarity[0].upper()}{counts[loop.polarity]}"] = loop
    return loops


def _described(match: Match, names: dict[Loop, str]) -> dict[str, object]:
    return {
        "name": match.archetype["name"],
        "loops": {role: names[loop] for role, loop in match.roles.items()},
        "warning_signs": match.archetype["signs"],
        "remedies": match.archetype["remedies"],
    }


def _told(match: Match, names: dict[Loop, str]) -> str:
    loops = listed([names[loop] for loop in match.roles.values()])
    if not match.needs_delay:
        return f"{loops} form {match.archetype['name']}. {match.archetype['about']}"
    late = (
        names[match.roles[name]] for name, role in match.archetype["roles"].items() if role.get("delayed")
    )
    return f"{loops} would form {match.archetype['name']} if {listed(list(late))} were delayed."


def _limits(loops: int) -> list[str]:
    limits = [f"Only {MOST_CYCLES} loops are listed, and there may be more."] if loops == MOST_CYCLES else []
    return limits + [f"Archetypes were sought among the {MOST_LOOPS} shortest of the loops."] * (
        loops > MOST_LOOPS
    )


def _tables(loops: dict[str, Loop], found: list[Match], names: dict[Loop, str]) -> list[Table]:
    return [
        Table(
            title="Loops",
            header=["Loop", "Polarity", "Path", "Delayed"],
            rows=[
                [name, each.polarity, round_trip(list(each.leaving)), bool(each.delays)]
                for name, each in loops.items()
            ],
        ),
        Table(
            title="Archetypes",
            header=["Archetype", "Loops", "Warning signs", "Remedies"],
            rows=[
                [
                    each.archetype["name"],
                    ", ".join(f"{names[loop]} ({role})" for role, loop in each.roles.items()),
                    " ".join(each.archetype["signs"]),
                    " ".join(each.archetype["remedies"]),
                ]
                for each in found
                if not each.needs_delay
            ],
        ),
    ]


def _diagram(given: System, graph: Graph, signs: dict[Pair, int], delays: frozenset[Pair]) -> Diagram:
    stocks = given.model.stocks if given.model else {}
    nodes = [
        Node(id=name, label=label(name), shape="box" if name in stocks else "round") for name in graph.nodes
    ]
    edges = [
        Edge(
            source=link[0],
            target=link[1],
            label=("+" if sign > 0 else "−") + " delayed" * (link in delays),
            dashed=link in delays,
        )
        for link, sign in signs.items()
    ]
    return Diagram(title="Causal loops", nodes=nodes, edges=edges)


def _simulated(model: StockModel, stated: dict[Pair, int]) -> tuple[Solution, dict[Pair, int]]:
    """Also the links that the formulas imply, each with the sign that it has first."""
    dynamics = Dynamics(model)
    course, rough = dynamics.course(_STEPS), dynamics.course(_STEPS // 2)
    shown = course[::_SHOWN_EVERY]
    links = dynamics.links(course[:: _SHOWN_EVERY // 10])
    final = {stock: course[-1][stock] for stock in model.stocks}
    levels = {stock: [state[stock] for state in course] for stock in model.stocks}
    warnings = [
        f"The link from {source} to {target} is stated with the opposite sign to its formula's."
        for (source, target), signs in links.items()
        if stated.get((source, target), signs[0]) not in signs
    ]
    warnings += [
        f"{stock} changes too fast for {_STEPS:,} steps, so its values are rough; shorten the duration."
        for stock, each in levels.items()
        if max(abs(level - state[stock]) for level, state in zip(each[::2], rough, strict=True))
        > _TOLERANCE * max(map(abs, each))
    ]
    ending = f"At time {model.duration:g}, {assigned(dict(final))}."
    findings = [
        ending,
        *(f"{stock} falls below 0." for stock, each in levels.items() if min(each) < 0 <= each[0]),
    ]
    findings += [
        f"The link from {source} to {target} changes sign on the way, and so do its loops."
        for (source, target), signs in links.items()
        if len(signs) > 1
    ]
    if left_out := [name for name in Graph(edges=stated).nodes if name not in course[0]]:
        ending += f" The simulation leaves out {listed(left_out)}, for want of a formula."
    columns = ["time", *model.stocks]
    solution = Solution(
        result={
            "final": final,
            "range": {stock: [min(each), max(each)] for stock, each in levels.items()},
            "course": {name: [state[name] for state in shown] for name in columns},
        },
        summary=ending,
        findings=findings,
        warnings=warnings,
        tables=[
            Table(
                title="Stocks over time",
                header=columns,
                rows=[[state[name] for name in columns] for state in shown],
            )
        ],
        modelica=dynamics.modelica(),
    )
    return solution, {link: signs[0] for link, signs in links.items()}


MODES = (
    Mode(
        name="systemsthinking",
        title="Systems thinking",
        about="Finds feedback loops, their polarity and eight archetypes, and simulates stocks and flows.",
        input=System,
        solve=solve,
        example={
            "links": [
                {"cause": "bugs", "effect": "patches", "polarity": "+"},
                {"cause": "patches", "effect": "bugs", "polarity": "-"},
                {"cause": "patches", "effect": "tangle", "polarity": "+", "delayed": True},
                {"cause": "tangle", "effect": "bugs", "polarity": "+"},
            ],
            "model": {
                "stocks": {"bugs": 40},
                "flows": [{"name": "patches", "rate": "0.2 * bugs", "source": "bugs"}],
            },
        },
    ),
)
