"""The check itself must be able to fail."""

import pytest

from tests.contract.snapshot import Snapshot

FACTS = {"fly": {"--to": {"text", "required"}, "--pace": {"fast", "slow"}}, "land": {}, "taxi": {}}


@pytest.fixture
def snapshot(tmp_path):
    (snapshot := Snapshot(tmp_path / "facts.txt")).check(FACTS, records=True)
    snapshot.check(FACTS)
    return snapshot


def flying(**flags):
    return FACTS | {"fly": FACTS["fly"] | flags}


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"fly": FACTS["fly"], "land": {}}, "taxi is gone"),
        (FACTS | {"fly": {"--to": {"text"}}}, "--pace is gone"),
        (flying(**{"--pace": {"fast"}}), "--pace is no longer slow"),
        (flying(**{"--pace": {"fast", "slow", "required"}}), "--pace is now required"),
        (flying(**{"--seat": {"text", "required"}}), "--seat is now required"),
    ],
)
def test_a_break_fails_and_cannot_be_recorded(snapshot, facts, said):
    for records in (False, True):
        with pytest.raises(pytest.fail.Exception, match=f"(?s)breaks.*{said}"):
            snapshot.check(facts, records=records)
    snapshot.check(FACTS)


@pytest.mark.parametrize(
    "facts",
    [
        FACTS | {"hover": {"--over": {"text", "required"}}},
        flying(**{"--pace": {"fast", "slow", "steady"}}),
        flying(**{"--to": {"text"}}),
        flying(**{"crew": {"object[]"}, "crew[].name": {"text", "required"}}),
    ],
)
def test_an_addition_fails_until_it_is_recorded(snapshot, facts):
    with pytest.raises(pytest.fail.Exception, match="--record"):
        snapshot.check(facts)
    snapshot.check(facts, records=True)
    snapshot.check(facts)
