"""What can be computed: a Turing machine that is run, and reductions that are followed."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving import machines, reductions
from deepthink.engine.modes.solving.data import shipped
from deepthink.engine.modes.solving.fields import Name, Names, known
from deepthink.engine.modes.solving.graphs import Graph
from deepthink.engine.modes.solving.reductions import Kind, Proofs, Property
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted, shorten

Symbol = Annotated[str, Field(min_length=1, max_length=1)]
_LONGEST_TAPE = 2000
_STRONGEST_FIRST: tuple[Property, ...] = (
    "unrecognisable",
    "undecidable",
    "P",
    "NP-complete",
    "NP-hard",
    "NP",
    "decidable",
    "recognisable",
)


class Rule(Part):
    state: Name
    read: Symbol
    write: Symbol
    move: Literal["L", "R", "S"]
    next: Name


class Machine(Part):
    rules: list[Rule] = Field(min_length=1, max_length=500, description="With no rule that fits, it halts.")
    start: Name | None = Field(None, description="By default, the state of the first rule.")
    accept: Names = Field([], description="States in which it halts and accepts.")
    blank: Symbol = "_"
    inputs: list[Annotated[str, Field(max_length=1000)]] = Field([""], min_length=1, max_length=20)
    max_steps: int = Field(10_000, ge=1, le=200_000, description="For each input.")


class Reduction(Part):
    source: Name = Field(description="The problem that is solved by means of the target.")
    target: Name
    kind: Kind = "many-one"


class Computation(ModeInput):
    machine: Machine | None = None
    reductions: list[Reduction] = Field([], max_length=100)
    known: dict[Name, Annotated[list[Property], Field(max_length=8)]] = Field(
        {}, max_length=100, description="Classic problems, such as halting and SAT, are known already."
    )


def solve(given: Computation) -> Solution:
    sections = (
        _ran(given.machine) if given.machine else None,
        _reduced(given) if given.reductions or given.known else None,
    )
    return joined(sections, "machine, reductions")


def _ran(given: Machine) -> Solution:
    machine = _machine(given)
    runs = [machine.run(tape, given.max_steps) for tape in given.inputs]
    results = [
        {
            "input": tape,
            "outcome": _outcome(given, run),
            "halts": None if run.ending == "unknown" else run.ending == "halted",
            "steps": run.steps,
            "state": run.state,
            "tape": shorten(machine.tape(run), _LONGEST_TAPE),
        }
        for tape, run in zip(given.inputs, runs, strict=True)
    ]
    findings = [_told(each) for each in results]
    graph = Graph([machine.start], ((rule.state, rule.next) for rule in given.rules))
    reachable = {machine.start, *graph.descendants(machine.start)}
    unreachable = [state for state in graph.nodes if state not in reachable]
    rows = [[each[name] for name in ("input", "outcome", "steps", "tape")] for each in results]
    return Solution(
        result={"runs": results, "unreachable": unreachable},
        summary=" ".join(findings[:3]),
        findings=findings,
        warnings=[f"No rule leads to {listed(unreachable)}."] if unreachable else [],
        tables=[
            Table(title="Runs", header=["Input", "Outcome", "Steps", "Tape"], rows=rows),
            Table(
                title="The first steps of the first run", header=["Step", "State", "Tape"], rows=runs[0].trace
            ),
        ],
        diagrams=[_states(given, machine.start, graph)],
    )


def _machine(given: Machine) -> machines.Machine:
    rules: dict[tuple[str, str], tuple[str, str, str]] = {}
    for index, rule in enumerate(given.rules):
        action = rule.write, rule.move, rule.next
        if rules.setdefault((rule.state, rule.read), action) != action:
            raise wrong(f"machine.rules.{index}", f"{rule.state} already has a rule for {rule.read!r}")
    states = dict.fromkeys(state for rule in given.rules for state in (rule.state, rule.next))
    known("machine.start", [given.start], states, "states")
    known("machine.accept.*", given.accept, states, "states")
    return machines.Machine(rules, given.start or given.rules[0].state, set(given.accept), given.blank)


def _outcome(given: Machine, run: machines.Run) -> str:
    if run.ending == "halted" and given.accept:
        return "accepted" if run.state in given.accept else "rejected"
    return run.ending


def _told(run: dict[str, Any]) -> str:
    steps = counted(run["steps"], "step")
    ending = {
        "loops": f"never halts: after {steps} it is where it was before",
        "runs away": f"never halts: after {steps} it only moves on into blank tape",
        "unknown": f"has not halted after {steps}, which does not show that it never will",
    }.get(run["outcome"], f"has {run['outcome']} after {steps}")
    tape = f"“{shorten(run['input'], 40)}”" if run["input"] else "a blank tape"
    return f"On {tape} the machine {ending}."


def _states(given: Machine, start: str, graph: Graph) -> Diagram:
    nodes = [
        Node(id=state, label=label(state), shape="round", tone="good" if state in given.accept else "plain")
        for state in graph.nodes
    ]
    edges = [
        Edge(
            source=state,
            target=following,
            label=label(
                "; ".join(
                    f"{rule.read}/{rule.write},{rule.move}"
                    for rule in given.rules
                    if (rule.state, rule.next) == (state, following)
                )
            ),
        )
        for state, following in graph.edges
    ]
    return Diagram(
        title="The machine", kind="states", direction="right", initial=start, nodes=nodes, edges=edges
    )


def _reduced(given: Computation) -> Solution:
    links = [(each.source, each.target, each.kind) for each in given.reductions]
    names = dict.fromkeys([*(name for link in links for name in link[:2]), *given.known])
    classic = {
        _bare(name): each["known"] for each in shipped("problems")["problems"] for name in each["names"]
    }
    facts = {name: [*given.known.get(name, []), *classic.get(_bare(name), [])] for name in names}
    proofs = reductions.consequences(facts, links)
    status = {name: next((each for each in _STRONGEST_FIRST if each in proofs[name]), None) for name in names}
    clashes = {
        name: sorted(pair) for name in names for pair in reductions.OPPOSITES if pair <= proofs[name].keys()
    }
    chains = {name: proofs[name][each] for name, each in status.items() if each}
    findings = [
        f"{name} is {_in_words(status[name])}, by {' ≤ '.join(chain)}."
        for name, chain in chains.items()
        if len(chain) > 1 and name not in clashes
    ]
    verdict = (
        "The reductions contradict what is known."
        if clashes
        else " ".join(findings[:3]) or "Nothing new follows."
    )
    rows = [[name, status[name] or "unknown", " ≤ ".join(chains.get(name, []))] for name in names]
    return Solution(
        result={
            "status": status,
            "properties": {name: sorted(held) for name, held in proofs.items()},
            "chains": chains,
            "contradictions": list(clashes),
        },
        summary=f"{verdict} Each reduction is taken as given.",
        findings=findings,
        warnings=_doubts(proofs, links, clashes),
        tables=[Table(title="Problems", header=["Problem", "Status", "Chain"], rows=rows)],
        diagrams=[_chains(given, status)],
    )


def _bare(name: str) -> str:
    return re.sub(r"^the\b|\bproblem$|[\W_]+", "", name.casefold())


def _in_words(status: Property | None) -> str:
    return f"in {status}" if status in ("P", "NP") else str(status)


def _doubts(
    proofs: Proofs, links: list[reductions.Reduction], clashes: dict[str, list[Property]]
) -> list[str]:
    doubts = [f"{name} would be both {listed(pair)}." for name, pair in clashes.items()]
    if both := [name for name, held in proofs.items() if "P" in held and "NP-hard" in held]:
        doubts.append(f"{both[0]} would be in P and NP-hard, which would prove P = NP.")
    return doubts + [
        f"Reducing {link[0]} to {link[1]} does not show that {link[0]} is hard; try the other direction."
        for link in links
        if reductions.is_the_wrong_way(proofs, link)
    ]


def _chains(given: Computation, status: dict[str, Property | None]) -> Diagram:
    tones: dict[str | None, Tone] = {
        None: "muted",
        "P": "good",
        "decidable": "good",
        "undecidable": "bad",
        "unrecognisable": "bad",
    }
    nodes = [
        Node(id=name, label=f"{label(name)} ({each or 'unknown'})", tone=tones.get(each, "plain"))
        for name, each in status.items()
    ]
    edges = [Edge(source=each.source, target=each.target, label=each.kind) for each in given.reductions]
    return Diagram(title="Reductions", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="computability",
        title="Computability",
        about="Runs a Turing machine within bounds, and follows reductions to what is decidable or hard.",
        input=Computation,
        solve=solve,
        example={
            "machine": {
                "rules": [
                    {"state": "even", "read": "1", "write": "1", "move": "R", "next": "odd"},
                    {"state": "odd", "read": "1", "write": "1", "move": "R", "next": "even"},
                    {"state": "even", "read": "_", "write": "_", "move": "S", "next": "yes"},
                ],
                "accept": ["yes"],
                "inputs": ["11", "111"],
            },
            "reductions": [{"source": "halting", "target": "dead code"}],
        },
    ),
)
