import math
from collections import defaultdict
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from deepthink.engine.errors import InputError
from deepthink.engine.modes.modes import Modes, solved
from deepthink.engine.modes.solving.data import shipped
from deepthink.engine.modes.solving.growth import cost, growth_of
from deepthink.engine.modes.solving.machines import MOVES, Machine
from deepthink.engine.modes.solving.recurrences import Recurrence
from tests.support.loop import wait


@pytest.fixture(scope="module")
def modes(real_sandbox):
    modes = Modes(real_sandbox)
    yield modes
    wait(modes.close())


def machine(table):
    """In the usual short form, such as `1RB1LB 1LA1RH`."""
    rules = [
        {"state": state, "read": read, "write": row[at], "move": row[at + 1], "next": row[at + 2]}
        for state, row in zip("ABCD", table.split(), strict=False)
        for read, at in (("0", 0), ("1", 3))
    ]
    return solved("computability", {"machine": {"rules": rules, "blank": "0", "max_steps": 500}}).result[
        "runs"
    ][0]


@pytest.mark.parametrize(
    ("table", "steps", "ones"), [("1RB1LB 1LA1RH", 6, 4), ("1RB1LB 1LA0LC 1RH1LD 1RD0RA", 107, 13)]
)
def test_the_busy_beavers(table, steps, ones):
    run = machine(table)
    assert (run["halts"], run["steps"], run["tape"].count("1")) == (True, steps, ones)


def test_not_halting_is_only_claimed_with_a_proof():
    runs = [machine(table) for table in ("0RB0RB 0LA0LA", "1RA1RA", "1RB1LA 1LA1RB")]
    assert [(run["outcome"], run["halts"]) for run in runs] == [
        ("loops", False),
        ("runs away", False),
        ("unknown", None),
    ]


@settings(max_examples=300)
@given(
    st.fixed_dictionaries(
        {
            (state, read): st.tuples(*map(st.sampled_from, ("01", "LRS", "AABBH")))
            for state in "AB"
            for read in "01"
        }
    ),
    st.text("01", max_size=4),
)
def test_a_run_agrees_with_a_plain_simulation(rules, tape):
    cells, head, state, steps = defaultdict(lambda: "0", enumerate(tape)), 0, "A", 0
    while state != "H" and steps < 200:
        cells[head], move, state = rules[state, cells[head]]
        head, steps = head + MOVES[move], steps + 1
    run = Machine(rules, "A", (), "0").run(tape, 200)
    assert (run.ending == "halted") == (state == "H")
    assert state != "H" or (run.steps, set(run.cells)) == (steps, {at for at in cells if cells[at] == "1"})


def reduced(*links, **known):
    reductions = [dict(zip(("source", "target", "kind"), each, strict=False)) for each in links]
    return solved("computability", {"reductions": reductions, "known": known})


def test_hardness_passes_forward_and_ease_back():
    found = reduced(
        ("The halting problem", "a"),
        ("a", "b", "turing"),
        ("3-SAT", "c", "polynomial"),
        ("d", "2SAT", "polynomial"),
        c=["NP"],
    ).result
    assert [found["status"][each] for each in "abcd"] == ["undecidable", "undecidable", "NP-complete", "P"]
    assert found["chains"]["b"] == ["The halting problem", "a", "b"]
    assert reduced(("E_TM", "a", "turing")).result["status"]["a"] == "undecidable"
    assert reduced(("SAT", "a")).result["status"]["a"] is None


def test_faulty_reductions_are_flagged():
    assert "other direction" in reduced(("mine", "halting")).warnings[0]
    assert reduced(("halting", "mine"), mine=["decidable"]).result["contradictions"] == ["halting", "mine"]
    assert "P = NP" in reduced(("SAT", "2SAT", "polynomial")).warnings[0]


@pytest.mark.parametrize(
    ("right", "growth"),
    [
        ("T(n/2) + O(1)", "log n"),
        ("2T(n/2) + 1", "n"),
        ("T(floor(n/2)) + T(ceil(n/2)) + c*n", "n log n"),
        ("2T(n/2) + n log n", "n log^2 n"),
        ("2T(n/2) + n/log(n)", "n log log n"),
        ("3T(n/4) + n log n", "n log n"),
        ("7T(n/2) + Θ(n^2)", "n^2.807"),
        ("8T(n/2) + n^3", "n^3 log n"),
        ("T(n/5) + T(7n/10 + 6) + n", "n"),
        ("T(n/3) + T(2n/3) + n", "n log n"),
        ("T(n-1) + n", "n^2"),
        ("T(n-1) + 1/n", "log n"),
        ("T(n-1) + log n", "n log n"),
        ("T(n-1) + T(n-2)", "1.618^n"),
        ("2T(n-1) + 2^n", "2^n n"),
        ("T(sqrt(n)) + 1", "log log n"),
        ("2T(sqrt(n)) + log n", "log n log log n"),
        ("n*T(n-1)", None),
        ("T(n-1)^2", None),
        ("2T(n/2) - n", None),
    ],
)
def test_recurrences_have_their_textbook_growth(right, growth):
    assert solved("algorithmic", {"recurrence": f"T(n) = {right}"}).result["growth"] == (
        growth and f"Θ({growth})"
    )


@settings(max_examples=25)
@given(st.integers(1, 9), st.integers(2, 4), st.integers(0, 3), st.booleans())
def test_growth_agrees_with_unrolling(count, step, power, divides):
    @cache
    def value(n):
        return 1 if n <= 1 else count * value(n // step if divides else n - step) + n**power

    growth, _ = Recurrence(f"T(n) = {count}*T(n{'/' if divides else '-'}{step}) + n^{power}", "r").growth()
    sizes = (step**100, step**200) if divides else (100 * step, 200 * step)
    excess = [
        math.log(value(n))
        - (n * math.log(growth.base) + growth.power * math.log(n) + growth.logs * math.log(math.log(n)))
        for n in sizes
    ]
    assert excess[0] == approx(excess[1], abs=0.05)


def test_exact_values_and_closed_forms():
    third = solved(
        "algorithmic", {"recurrence": "T(n) = T(n-1) + T(n-2) + T(n-3)", "base": {0: 0, 1: 1, 2: 1}}
    ).result
    assert (third["growth"], third["values"]["10"], third["closed_form"]) == ("Θ(1.839^n)", 149, None)
    hanoi = solved("algorithmic", {"recurrence": "H(n) = 2H(n-1) + 1", "base": {"0": 0}}).result
    assert (hanoi["closed_form"], hanoi["values"]["10"]) == ("2^n - 1", 1023)
    assert (
        solved("algorithmic", {"recurrence": "F(n) = F(n-1) + F(n-2)", "base": {0: 0, 1: 1}}).result[
            "values"
        ]["12"]
        == 144
    )


@pytest.mark.parametrize(
    ("claimed", "verdict"),
    [
        ("O(nlogn)", "tight"),
        ("O(n lg n + n)", "tight"),
        ("O(n²)", "loose"),
        ("O(n log^2 n)", "loose"),
        ("O(n log^2(n))", "loose"),
        ("Θ(n^2)", "wrong"),
        ("O(n log log n)", "wrong"),
        ("O(V + E)", None),
    ],
)
def test_a_claimed_cost_is_checked(claimed, verdict):
    solution = solved("algorithmic", {"name": "Mergesort", "claimed": claimed})
    assert (solution.result["claim"], bool(solution.warnings)) == (verdict, verdict in ("wrong", None))


def test_every_algorithm_of_the_catalog_is_found_by_each_name_and_has_readable_costs():
    entries = [each for family in shipped("algorithms").values() for each in family]
    assert len(entries) >= 100
    for entry in entries:
        for name in (entry["name"], *entry.get("also", [])):
            assert [each["name"] for each in solved("algorithmic", {"name": name}).result["catalog"]] == [
                entry["name"]
            ]
        worst = growth_of(cost(entry["time"], "time"))
        if "usual" in entry and entry["name"] not in ("union-find", "Rabin-Karp"):
            assert growth_of(cost(entry["usual"], "usual")) < worst


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("Karatsuba", "3T(n/2) + n"),
        ("Strassen", "7T(n/2) + n^2"),
        ("Hanoi", "2T(n-1) + 1"),
        ("quicksort", "2T(n/2) + n"),
    ],
)
def test_the_catalog_agrees_with_the_recurrences(name, right):
    assert solved("algorithmic", {"name": name, "recurrence": f"T(n) = {right}"}).warnings == []
    assert (
        "catalog gives"
        in solved("algorithmic", {"name": name, "recurrence": "T(n) = T(n/2) + 1"}).warnings[0]
    )


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "def last(items):\n    print('noise', end='')\n    return items[0][0] and items[-1]"),
        ("javascript", "function last(items) { console.log('noise'); return items[0][0] && items.at(-1) }"),
    ],
)
async def test_cases_run_in_the_sandbox(modes, language, source):
    pairs = [([[1], 'é"\n'], 'é"\n'), ([], None), ([[1], 1], True), ([[1], 0.1 + 0.2], 0.3)]
    cases = [{"arguments": [items], "expected": expected} for items, expected in pairs]
    program = {"source": source, "language": language, "function": "last", "cases": cases}
    part = {"mode": "algorithmic", "input": {"program": program, "stated": {"passed": 4}}}
    solution = await modes.solve(
        "hybrid", {"parts": [part, {"mode": "algorithmic", "name": "cost", "input": {"name": "BFS"}}]}
    )
    found = solution.result["parts"]["algorithmic"]["cases"]
    assert [each["passed"] for each in found] == [True, False, False, True]
    assert "Error" in found[1]["error"] and "waiting" not in solution.result
    assert solution.warnings[0] == "algorithmic: The stated passed is 4, but it works out to 2."


async def test_a_program_that_does_not_start_passes_nothing(modes):
    program = {"source": "def f(:", "function": "f", "cases": [{"arguments": [], "expected": None}] * 3}
    found = (await modes.solve("algorithmic", {"program": program})).result
    assert (found["passed"], found["failed"], found["untried"]) == (0, 1, 2)
    assert "SyntaxError" in found["cases"][0]["error"]


def recursion(arguments, domain, *cases, **more):
    cases = [{"when": when, "calls": [call.split(",") for call in calls]} for when, *calls in cases]
    return solved(
        "recursive", {"function": {"arguments": list(arguments), "domain": domain, "cases": cases, **more}}
    ).result


def test_termination_is_proved_with_a_measure_that_is_found():
    assert recursion("ab", "a >= 0 & b >= 0", ["b = 0"], ["true", "b, a % b"])["measure"] == ["b"]
    halves = ["true", "l, (l + h) // 2", "(l + h) // 2 + 1, h"]
    assert recursion("lh", "l <= h", ["l = h"], halves)["measure"] == ["h - l"]
    assert recursion("i", "true", ["i >= 100"], ["true", "i + 1"])["terminates"]
    assert recursion("mn", "m >= 0 & n >= 0", ["m = 0"], ["n = 0", "m - 1, m^2"], ["true", "m, n - 1"])[
        "measure"
    ] == ["m", "n"]


def test_faulty_recursions_get_a_counterexample_and_collatz_no_verdict():
    skips = recursion("n", "n >= 0", ["n = 0"], ["true", "n - 2"])
    assert (skips["terminates"], skips["counterexample"]) == (None, {"n": 1})
    assert recursion("lh", "l <= h", ["l = h"], ["true", "(l + h) // 2, h"])["terminates"] is False
    assert recursion("n", "n >= 0", ["n = 0"], ["n > 1", "n - 1"])["complete"] is False
    assert (
        recursion("n", "n >= 1", ["n = 1"], ["n % 2 = 0", "n / 2"], ["true", "3n + 1"])["terminates"] is None
    )


@settings(max_examples=20)
@given(
    st.sampled_from(["n <= 1", "n == 0", "n >= 9"]),
    st.sampled_from(["n - 1", "n - 2", "n // 2", "n + 1", "(n + 1) // 2"]),
)
def test_a_verdict_on_termination_agrees_with_running(base, step):
    def ends(n):
        return any(eval(base, {"n": n}) or (n := eval(step, {"n": n})) is None for _ in range(100))

    assert recursion("n", "n >= 0", [base], ["true", step])["terminates"] in (None, all(map(ends, range(30))))


def test_a_decomposition_counts_repeated_work_and_finds_circles():
    problems = [{"name": str(n), "parts": [str(n - 1), str(n - 2)], "size": n} for n in range(10, 1, -1)]
    found = solved(
        "recursive", {"problems": [*problems, {"name": "1", "solution": "1"}, {"name": "0"}]}
    ).result
    assert (found["solves"], found["depth"], found["unsolved"]) == (177, 9, ["0"])
    assert not solved("recursive", {"problems": [{"name": "a", "parts": ["a"]}]}).result["terminates"]


@pytest.mark.parametrize("recurrence", ["2T(n/2)", "T(n) = T(n) + 1", "T(n) = T(n - k)", "T(n) = T(n/2, 1)"])
def test_a_bad_recurrence_names_its_field(recurrence):
    with pytest.raises(InputError, match=r"\(recurrence:"):
        solved("algorithmic", {"recurrence": recurrence})


@pytest.mark.parametrize(
    ("claimed", "verdict"),
    [
        ("O(n^2.81)", "tight"),
        ("O(n^2.807)", "tight"),
        ("O(n^2.802)", "wrong"),
        ("Ω(n^2)", "loose"),
        ("Omega(n^3)", "wrong"),
        ("O (n^3)", "loose"),
    ],
)
def test_a_bound_is_judged_by_its_side_and_its_digits(claimed, verdict):
    strassen = {"recurrence": "T(n) = 7*T(n/2) + n^2", "claimed": claimed}
    assert solved("algorithmic", strassen).result["claim"] == verdict
