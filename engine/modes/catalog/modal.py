"""Modal logic: where formulas are true in a Kripke model, and which systems its frame belongs to."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Names, known
from deepthink.engine.modes.solving.syntax import Formula, Term, parse
from deepthink.engine.modes.solving.wording import listed

Access = dict[str, set[str]]

_CONNECTIVES: dict[str, Callable[[list[bool]], bool]] = {
    "&": all,
    "|": any,
    "~": lambda parts: not parts[0],
    "xor": lambda parts: parts[0] != parts[1],
    "->": lambda parts: not parts[0] or parts[1],
    "<->": lambda parts: parts[0] == parts[1],
    "true": lambda _: True,
    "false": lambda _: False,
}
_MODALITIES = {"[]": all, "necessarily": all, "box": all, "<>": any, "possibly": any, "diamond": any}
_SYSTEMS = {
    "K": (),
    "D": ("serial",),
    "T": ("reflexive",),
    "B": ("reflexive", "symmetric"),
    "K4": ("transitive",),
    "KD45": ("serial", "transitive", "euclidean"),
    "S4": ("reflexive", "transitive"),
    "S5": ("reflexive", "euclidean"),
}


class Kripke(ModeInput):
    worlds: dict[Name, Names] = Field(
        min_length=1, max_length=100, description="Each world, with the statements that are true in it."
    )
    access: dict[Name, Names] = Field({}, description="Each world, with the worlds that it can see.")
    formulas: list[Formula] = Field(
        min_length=1, max_length=30, description="With [] (necessarily), <> (possibly), ~, &, | and ->."
    )
    actual: Name | None = Field(None, description="The world that counts. By default the first.")


def solve(given: Kripke) -> Solution:
    known("access", given.access, given.worlds, "worlds")
    known("actual", [given.actual], given.worlds, "worlds")
    for world, seen in given.access.items():
        known(f"access.{world}.*", seen, given.worlds, "worlds")
    access = {world: set(given.access.get(world, ())) for world in given.worlds}
    actual = given.actual or next(iter(given.worlds))
    terms = {text: parse(text, f"formulas.{index}") for index, text in enumerate(given.formulas)}
    truths = {
        text: _where(term, given.worlds, access, f"formulas.{given.formulas.index(text)}")
        for text, term in terms.items()
    }
    frame = _properties(access)
    systems = [name for name, needs in _SYSTEMS.items() if all(frame[each] for each in needs)]
    result: dict[str, Any] = {
        "holds": {text: actual in worlds for text, worlds in truths.items()},
        "true_in": {text: [each for each in access if each in worlds] for text, worlds in truths.items()},
        "valid_in_model": {text: len(worlds) == len(access) for text, worlds in truths.items()},
        "frame": frame,
        "systems": systems,
    }
    verdicts = [f"{text} is {str(holds).lower()}" for text, holds in result["holds"].items()]
    rows: list[Any] = [[text, *(each in worlds for each in access)] for text, worlds in truths.items()]
    return Solution(
        result=result,
        summary=f"In {actual}, {listed(verdicts)}.",
        findings=[f"The frame is one for {listed(systems)}.", *_remarks(given, terms, access)],
        tables=[Table(title="Truth in each world", header=["Formula", *access], rows=rows)],
        diagrams=[_diagram(given, actual)],
    )


def _where(term: Term, worlds: dict[str, list[str]], access: Access, field: str) -> set[str]:
    if term.kind == "name":
        return {world for world, truths in worlds.items() if term.text in truths}
    sign = term.text if term.kind == "call" and len(term.parts) == 1 else term.kind
    if sign not in _MODALITIES and term.kind not in _CONNECTIVES:
        raise wrong(field, f"{term.text or term.kind} has no meaning in modal logic")
    parts = [_where(part, worlds, access, field) for part in term.parts]
    if sign in _MODALITIES:
        return {world for world in worlds if _MODALITIES[sign](seen in parts[0] for seen in access[world])}
    return {world for world in worlds if _CONNECTIVES[sign]([world in part for part in parts])}


def _properties(access: Access) -> dict[str, bool]:
    pairs = [(world, seen) for world in access for seen in access[world]]
    return {
        "serial": all(access.values()),
        "reflexive": all(world in access[world] for world in access),
        "symmetric": all(world in access[seen] for world, seen in pairs),
        "transitive": all(access[seen] <= access[world] for world, seen in pairs),
        "euclidean": all(access[world] <= access[seen] for world, seen in pairs),
    }


def _remarks(given: Kripke, terms: dict[str, Term], access: Access) -> list[str]:
    remarks = []
    if blind := [world for world, seen in access.items() if not seen]:
        remarks.append(
            f"No world is seen from {listed(blind)}, so there all is necessary and nothing possible."
        )
    somewhere = {name for truths in given.worlds.values() for name in truths}
    if nowhere := sorted({name for term in terms.values() for name in term.names()} - somewhere):
        remarks.append(f"No world lists {listed(nowhere, 'or')}, which counts as false everywhere.")
    return remarks


def _diagram(given: Kripke, actual: str) -> Diagram:
    nodes = [
        Node(
            id=world,
            label=f"{world}: {', '.join(truths)}" if truths else world,
            shape="round",
            tone="accent" if world == actual else "plain",
        )
        for world, truths in given.worlds.items()
    ]
    edges = [
        Edge(source=world, target=each)
        for world, seen in given.access.items()
        for each in dict.fromkeys(seen)
    ]
    return Diagram(title="Worlds", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="modal",
        title="Modal logic",
        about="Where claims of necessity and possibility are true in a model of possible worlds.",
        input=Kripke,
        solve=solve,
        example={
            "worlds": {"now": ["cloudy"], "storm": ["cloudy", "rain"]},
            "access": {"now": ["now", "storm"], "storm": ["storm"]},
            "formulas": ["[]cloudy", "<>rain", "[]rain"],
        },
    ),
)
