"""Game trees by backward induction, and coalition games by Shapley values. This module is light to import."""

import math
from fractions import Fraction
from typing import Any, Self

from pydantic import Field, model_validator

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Amount, Name, Probability, distinct, known
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.numbers import distribution, figure, fraction, plain
from deepthink.engine.modes.solving.wording import assigned, listed

MOST_PLAYERS = 12


class Position(Part):
    id: Name
    player: Name | None = Field(None, description="Who moves here.")
    moves: dict[Name, Name] = Field({}, max_length=30, description="Each move, with the id that it leads to.")
    chances: dict[Name, Probability] = Field({}, description="Each move's probability, where chance moves.")
    payoffs: list[Amount] = Field([], max_length=MOST_PLAYERS, description="At an end, one for each player.")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.player) + bool(self.chances) + bool(self.payoffs) != 1 or bool(self.moves) == bool(
            self.payoffs
        ):
            raise ValueError("a position has a player and moves, or chances and moves, or only payoffs")
        if self.chances and self.chances.keys() != self.moves.keys():
            raise ValueError("chances and moves must name the same moves")
        return self


class Coalition(Part):
    members: list[Name] = Field(min_length=1, max_length=MOST_PLAYERS)
    value: Amount


def by_backward_induction(tree: list[Position], players: list[str]) -> Solution:
    """The first position is the start."""
    positions = {each.id: each for each in tree}
    values: dict[str, list[Fraction]] = {}
    strategy: dict[str, str] = {}
    warnings: list[str] = []
    for name in reversed(_order(tree, players)):
        here = positions[name]
        after = {move: values[target] for move, target in here.moves.items()}
        if here.player:
            own = {move: payoffs[players.index(here.player)] for move, payoffs in after.items()}
            best = [move for move in own if own[move] == max(own.values())]
            strategy[name], values[name] = best[0], after[best[0]]
            if len(best) > 1:
                warnings.append(
                    f"At {name}, {here.player} is indifferent between {listed(best)}; the first is taken."
                )
        elif here.chances:
            shares = distribution(
                (here.chances[move] for move in after), f"tree.{tree.index(here)}.chances", warnings
            )
            values[name] = [
                sum((share * payoff for share, payoff in zip(shares, payoffs, strict=True)), Fraction())
                for payoffs in zip(*after.values(), strict=True)
            ]
        else:
            values[name] = [fraction(each) for each in here.payoffs]
    strategy = {name: strategy[name] for name in positions if name in strategy}
    play, name = [], tree[0].id
    while name in strategy:
        play.append(strategy[name])
        name = positions[name].moves[strategy[name]]
    outcome = dict(zip(players, map(plain, values[tree[0].id]), strict=True))
    course = ", then ".join([*play, *["chance moves"] * bool(positions[name].chances)]) or "no move"
    result: dict[str, Any] = {"play": play, "outcome": outcome, "strategy": strategy}
    rows: list[Any] = [[name, positions[name].player, move] for name, move in strategy.items()]
    return Solution(
        result=result,
        summary=f"By backward induction the play is {course}, which is worth {assigned(outcome)}.",
        warnings=warnings,
        tables=[Table(title="Best moves", header=["Position", "Player", "Move"], rows=rows)],
        diagrams=[_diagram(tree, strategy)],
    )


def _order(tree: list[Position], players: list[str]) -> list[str]:
    names = distinct("tree.*.id", (each.id for each in tree))
    known("tree.*.player", (each.player for each in tree), players, "players")
    for index, each in enumerate(tree):
        known(f"tree.{index}.moves", each.moves.values(), names, "positions")
        if each.payoffs and len(each.payoffs) != len(players):
            raise wrong(f"tree.{index}.payoffs", f"it needs one for each of the players, {listed(players)}")
    graph = Graph(names, ((each.id, target) for each in tree for target in each.moves.values()))
    if cycles := graph.cycles(1):
        raise wrong("tree", f"the game never ends, since it has the circle {round_trip(cycles[0])}")
    reached = {names[0], *graph.descendants(names[0])}
    if stray := [name for name in names if name not in reached]:
        raise wrong("tree", f"no play from the first position reaches {listed(stray)}")
    return graph.order()


def _diagram(tree: list[Position], strategy: dict[str, str]) -> Diagram:
    nodes = [
        Node(
            id=each.id,
            label=", ".join(map(figure, each.payoffs)) or each.player or "chance",
            shape="box" if each.payoffs else "round" if each.player else "diamond",
        )
        for each in tree
    ]
    edges = [
        Edge(
            source=each.id,
            target=target,
            label=f"{move} ({figure(each.chances[move])})" if each.chances else move,
            tone="good" if strategy.get(each.id) == move else "plain",
            dashed=strategy.get(each.id, move) != move,
        )
        for each in tree
        for move, target in each.moves.items()
    ]
    return Diagram(title="The game tree", nodes=nodes, edges=edges)


def by_shapley(coalitions: list[Coalition], players: list[str]) -> Solution:
    """Coalitions are bit masks here."""
    worth, count = _worth(coalitions, players), len(players)
    shares = [
        sum(
            (
                (worth[mask | 1 << place] - worth[mask]) / (count * math.comb(count - 1, mask.bit_count()))
                for mask in range(len(worth))
                if not mask >> place & 1
            ),
            Fraction(),
        )
        for place in range(count)
    ]
    groups = ([place for place in range(count) if mask >> place & 1] for mask in range(len(worth)))
    blocking = next(
        (
            group
            for value, group in zip(worth, groups, strict=True)
            if value > sum(shares[each] for each in group)
        ),
        None,
    )
    shapley = dict(zip(players, map(plain, shares), strict=True))
    result: dict[str, Any] = {"shapley": shapley, "in_core": blocking is None}
    leaving = listed([players[each] for each in blocking or ()])
    return Solution(
        result=result,
        summary=f"The Shapley values are {assigned(shapley)}.",
        findings=[f"This division is not in the core: {leaving} could get more alone."] * bool(blocking),
        tables=[
            Table(
                title="Shapley values", header=["Player", "Value"], rows=[[*each] for each in shapley.items()]
            )
        ],
    )


def _worth(coalitions: list[Coalition], players: list[str]) -> list[Fraction]:
    """A coalition that is not listed is worth the most that any part of it is."""
    given: dict[int, Fraction] = {}
    for index, each in enumerate(coalitions):
        known(f"coalitions.{index}.members.*", each.members, players, "players")
        mask = sum(1 << players.index(name) for name in set(each.members))
        if mask in given:
            raise wrong(f"coalitions.{index}.members", "this coalition is listed twice")
        given[mask] = fraction(each.value)
    worth = [Fraction()]
    for mask in range(1, 1 << len(players)):
        parts = (worth[mask ^ 1 << place] for place in range(len(players)) if mask >> place & 1)
        worth.append(given[mask] if mask in given else max(parts))
    return worth
