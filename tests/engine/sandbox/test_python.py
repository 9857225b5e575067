import socket

import pytest

from deepthink.engine.sandbox.limits import OUTPUT_CHARACTERS

DATACLASS = """
from dataclasses import dataclass
@dataclass
class Point:
    x: "int"
if __name__ == "__main__":
    print(Point(1))
"""
LIBRARIES = """
import bisect, calendar, collections, copy, functools, hashlib, heapq, itertools, json, operator, re, string
import textwrap, typing
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from statistics import mean
print(datetime.strptime("3 May 2021", "%d %B %Y").strftime("%A"), Decimal(1) / 8, mean([Fraction(1, 2), 1]))
"""
SYMPY = """
from sympy import *
x = symbols("x")
print(solve(x**2 - 2), integrate(1 / (x**2 + 1), (x, 0, oo)), Matrix([[1, 2], [3, 4]]).det(), factorint(360))
"""
UNITTEST = """
import unittest
class Sums(unittest.TestCase):
    def test_it(self):
        self.assertEqual(1 + 1, {})
unittest.main()
"""
CACHED = """
from functools import cache
@cache
def depth(n):
    return n and 1 + depth(n - 1)
print(depth(400))
"""


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("", ""),
        ("print('é ✓ 😀', end='')", "é ✓ 😀"),
        ("print('\ud800', '\\ud800', '\\0')", "? ? \0\n"),
        ("import sys; print(1); print(2, file=sys.stderr); sys.exit(0); print(3)", "1\n2\n"),
        ("print(1); exit()", "1\n"),
        ("import math; print(len(str(math.factorial(5000))))", "16326\n"),
        ("import mpmath; mpmath.mp.dps = 20; print(+mpmath.pi)", "3.1415926535897932385\n"),
        ("import sympy; print(sympy.lambdify('x', 'x**2')(3))", "9\n"),
        (DATACLASS, "Point(x=1)\n"),
        (LIBRARIES, "Monday 0.125 3/4\n"),
        (SYMPY, "[-sqrt(2), sqrt(2)] pi/2 -2 {2: 3, 3: 2, 5: 1}\n"),
        (CACHED, "400\n"),
    ],
)
async def test_programs_print(real_sandbox, source, output):
    result = await real_sandbox.run(source)
    assert (result.ok, result.output, result.error) == (True, output, None)


async def test_a_failure_names_its_line_and_keeps_the_output(real_sandbox):
    result = await real_sandbox.run("def half(n):\n    return n / 0\nprint('before', end='')\nhalf(1)")
    assert (result.ok, result.output) == (False, "before")
    assert result.error == "ZeroDivisionError: division by zero (line 2: return n / 0)"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\ny = (", "SyntaxError: '(' was never closed (line 2: y = ()"),
        ("total = 1\nprint(totl)", "Did you mean: 'total'?"),
        ("import numpy", "Only sympy, mpmath"),
        ("input()", "There is no input"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("import os; os._exit(1)", "SystemExit: 1"),
        ("\0", "SyntaxError"),
        ("raise ValueError('\\ud800' + 'x' * 10**6)", "ValueError"),
        ("def f(): f()\nf()", "RecursionError"),
        (
            "import sys, functools\nsys.setrecursionlimit(10**8)\n@functools.cache\ndef f(n): f(n + 1)\nf(0)",
            "ecursion",
        ),
        ("data = bytearray(300 << 20)", "256 MB"),
        ("data = []\nwhile True: data.append(bytes(100_000))", "256 MB"),
    ],
)
async def test_failures_are_results(real_sandbox, source, words):
    result = await real_sandbox.run(source)
    assert not result.ok and words in result.error and len(result.error) < 600


async def test_unittest_decides_the_outcome(real_sandbox):
    passed, failed = [await real_sandbox.run(UNITTEST.format(total)) for total in (2, 3)]
    assert passed.ok and "Ran 1 test" in passed.output
    assert not failed.ok and "2 != 3" in failed.output


async def test_a_flood_ends_at_the_output_limit(real_sandbox):
    result = await real_sandbox.run("while True: print('spam' * 20)")
    assert len(result.output) == OUTPUT_CHARACTERS and "printed more" in result.error


async def test_there_are_no_files_or_variables(real_sandbox, tmp_path):
    (tmp_path / "note").write_text("private")
    for source in (
        f"print(open({str(tmp_path / 'note')!r}).read())",
        f"open({str(tmp_path / 'new')!r}, 'w')",
    ):
        result = await real_sandbox.run(source)
        assert result.output == "" and "There are no files" in result.error
    assert not (tmp_path / "new").exists()
    assert (await real_sandbox.run("import os; print(dict(os.environ))")).output == "{}\n"


async def test_there_is_no_network(real_sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = await real_sandbox.run(f"import socket; socket.socket().connect({server.getsockname()})")
        assert "There are no files, network" in result.error
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


async def test_nothing_carries_over(real_sandbox):
    source = (
        "import math, random, sympy; print(math.pi, random.random(), sympy.randprime(2, 10**15)); math.pi = 3"
    )
    first, second = [(await real_sandbox.run(source)).output.split() for _ in range(2)]
    assert [ours == theirs for ours, theirs in zip(first, second, strict=True)] == [True, False, False]
