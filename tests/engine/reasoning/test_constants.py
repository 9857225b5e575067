import pytest

from deepthink.engine.reasoning.constants import variations

PRIME = """def prime(n):
    for d in range(2, n):
        if n % d == 0: return False
    return True
print(prime(1001))"""


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("print([2, 3, 5, 7])", [2, 3, 5, 7]),
        ("print(2, 3)", "2 3"),
        ('print("The cost is $18.50")', 18.5),
        ('print("3/4")', 0.75),
        ("print(-4)  # 2 - 6", -4),
        ("answer = False\nprint(answer)  # if it were", False),
        ("print('Paris')", "Paris"),
    ],
)
def test_a_program_that_holds_nothing_but_its_answer_has_no_variation(source, value):
    assert variations(source, "python", value) == []


@pytest.mark.parametrize(
    ("source", "value"),
    [("print(6 * 7)", 42), (PRIME, False), ("print(3 / 4)", 0.75), ("print(3 > 2)", True)],
)
def test_a_program_that_works_its_answer_out_is_not_suspected(source, value):
    assert variations(source, "python", value) is None


def test_the_other_literals_are_moved_both_ways():
    assert variations("print(min(48, 12))", "python", 12) == [
        f"print(min({other}, 12))" for other in (49, 339, 0)
    ]
