"""One walk over a file's syntax tree, which gives its symbols, their complexity, and its imports."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from deepthink.agent.code.definitions import DEFINING, TYPES, bases_of, definition, function_in, owner_named
from deepthink.agent.code.facts import Facts, Import, Symbol
from deepthink.agent.code.importing import IMPORTING, imports_at
from deepthink.agent.code.languages import (
    FUNCTIONS,
    Language,
    field,
    first_flaw,
    kinds,
    line_of,
    parsed,
    text_of,
)
from deepthink.engine.text import one_line, shorten

ANONYMOUS = "(anonymous)"

_BLOCKS = kinds(
    """if_statement for_statement for_in_statement enhanced_for_statement for_range_loop while_statement
    do_statement if_expression while_expression for_expression"""
)
_SWITCHES = kinds(
    """match_statement switch_statement switch_expression expression_switch_statement type_switch_statement
    select_statement match_expression loop_expression try_statement"""
)
_CASES = kinds("case_clause switch_case expression_case type_case communication_case match_arm switch_label")
_CHOICES = _BLOCKS | kinds(
    """elif_clause except_clause catch_clause conditional_expression ternary_expression boolean_operator
    for_in_clause if_clause"""
)
_OTHERWISE = re.compile(r"default\b|(case\s+)?_\s*(:|=>)")


@dataclass
class _Tally:
    """A symbol whose choices are still being counted."""

    symbol: Symbol
    choices: int = 0
    nesting: int = 0


class _Within(NamedTuple):
    owner: str = ""
    function: _Tally | None = None
    depth: int = 0
    is_class: bool = False
    deferred: bool = False


def facts_of(language: Language, code: bytes) -> Facts:
    lines = sum(1 for line in code.splitlines() if line.strip())
    if not language.family:
        return Facts(lines)
    survey = _Survey(language.family)
    stack = [(root := parsed(language, code), _Within())]
    while stack:
        node, within = stack.pop()
        if children := node.named_children:
            within = survey.entering(node, within)
            stack += [(child, within) for child in reversed(children)]
    symbols = tuple(
        each.symbol._replace(complexity=each.symbol.complexity + each.choices, nesting=each.nesting)
        for each in survey.tallies
    )
    is_implicit = language.family in ("go", "java")
    mentions = sorted(set(re.findall(r"[^\W\d]\w*", code.decode(errors="replace")))) if is_implicit else ()
    flaw = first_flaw(root)
    return Facts(lines, symbols, tuple(survey.imports), line_of(flaw) if flaw else 0, tuple(mentions))


class _Survey:
    def __init__(self, family: str) -> None:
        self._family = family
        self._named: set[int] = set()
        self.tallies: list[_Tally] = []
        self.imports: list[Import] = []

    def entering(self, node: Node, within: _Within) -> _Within:
        kind = node.type
        if kind in IMPORTING:
            found = imports_at(node, self._family)
            self.imports += [each._replace(deferred=each.deferred or within.deferred) for each in found]
        if kind in DEFINING and node.id not in self._named:
            return self._defining(node, within)
        if kind == "impl_item":
            self._add(node, owner_named(node), "impl", within.owner)
            return _Within(owner_named(node), is_class=True)
        if kind == "if_statement" and text_of(field(node, "condition")).endswith("TYPE_CHECKING"):
            within = within._replace(deferred=True)
        if within.function:
            within.function.choices += _is_choice(node)
            if (kind in _BLOCKS and not _follows_else(node)) or kind in _SWITCHES:
                within = within._replace(depth=within.depth + 1)
                assert within.function
                within.function.nesting = max(within.function.nesting, within.depth)
        return within

    def _defining(self, node: Node, within: _Within) -> _Within:
        function, found = function_in(node), definition(node)
        if found is None and (node.type not in FUNCTIONS or within.function or self._family == "python"):
            return within
        name, kind = (text_of(found[0]), found[1]) if found else (ANONYMOUS, "function")
        if within.function and not function and kind in ("variable", "function"):
            return within
        owner = owner_named(node) or within.owner
        if (within.is_class or owner_named(node)) and kind in ("function", "variable"):
            kind = "method" if kind == "function" else "field"
        tally = self._add(node, name, kind, owner, function)
        if function:
            self._named.add(function.id)
            return _Within(tally.symbol.title if found else owner, tally, deferred=True)
        if node.type in TYPES:
            return _Within(tally.symbol.title, is_class=True, deferred=within.deferred)
        return within

    def _add(self, node: Node, name: str, kind: str, owner: str, function: Node | None = None) -> _Tally:
        body, text = field(function or node, "body"), node.text or b""
        head = text[: body.start_byte - node.start_byte] if body else text.partition(b"\n")[0]
        signature = shorten(one_line(head[:600].decode(errors="replace")).rstrip(":{ "), 160)
        row, column = node.end_point
        end = row + bool(column)
        bases = bases_of(node) if node.type in TYPES or kind == "impl" else ()
        symbol = Symbol(name, kind, owner, line_of(node), end, signature, bases, int(bool(function and body)))
        self.tallies.append(tally := _Tally(symbol))
        return tally


def _is_choice(node: Node) -> bool:
    kind = node.type
    if kind == "binary_expression":
        return text_of(field(node, "operator")) in ("&&", "||", "??")
    if kind in _CASES or kind == "case_statement":
        return not _OTHERWISE.match(text_of(node))
    return kind in _CHOICES


def _follows_else(node: Node) -> bool:
    before = node.prev_sibling
    return before is not None and before.type == "else"
