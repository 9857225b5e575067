"""The mending of Python that needs no model: missing imports, loose asserts, a function given by itself."""

import ast
import builtins
import sys
import warnings
from collections.abc import Mapping

from deepthink.agent.builder.paths import module_of

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_ALWAYS_THERE = {*dir(builtins), "__file__"}
# A name such as `string` or `code` that is missing is likelier a variable.
_USUAL_MODULES = {
    *("argparse", "collections", "csv", "io", "itertools", "json", "math", "os", "pathlib", "random", "re"),
    *("shutil", "statistics", "subprocess", "sys", "tempfile", "textwrap", "unittest"),
}


def parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def parsed(source: str) -> ast.Module | None:
    try:
        return parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def unbound(tree: ast.Module) -> list[str]:
    """Names that are read, and bound nowhere in the file."""
    bound, read = set(_ALWAYS_THERE), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read.append(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        else:
            bound |= {getattr(node, field, None) or "" for field in ("id", "name", "arg", "rest")}
    return [] if "*" in bound else [name for name in dict.fromkeys(read) if name not in bound]


def with_imports(source: str, project: Mapping[str, str] = {}) -> str:
    """With those that it lacks, from the standard library or from the `project`'s files."""
    if (tree := parsed(source)) is None:
        return source
    offered = _offered(project)
    known = {name: f"import {name}" for name in (*_USUAL_MODULES, *map(module_of, project))}
    known |= {name: f"from {module} import {name}" for name, module in offered.items()}
    missing = [known[name] for name in unbound(tree) if name in known]
    if not missing:
        return source
    body = tree.body[ast.get_docstring(tree) is not None :]
    first = next(node for node in body if getattr(node, "module", "") != "__future__")
    lines, at = source.split("\n"), _first_line(first)
    return "\n".join([*lines[:at], *missing, *[""] * (not isinstance(first, _IMPORTS)), *lines[at:]])


def with_definitions(source: str, piece: str) -> str | None:
    """Where a piece is only some of a file's functions, the file with those in place. Else None."""
    whole, part = parsed(source), parsed(piece)
    if not (whole and part and part.body) or not all(
        isinstance(n, _DEFINITIONS + _IMPORTS) for n in part.body
    ):
        return None
    new = {node.name: node for node in part.body if isinstance(node, _DEFINITIONS)}
    replaced = [node for node in whole.body if isinstance(node, _DEFINITIONS) and node.name in new]
    rest = [node for node in whole.body if node not in replaced and not isinstance(node, _IMPORTS)]
    if not (replaced and rest):
        return None
    lines, given = source.split("\n"), piece.split("\n")
    present = {*map(ast.unparse, whole.body), *(node.name for node in replaced)}
    added = [node for node in part.body if getattr(node, "name", ast.unparse(node)) not in present]
    for old in reversed(replaced):
        texts = [*(added if old is replaced[0] else []), new[old.name]]
        lines[_first_line(old) : old.end_lineno] = [
            "\n\n\n".join("\n".join(given[_first_line(node) : node.end_lineno]) for node in texts)
        ]
    return "\n".join(lines)


def as_unit_tests(source: str, project: Mapping[str, str]) -> str:
    """Loose asserts and test functions become a TestCase, and a copy of the project's code an import."""
    if (tree := parsed(source)) is None:
        return source
    offered, kept, methods = _offered(project), [], list[ast.stmt]()
    for node in tree.body:
        if isinstance(node, ast.Assert):
            methods.append(_method(f"test_example_{len(methods) + 1}", [node]))
        elif isinstance(node, ast.FunctionDef) and _is_plain_test(node):
            methods.append(_method(node.name, node.body))
        elif not (isinstance(node, _DEFINITIONS) and node.name in offered):
            kept.append(node)
    if methods:
        (case,) = parse("class Tests(unittest.TestCase): pass").body
        assert isinstance(case, ast.ClassDef)
        case.body = methods
        # What called the test functions has nothing left to call.
        kept = [*(node for node in kept if not _calls_tests(node)), case]
    if kept != tree.body:
        source = ast.unparse(ast.fix_missing_locations(ast.Module(kept, []))) + "\n"
    return with_imports(source, project)


def test_names(tree: ast.Module) -> list[str]:
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.bases]
    named = (
        f"{owner.name}.{node.name}"
        for owner in classes
        for node in owner.body
        if isinstance(node, _DEFINITIONS) and node.name.startswith("test")
    )
    return list(dict.fromkeys(named))


def never_run(tree: ast.Module) -> list[str]:
    """What is written as a test for another runner: a function that nothing calls, or a plain class."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return [
        node.name
        for node in tree.body
        if isinstance(node, _DEFINITIONS) and node.name not in used and not getattr(node, "bases", None)
        if node.name.startswith("Test" if isinstance(node, ast.ClassDef) else "test")
    ]


def is_standard(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("sitecustomize", "usercustomize")


def _offered(project: Mapping[str, str]) -> dict[str, str]:
    """The module of each function and class."""
    trees = {module_of(path): parsed(text) for path, text in project.items() if path.endswith(".py")}
    return {
        node.name: module
        for module, tree in trees.items()
        if tree and all(map(str.isidentifier, module.split(".")))
        for node in tree.body
        if isinstance(node, _DEFINITIONS)
    }


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1


def _is_plain_test(node: ast.FunctionDef) -> bool:
    return node.name.startswith("test") and not (node.args.args or node.decorator_list)


def _calls_tests(node: ast.stmt) -> bool:
    names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
    return isinstance(node, ast.Expr | ast.If) and any(name.startswith("test") for name in names)


def _method(name: str, body: list[ast.stmt]) -> ast.stmt:
    (method,) = parse(f"def {name}(self): pass").body
    assert isinstance(method, ast.FunctionDef)
    method.body = [*map(_telling, body)]
    return method


def _telling(node: ast.stmt) -> ast.stmt:
    """A bare assert that fails does not say what it got."""
    match node:
        case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            return parse(f"self.assertEqual({ast.unparse(left)}, {ast.unparse(right)})").body[0]
    return node
