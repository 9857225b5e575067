import pytest

from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.tournaments import trials
from deepthink.engine.reasoning.tournaments.suite import Case, cases_of, code_in, examples_in

RIGHT, WRONG = (
    "```python\ndef half(n):\n    return n / 2\n```",
    "def half(n):\n    return n // 2\nThat is all.",
)
TASK = '''Complete this.
```python
import math

def half(n):
    """Half of n.
    >>> half(4)
    2
    >>> half(0.2 + 0.4)
    0.3
    """
```'''


@pytest.mark.parametrize(
    ("task", "cases"),
    [
        (TASK, [Case("half(4)", "2"), Case("half(0.2 + 0.4)", "0.3")]),
        (">>> n = 4\n>>> half(n) == 2", [Case("n = 4", counts=False), Case("half(n) == 2", "True")]),
        (">>> half(4)\n2\nIt must be fast.", [Case("half(4)", "2")]),
        ("Write it.\nassert half(4) == 2", [Case("assert half(4) == 2")]),
        (
            "In Python:\n- `half(4)` -> 2\nhalf(3) returns 1.5.",
            [Case("half(4)", "2"), Case("half(3)", "1.5")],
        ),
        ("def half(n):\n    assert is_even(n)\n    return 1", []),
        ("If\nf(2) = 4\nwhat is f(3)?", []),
        ("Why is this?\n>>> round(2.5)\n2", []),
    ],
)
def test_examples_are_found_in_a_task(task, cases):
    assert examples_in(task) == cases


@pytest.mark.parametrize(
    ("tests", "said"), [("assert (", "not valid"), ("x = 1", "check nothing"), ("import pytest", "no pytest")]
)
def test_tests_that_cannot_work_are_refused(tests, said):
    with pytest.raises(InputError, match=said):
        cases_of(tests)


@pytest.mark.parametrize(
    "tests",
    [
        "from solution import half\nassert half(4) == 2\nfor n in [3]:\n    assert half(n) == 1.5",
        "def test_even():\n    assert half(4) == 2\ndef test_odd():\n    assert half(3) == 1.5",
        "import unittest\nclass Halves(unittest.TestCase):\n"
        "    def test_even(self): self.assertEqual(half(4), 2)\n"
        "    def test_odd(self): self.assertEqual(half(3), 1.5)\n"
        "if __name__ == '__main__':\n    unittest.main()",
        ">>> half(4)\n2\n>>> half(3)\n1.5",
    ],
    ids=["asserts", "functions", "unittest", "doctests"],
)
async def test_each_form_of_test_counts_what_passes(real_sandbox, tests):
    suite = trials.Tests(cases_of(tests), [])
    results = [await suite.run(real_sandbox, text) for text in (RIGHT, WRONG, "I cannot.")]
    assert [(each.passed, each.total) for each in results] == [(2, 2), (1, 2), (0, 2)]


async def test_a_failure_says_what_came_out_and_a_demonstration_does_no_harm(real_sandbox):
    suite = trials.Tests(examples_in(TASK), code_in(TASK))
    assert "half(0.2 + 0.4) gave 0.0, but should give 0.3" in str(await suite.run(real_sandbox, WRONG))
    for text in (
        "```\n    return math.fabs(n) / 2\n```",
        f"{RIGHT}\n```\nprint('[0, 1]')\ninput()\nexit()\n```",
    ):
        assert (await suite.run(real_sandbox, text)).is_clean
    assert "SyntaxError" in str(await suite.run(real_sandbox, "```\ndef half(:\n```"))


async def test_tests_see_an_answer_that_is_no_code(real_sandbox):
    suite = trials.Tests(cases_of("assert answer % 7 == 0\nassert 'sevens' in reply"), [])
    assert (await suite.run(real_sandbox, "Six sevens.", 42)).is_clean
    assert "the left side was 1" in str(await suite.run(real_sandbox, "Six sevens.", 43))


async def test_the_tasks_own_code_passes_nothing_for_a_candidate(real_sandbox):
    suite = trials.Tests(cases_of("assert half(3) == 1.5"), code_in(RIGHT))
    texts = (RIGHT, "It is fine as it is.", "```\ndef half(:\n```", "```\ndef halve(n): return 0\n```")
    assert [(await suite.run(real_sandbox, text)).passed for text in texts] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    "more",
    [
        "if __name__ == '__main__':\n    assert half(3) == 1.5",
        "def same(a, b): assert half(a) == b\nfor a, b in [(2, 1), (3, 1.5)]: same(a, b)",
        "def test_one(a, b): assert half(a) == b\nfor a, b in [(3, 1.5)]: test_one(a, b)",
        "def main(): assert half(3) == 1.5\nmain()",
        "import sys\ndef main(): return half(3) != 1.5\nif '__main__' == __name__: sys.exit(main())",
        "def test_odd(n=3): assert half(n) == 1.5",
        "if half(3) != 1.5: raise ValueError",
        "{1.5: 'found'}[half(3)]",
        "'>>> half(3)\\n1.5'\ndef odd():\n    '>>> half(3)\\n1.5'\nimport doctest\ndoctest.testmod()",
        "from unittest import TestCase, main\nclass Odd:\n"
        "    def test_it(self): self.assertEqual(half(self.n), 1.5)\n"
        "class Three(Odd, TestCase):\n    def setUp(self): self.n = 3\nmain()",
    ],
)
async def test_no_failing_statement_of_the_users_is_passed_over(real_sandbox, more):
    suite = trials.Tests(cases_of(f"assert half(4) == 2\n{more}"), [])
    texts = (RIGHT, WRONG, "def half(n):\n    if n == 4: return 2\n    raise SystemExit(0)")
    assert [(await suite.run(real_sandbox, text)).is_clean for text in texts] == [True, False, False]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("async def test_b(): assert False", "async test test_b"),
        ("def test_b(n): assert False", "test_b would never run"),
        ("def test_b(*, n): assert False", "test_b would never run"),
        ("def test_b(): yield", "test_b would never run"),
        ("def test_b(): assert False\ndef test_b(): pass", "test_b would never run"),
        ("if True:\n    def test_b(): assert False", "test_b would never run"),
        ("class TestB:\n    def test_b(self, n): assert False", "test_b would never run"),
        (">>> half(3)\n1.5", "not valid"),
        ("def odd():\n    '>>> half(3'", "A doctest"),
    ],
)
def test_a_test_that_would_not_run_is_refused(more, said):
    with pytest.raises(InputError, match=said):
        cases_of(f"assert half(4) == 2\n{more}")
