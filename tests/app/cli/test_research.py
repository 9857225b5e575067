import json

import pytest

from tests.support.inquiries import BRIDGE, OPENED, written


@pytest.fixture
def flags(tmp_path, model_flags):
    return ["--file", written(tmp_path / "own", a_md=BRIDGE), "--no-search", "--max-calls", 0, *model_flags]


def test_a_report_is_printed_written_listed_and_replayed(deepthink, flags, tmp_path):
    code, printed = deepthink(
        "research", OPENED, *flags, "--out", tmp_path / "report.json", "--style", "IEEE"
    )
    (evidence,), (source,) = printed["claims"][0]["evidence"], printed["sources"]
    assert (code, evidence["source"], source["title"]) == (0, source["id"], "The Varn bridge")
    assert evidence["quote"] in BRIDGE and printed["file"] == str(tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))["style"] == "ieee"
    assert [entry["run"] for entry in deepthink("journal", "list")[1]["entries"]] == [printed["run"]]
    assert deepthink("runs", "replay", printed["run"])[1]["claims"] == printed["claims"]
    again = ["research", OPENED, *flags, "--out", tmp_path / "report.json"]
    assert [deepthink(*again, *more)[0] for more in ([], ["--overwrite"])] == [2, 0]
    assert json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))["style"] == "apa"


def test_no_evidence_exits_with_1(deepthink, flags):
    code, printed = deepthink("research", "Why do cats purr?", *flags)
    assert (code, printed["claims"], printed["report"]) == (1, [], "") and "No evidence" in printed["error"]


@pytest.mark.parametrize("wrong", [("--format", "doc"), ("--style", "mine"), ("--figure", "price")])
def test_bad_usage_exits_with_2(deepthink, flags, wrong):
    assert deepthink("research", OPENED, *flags, *wrong)[0] == 2
