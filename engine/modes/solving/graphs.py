"""Directed graphs of named things: cycles, ancestors and order.

Results keep the order in which the nodes were given, so the same input always reads the same. This module
is light to import.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Self

MOST_CYCLES = 200


class Graph:
    """An edge runs from what comes first to what follows from it."""

    def __init__(self, nodes: Iterable[str] = (), edges: Iterable[tuple[str, str]] = ()) -> None:
        import networkx

        self._graph: networkx.DiGraph[str] = networkx.DiGraph()
        self._graph.add_nodes_from(nodes)
        self._graph.add_edges_from(edges)
        self.nodes = list(self._graph)
        self._place = {node: place for place, node in enumerate(self.nodes)}

    @classmethod
    def of_needs(cls, needs: Mapping[str, Iterable[str]]) -> Self:
        """From each node's parents: the statements that it rests on, or its causes."""
        return cls(needs, ((parent, node) for node, parents in needs.items() for parent in parents))

    @property
    def edges(self) -> list[tuple[str, str]]:
        return list(self._graph.edges)

    def parents(self, node: str) -> list[str]:
        return self._sorted(self._graph.predecessors(node))

    def children(self, node: str) -> list[str]:
        return self._sorted(self._graph.successors(node))

    def ancestors(self, node: str) -> list[str]:
        """Never the node itself, even on a cycle."""
        import networkx

        return self._sorted(networkx.ancestors(self._graph, node))

    def descendants(self, node: str) -> list[str]:
        import networkx

        return self._sorted(networkx.descendants(self._graph, node))

    def path(self, start: str, end: str) -> list[str] | None:
        """A shortest one, with both ends."""
        import networkx

        try:
            return list(networkx.shortest_path(self._graph, start, end))
        except networkx.NetworkXNoPath:
            return None

    def cycles(self, most: int = MOST_CYCLES) -> list[list[str]]:
        """Simple cycles, each from its first node and without repeating it. The shortest come first.

        A dense graph has too many to list, so `most` of them means that there may be more.
        """
        import networkx

        # Numbers, since networkx walks sets, and the order of a set of strings differs from run to run.
        numbered = networkx.relabel_nodes(self._graph, self._place)
        found = [_from_least(cycle) for cycle in islice(networkx.simple_cycles(numbered), most)]
        found.sort(key=lambda cycle: (len(cycle), cycle))
        return [[self.nodes[place] for place in cycle] for cycle in found]

    def on_cycles(self) -> list[str]:
        """Every node that leads back to itself, however many cycles there are."""
        import networkx

        knots = [knot for knot in networkx.strongly_connected_components(self._graph) if len(knot) > 1]
        return self._sorted(set(networkx.nodes_with_selfloops(self._graph)).union(*knots))

    def order(self) -> list[str]:
        """Each node after its parents. Nodes on a cycle, and all that follow from them, are left out."""
        import networkx

        stuck = set(self.on_cycles())
        stuck.update(*map(self.descendants, list(stuck)))
        free = self._graph.subgraph(node for node in self.nodes if node not in stuck)
        return list(networkx.lexicographical_topological_sort(free, key=self._place.__getitem__))

    def depths(self) -> dict[str, int]:
        """For the nodes of `order`, the edges on the longest way to each."""
        depths: dict[str, int] = {}
        for node in self.order():
            depths[node] = max((depths[parent] + 1 for parent in self.parents(node)), default=0)
        return depths

    def longest_path(self) -> list[str]:
        """Among the nodes of `order`."""
        depths = self.depths()
        path = [max(depths, key=depths.__getitem__)] if depths else []
        while path and (parents := self.parents(path[-1])):
            path.append(max(parents, key=depths.__getitem__))
        return path[::-1]

    def _sorted(self, nodes: Iterable[str]) -> list[str]:
        return sorted(nodes, key=self._place.__getitem__)


def _from_least(cycle: list[int]) -> list[int]:
    start = cycle.index(min(cycle))
    return cycle[start:] + cycle[:start]


def round_trip(cycle: Sequence[str]) -> str:
    return " → ".join([*cycle, cycle[0]])


def dangling(needs: Mapping[str, Iterable[str]]) -> list[tuple[str, str]]:
    """Each node and a name that it refers to, where nothing has that name."""
    return [(node, name) for node, names in needs.items() for name in names if name not in needs]
