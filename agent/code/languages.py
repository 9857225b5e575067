"""The languages whose structure is known, and their parsers."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import PurePath

import tree_sitter
from tree_sitter import Node


@dataclass(frozen=True)
class Language:
    """Those of one `family` can import each other. With no family, its files are searched as plain text."""

    name: str
    family: str = ""
    grammar: str = ""
    dialect: str = "language"


JAVASCRIPT = Language("JavaScript", "script", "javascript")

_PARSED = {
    ".py .pyi .pyw": Language("Python", "python", "python"),
    ".js .mjs .cjs .jsx": JAVASCRIPT,
    ".ts .mts .cts": Language("TypeScript", "script", "typescript", "language_typescript"),
    ".tsx": Language("TypeScript", "script", "typescript", "language_tsx"),
    ".go": Language("Go", "go", "go"),
    ".rs": Language("Rust", "rust", "rust"),
    ".java": Language("Java", "java", "java"),
    ".c": Language("C", "c", "c"),
    ".h": Language("C header", "c", "cpp"),
    ".cc .cpp .cxx .hh .hpp .hxx": Language("C++", "c", "cpp"),
}
_PLAIN = {
    ".md .mdx .markdown": "Markdown",
    ".rst": "reStructuredText",
    ".html .htm": "HTML",
    ".sql": "SQL",
    ".css .scss .less": "CSS",
    ".sh .bash .zsh": "Shell",
    ".ps1": "PowerShell",
    ".toml": "TOML",
    ".yml .yaml": "YAML",
    ".rb": "Ruby",
    ".php": "PHP",
    ".cs": "C#",
    ".kt .kts": "Kotlin",
    ".lua": "Lua",
    ".swift": "Swift",
    ".scala": "Scala",
    ".dart": "Dart",
    ".ex .exs": "Elixir",
    ".r": "R",
    ".jl": "Julia",
    ".vue": "Vue",
    ".svelte": "Svelte",
    ".tf": "Terraform",
    ".proto": "Protobuf",
    ".hs": "Haskell",
}
_BY_SUFFIX = {
    suffix: language
    for suffixes, language in (_PARSED | {key: Language(name) for key, name in _PLAIN.items()}).items()
    for suffix in suffixes.split()
}
PARSED = "Python, JavaScript, TypeScript, Go, Rust, Java, C and C++"


def kinds(names: str) -> frozenset[str]:
    """Types of node, as the grammars call them. The few that two grammars share mean much the same."""
    return frozenset(names.split())


FUNCTIONS = kinds(
    """function_definition function_declaration generator_function_declaration method_definition function_item
    method_declaration constructor_declaration arrow_function function_expression generator_function lambda
    func_literal closure_expression lambda_expression"""
)


def language_of(path: PurePath) -> Language | None:
    return _BY_SUFFIX.get(path.suffix.lower())


@cache
def grammar_of(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(getattr(import_module(f"tree_sitter_{language.grammar}"), language.dialect)())


def parsed(language: Language, code: bytes) -> Node:
    return tree_sitter.Parser(grammar_of(language)).parse(code).root_node


def first_flaw(root: Node) -> Node | None:
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node if root.has_error else None


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node | None, *names: str) -> Node | None:
    """The first of these fields that it has."""
    return next(filter(None, map(node.child_by_field_name, names)), None) if node else None


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def ancestors(node: Node) -> list[Node]:
    """The nearest first."""
    found = []
    while parent := node.parent:
        found.append(node := parent)
    return found
