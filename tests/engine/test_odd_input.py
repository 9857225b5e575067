"""Input of the kinds that tests/benchmarks/fuzz.py has shown to be hard."""

import struct

import pytest

from deepthink.engine.errors import DocumentError
from deepthink.engine.evidence.words import names
from deepthink.engine.models.structured import json_values
from deepthink.engine.modes.modes import solved
from deepthink.engine.reasoning.constants import variations
from deepthink.engine.reasoning.tournaments.verdicts import verdict_in
from tests.support import documents


def test_json_that_is_nested_too_deeply_to_store_is_passed_over():
    assert list(json_values('{"a": ' * 300 + "1" + "}" * 300 + ' {"b": 2}')) == [{"b": 2}]
    assert list(json_values('{"files": ' + '[{" ' * 5000)) == []


def test_a_verdict_is_found_after_endless_marks():
    assert verdict_in("**\n" * 6000 + "**Winner:** B").winner == "second"


def test_an_endless_word_hides_no_identifier():
    assert "os.path" in names("is" * 50_000 + " os.path", "en")


def test_a_huge_literal_is_left_as_it_is():
    huge = "9" * 5000
    assert variations(f"print(12, 5, {huge})", "python", 12)[0] == f"print(12, 6, {huge})"


def test_an_archive_whose_parts_lie_before_its_start_is_damaged():
    whole = documents.docx(documents.word_paragraph("Words"))
    (directory,) = struct.unpack("<I", whole[-6:-2])
    with pytest.raises(DocumentError, match="damaged"):
        documents.read(whole[:-6] + struct.pack("<I", directory + len(whole)) + whole[-2:])


def test_a_cost_that_can_divide_by_zero_has_no_order_of_growth():
    recurrence = "T(n) = T(n - 1) + (y < oo) % (1 > x)"
    assert solved("algorithmic", {"recurrence": recurrence, "base": {"0": 1}}).result["growth"] is None
