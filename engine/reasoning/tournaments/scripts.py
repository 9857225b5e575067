"""The user's tests as a Python file: its statements, and the calls that run its test functions."""

import ast
import re
from collections.abc import Iterator

from deepthink.engine.errors import InputError

Function = ast.FunctionDef | ast.AsyncFunctionDef

_CHECK = re.compile(r"(?:check|test|verify|assert)\w*\(")
_RUNNERS = {"unittest": "main", "doctest": "testmod"}


class _AsMain(ast.NodeTransformer):
    """The file as a program. A test runner would look in the wrong module, and its tests are run anyway."""

    def __init__(self, module: ast.Module) -> None:
        self._runners: set[str] = set()
        for node in ast.walk(module):
            if isinstance(node, ast.Import):
                modules = (each for each in node.names if each.name in _RUNNERS)
                self._runners |= {f"{each.asname or each.name}.{_RUNNERS[each.name]}" for each in modules}
            elif isinstance(node, ast.ImportFrom):
                runner = _RUNNERS.get(node.module or "")
                self._runners |= {each.asname or each.name for each in node.names if each.name == runner}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant("__main__") if node.id == "__name__" and isinstance(node.ctx, ast.Load) else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        calls = (ast.unparse(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
        return self.generic_visit(node) if self._runners.isdisjoint(calls) else ast.Pass()


def steps_of(module: ast.Module) -> Iterator[tuple[str, bool]]:
    """The source of each, and whether it checks something or only prepares."""
    statements: list[ast.stmt] = []
    for statement in _AsMain(module).visit(module).body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "'__main__' == '__main__'":
            statements += statement.body
        else:
            statements.append(statement)
    checkers = _checkers(module)
    for statement in statements:
        source = ast.unparse(statement)
        checks = not isinstance(statement, Function | ast.ClassDef) and _checks(statement, checkers)
        yield source, checks or bool(_CHECK.match(source))
    calls = list(_test_calls(statements))
    _refuse_what_is_not_run(module, {test for test, _ in calls})
    yield from ((source, True) for _, source in calls)


def docstrings_of(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | Function):
            yield ast.get_docstring(node) or ""


def _checkers(module: ast.Module) -> set[str]:
    """The file's functions that check something, themselves or through another."""
    functions = [node for node in ast.walk(module) if isinstance(node, Function)]
    found: set[str] = set()
    while more := {each.name for each in functions if each.name not in found and _checks(each, found)}:
        found |= more
    return found


def _checks(node: ast.AST, checkers: set[str]) -> bool:
    asserts = any(isinstance(each, ast.Assert | ast.Raise) for each in ast.walk(node))
    return asserts or not checkers.isdisjoint(_names_in(node))


def _names_in(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Name | ast.Attribute):
            yield each.id if isinstance(each, ast.Name) else each.attr


def _test_calls(statements: list[ast.stmt]) -> Iterator[tuple[Function, str]]:
    yield from ((test, f"{name}()") for name, test in _tests_in(statements, given=0).items())
    classes = [each for each in statements if isinstance(each, ast.ClassDef)]
    inherited = {ast.unparse(base) for each in classes for base in each.bases}
    methods: dict[str, dict[str, Function]] = {}
    unittests: set[str] = set()
    for each in classes:
        bases = [ast.unparse(base) for base in each.bases]
        tests = {name: test for base in reversed(bases) for name, test in methods.get(base, {}).items()}
        methods[each.name] = tests | _tests_in(each.body, given=1)
        if any("TestCase" in base or base in unittests for base in bases):
            unittests.add(each.name)
    for owner, tests in methods.items():
        if owner in unittests:
            yield from ((test, f"{owner}({name!r}).debug()") for name, test in tests.items())
        elif owner not in inherited or owner.startswith("Test"):
            yield from ((test, f"{owner}().{name}()") for name, test in tests.items())


def _tests_in(body: list[ast.stmt], *, given: int) -> dict[str, Function]:
    """Those that a call with so many arguments runs. Of two with one name, Python keeps the last."""
    return {
        each.name: each
        for each in body
        if isinstance(each, ast.FunctionDef)
        and each.name.startswith("test")
        and len(each.args.posonlyargs + each.args.args) - len(each.args.defaults) <= given
        and None not in each.args.kw_defaults
        and not _yields(each)
    }


def _yields(node: ast.AST) -> bool:
    own = (each for each in ast.iter_child_nodes(node) if not isinstance(each, Function))
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(map(_yields, own))


def _refuse_what_is_not_run(module: ast.Module, called: set[Function]) -> None:
    used = set(_names_in(module))
    for node in ast.walk(module):
        if not (isinstance(node, Function) and node.name.startswith("test")) or node in called:
            continue
        if isinstance(node, ast.AsyncFunctionDef):
            raise InputError(f"The sandbox cannot run the async test {node.name}; make it a plain function.")
        if node.name not in used:
            raise InputError(
                f"The test {node.name} would never run; call it, or make it a top-level function or "
                "method with a name of its own, no arguments and no yield."
            )
