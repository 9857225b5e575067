"""Putting one candidate to its tests, inside the Python sandbox.

Each case prints one line as soon as it ends, so what passed before a program hung still counts.
"""

import ast
import contextlib
import io
import json
import math
import re
import sys
import textwrap
import traceback
import types
from typing import Any

SHOWN = 200
IDLE = "was not run, since the answer does not define what it calls"


def trial(given: list[str], blocks: list[str] | None, names: dict[str, Any], cases: list[list[Any]]) -> None:
    """`given` is the task's own code, `blocks` the candidate's, and a case its source and what is wanted."""
    module = sys.modules["solution"] = types.ModuleType("solution")
    scope = vars(module)
    for block in given:
        load(block, scope)
    before = dict(scope)
    problems = [problem for block in blocks or () if (problem := load(whole(block, given), scope))]
    used = {word for source, _ in cases for word in re.findall(r"\w+", source)}
    is_idle = blocks is not None and used.isdisjoint(names) and leaves_as_it_was(before, scope, used)
    scope.update({name: value for name, value in names.items() if not callable(scope.get(name))})
    print(json.dumps(["loaded", problems[0] if problems else None]))
    for number, (source, wanted) in enumerate(cases):
        print(json.dumps([number, IDLE if is_idle else failure_of(source, wanted, scope)]))


def leaves_as_it_was(before: dict[str, Any], after: dict[str, Any], used: set[str]) -> bool:
    """Whether the tests would only try the task's own code, whose passing is no merit of the candidate."""
    own = {name for name, value in before.items() if getattr(value, "__module__", None) == "solution"}
    changed = {name for name, value in after.items() if value is not before.get(name)}
    return bool(own & used) and changed.isdisjoint(own | used)


def whole(block: str, given: list[str]) -> str:
    """A block that is only the body of the task's last function is put in its place."""
    if not block[:1].isspace():
        return block
    is_whole = block.lstrip().startswith(("def ", "class ", "import ", "from "))
    return textwrap.dedent(block) if is_whole or not given else f"{given[-1]}\n{block}"


def load(block: str, scope: dict[str, Any]) -> str | None:
    """By the statement, so that a failing demonstration does not take the definitions with it."""
    try:
        statements = ast.parse(block).body
    except (SyntaxError, ValueError) as error:
        return described(error)
    problem = None
    for statement in statements:
        try:
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                exec(compile(ast.Module([statement], []), "solution.py", "exec"), scope)
        except BaseException as error:  # noqa: BLE001 - whatever a candidate raises is its result
            problem = problem or described(error)
    return problem


def failure_of(source: str, wanted: str | None, scope: dict[str, Any]) -> str | None:
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
            value = evaluated(source, scope)
        if wanted is None or matches(value, printed.getvalue(), wanted):
            return None
        got = printed.getvalue().strip() if value is None and printed.getvalue() else repr(value)
        return f"gave {got[:SHOWN]}, but should give {wanted[:SHOWN]}"
    except BaseException as error:  # noqa: BLE001 - as in `load`
        if wanted and wanted.startswith("Traceback") and type(error).__name__ in wanted.splitlines()[-1]:
            return None
        return None if wanted is None and is_good_exit(error) else f"failed with {described(error)}"


def is_good_exit(error: BaseException) -> bool:
    """Tests may end with `sys.exit(0)`. A candidate that does so has passed nothing."""
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
    return isinstance(error, SystemExit) and error.code in (None, 0) and "solution.py" not in files


def evaluated(source: str, scope: dict[str, Any]) -> Any:
    """The value of the last statement, if it has one. A failed `assert a == b` says what `a` was."""
    *before, last = ast.parse(source).body

    def value_of(node: ast.expr) -> Any:
        return eval(compile(ast.Expression(node), "tests.py", "eval"), scope)

    exec(compile(ast.Module(before, []), "tests.py", "exec"), scope)
    match last:
        case ast.Expr():
            return value_of(last.value)
        case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            got = value_of(left)
            assert got == value_of(right), f"the left side was {got!r}"
        case _:
            exec(compile(ast.Module([last], []), "tests.py", "exec"), scope)
    return None


def matches(value: Any, printed: str, wanted: str) -> bool:
    shown = printed + ("" if value is None else repr(value))
    if shown.split() == wanted.replace("<BLANKLINE>", "").split():
        return True
    try:
        return equal(value, ast.literal_eval(wanted))
    except (SyntaxError, ValueError):
        return False


def equal(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, float) and isinstance(value, int | float):
        return math.isclose(value, wanted, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(wanted, list | tuple) and type(value) is type(wanted):
        return len(value) == len(wanted) and all(map(equal, value, wanted))
    return bool(value == wanted)


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:SHOWN]
