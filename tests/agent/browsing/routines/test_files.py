"""A routine's file and its parameters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.browsing.routines.parameters import filled, filled_move, slotted, values_behind
from deepthink.agent.browsing.routines.routine import Routine, read_routine, write_routine
from deepthink.engine.errors import InputError
from deepthink.engine.files import checked_name

ROUTINE = Routine(
    name="tea",
    goal="Bestelle {{item}} für Jörg",
    parameters={"item": "Grüntee"},
    steps=[
        {"action": "open", "url": "https://shop.test/{{item}}?q={{item}}"},
        {"action": "type", "text": "{{item}}", "ref": {"role": "textbox", "name": "Größe"}},
        {"action": "done", "places": [{"before": "Preis:"}]},
    ],
)


@pytest.fixture
def path(tmp_path):
    write_routine(tmp_path / "tea.toml", ROUTINE)
    return tmp_path / "tea.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_back_however_an_editor_saves_it(path, encoding):
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert read_routine(path) == ROUTINE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer Deepthink"),
        ("format = 1", "format = ", "cannot be read as TOML"),
        ('"type"', '"tpye"', "in step 2, action"),
        ("text =", "txet =", "in step 2, “type” needs text"),
        ("goal =", "gaol =", "goal: field required"),
        ('text = "{{item}}"', 'text = "{{itme}}"', "itme"),
    ],
)
def test_a_damaged_file_says_what_is_wrong(path, old, new, message):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_routine(path)


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "nul", "a" * 61])
def test_a_name_cannot_leave_the_folder(name):
    with pytest.raises(InputError, match="cannot name a routine"):
        checked_name(name, "a routine", 60)


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Buy 2 of 12 at $2 or 2.5", "2", "Buy a/b & c of 12 at $2 or 2.5"),
        ("Tea, not teapots", "tea", "a/b & c, not teapots"),
        ("Use <secret:pin> as pin", "pin", "Use <secret:pin> as a/b & c"),
        ("https://tea.test/tea?tea=tea", "tea", "https://tea.test/a%2Fb%20%26%20c?tea=a%2Fb+%26+c"),
        ("https://x.test/?q=Gr%C3%BCn+tee&p=1", "Grün tee", "https://x.test/?q=a%2Fb+%26+c&p=1"),
        ("See https://x.test/green-tea.html now", "Green tea", "See https://x.test/a-b-c.html now"),
    ],
)
def test_a_value_is_replaced_whole_and_encoded_for_its_place(text, value, expected):
    assert filled(slotted(text, {"it": value}), {"it": "a/b & c"}) == expected


@given(st.text(max_size=20))
def test_a_runs_values_can_be_told_from_its_plan(value):
    values = {"item": value}
    plan = [filled_move(step.move, values) for step in ROUTINE.steps]
    assert values_behind(ROUTINE, filled(ROUTINE.goal, values), plan) == values
