"""The tests that a candidate can be put to: the user's own, and the examples in the task."""

import ast
import builtins
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.replies import fenced_blocks
from deepthink.engine.reasoning.tournaments.scripts import docstrings_of, steps_of
from deepthink.engine.text import one_line, shorten

_MOST_EXAMPLES = 100
_LONGEST_LINE = 2000
_DOCTEST = re.compile(
    r"""^[ \t]*>>>[ ]?(?P<source>.+(?:\n[ \t]*\.\.\.(?:[ ].*)?$)*)
    (?P<wanted>(?:\n(?![ \t]*(?:>>>|```|\"\"\"|'''|$)).*)*)""",
    re.MULTILINE | re.VERBOSE,
)
_GIVES = re.compile(r"(?<=\))`?\s*(?:#\s*)?(?:=+>|==?|-+>|[→➞⇒]|(?:should )?returns?|gives)\s*`?")
_CALL = re.compile(r"(?:[-*] |\d+\. )?`?(\w+\(.*\))")
_CODE_BEGINS = re.compile(r"^(?:from \S+ import |import \w|def \w|class \w|@\w)", re.MULTILINE)
_PLAIN_TEST = re.compile(r"^[ \t]*(?:assert\b|(?:async )?def test)", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    """`wanted` is what an example must give. One that does not `count` only prepares for others.

    Even so it must not fail if it `is_own`, which is the user's.
    """

    source: str
    wanted: str | None = None
    counts: bool = True
    is_own: bool = False

    @property
    def title(self) -> str:
        return shorten(one_line(self.source), 160)


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def cases_of(tests: str) -> list[Case]:
    """Of the user's tests: asserts and calls, `test_` functions, `unittest` classes, or doctests."""
    if not tests.strip():
        return []
    if module := parsed(tests):
        if re.search(r"(?m)^\s*(?:import|from) pytest\b", tests):
            raise InputError("The sandbox has no pytest; write the tests with assert or unittest.")
        cases = [Case(source, counts=counts) for source, counts in steps_of(module)]
        cases += [case for text in docstrings_of(module) for case in _own_doctests(text)]
    elif _PLAIN_TEST.search(tests) or not (cases := _own_doctests(tests)):
        raise InputError("The tests are not valid Python; correct them, or give doctests.")
    if not any(case.counts for case in cases):
        raise InputError(
            "The tests check nothing; give asserts, test_ functions, unittest cases or doctests."
        )
    return [replace(case, is_own=True) for case in cases]


def examples_in(task: str) -> list[Case]:
    """Doctests, and lines such as `assert f(2) == 4` and `f(2) -> 4`, that call what is yet to be written."""
    lines = (line.strip() for line in task.splitlines() if len(line) < _LONGEST_LINE)
    stated = (case for line in lines if (case := _stated_in(line, task)))
    cases = [*_doctests(task), *dict.fromkeys(stated)][:_MOST_EXAMPLES]
    is_about_code = any(case.counts for case in cases) and any(_calls_new_name(case) for case in cases)
    return cases if is_about_code else []


def code_in(text: str) -> list[str]:
    """What may be Python in a text: its fenced blocks, or else from where code begins."""
    if blocks := fenced_blocks(text):
        return blocks
    begins = _CODE_BEGINS.search(text)
    if not begins:
        return []
    lines = text[begins.start() :].splitlines()
    # Prose may follow, and begins at the margin.
    ends = [len(lines), *(end for end in range(len(lines) - 1, 0, -1) if lines[end][:1].strip())][:20]
    sources = ["\n".join(lines[:end]) for end in ends]
    return [next(filter(parsed, sources), sources[0])]


def _own_doctests(text: str) -> list[Case]:
    """Unlike a task's, none of the user's may be passed over."""
    cases = list(_doctests(text))
    if len(cases) < len(re.findall(r"(?m)^[ \t]*>>>[ \t]*[^\s#]", text)):
        raise InputError("A doctest in the tests is not valid Python; correct it.")
    return cases


def _doctests(text: str) -> Iterator[Case]:
    for match in _DOCTEST.finditer(text.replace("\r\n", "\n")):
        source = re.sub(r"\n[ \t]*\.\.\. ?", "\n", match["source"]).strip()
        wanted = textwrap.dedent(match["wanted"]).strip()
        if not (module := parsed(source)) or not module.body:
            continue
        last = module.body[-1]
        if wanted:
            # Words may follow a value without an empty line between.
            first = wanted.splitlines()[0].removesuffix('"""')
            is_followed = (
                not _is_literal(wanted) and _is_literal(first) and not _is_literal(wanted.split()[-1])
            )
            yield Case(source, first if is_followed else wanted)
        elif isinstance(last, ast.Expr) and isinstance(last.value, ast.Compare):
            yield Case(source, "True")
        else:
            yield Case(source, counts=isinstance(last, ast.Assert))


def _stated_in(line: str, task: str) -> Case | None:
    if line.startswith("assert ") and (module := parsed(line)):
        names = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
        return Case(line) if names <= _called_in(module) | set(dir(builtins)) else None
    for sign in _GIVES.finditer(line):
        call, wanted = _CALL.fullmatch(line[: sign.start()]), line[sign.end() :].rstrip("`.,; ")
        if not (call and _is_literal(wanted)):
            continue
        name, _, arguments = call[1].partition("(")
        # In mathematics “f(2) = 4” is no program.
        is_named = re.search(rf"def {name}\b|(?i:python)", task)
        if is_named and _is_literal(f"[{arguments[:-1]}]"):
            return Case(call[1], wanted)
    return None


def _called_in(module: ast.Module) -> set[str]:
    calls = (node.func for node in ast.walk(module) if isinstance(node, ast.Call))
    return {each.id for each in calls if isinstance(each, ast.Name)}


def _calls_new_name(case: Case) -> bool:
    module = parsed(case.source)
    return bool(module and _called_in(module) - set(dir(builtins)))


def _is_literal(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return False
    return True
