import json
import re

import pytest

from tests.support.model import last_words

TASK = "Name a large number."


@pytest.fixture(autouse=True)
def larger_wins(scripted):
    def answer(request):
        if "response_format" not in request:
            return f"Worth {request.get('seed', 0) % 100}"
        first, second = map(int, re.findall(r"Worth (\d+)", last_words(request)))
        return {"critique_a": "Small.", "critique_b": "Small.", "winner": "A" if first > second else "B"}

    scripted.script["chat"] = answer


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("strategy", ["tournament", "branches", "adaptive", "evolve", "debate"])
def test_a_plan_makes_no_run_and_no_call(deepthink, model_flags, scripted, strategy):
    code, plan = deepthink("ask", TASK, "--strategy", strategy, "--plan", *model_flags)
    assert (code, list(plan), plan["cost"]) == (0, ["calls", "rounds", "cost"], 0)
    assert plan["calls"] > plan["rounds"] > 0 and not scripted.calls
    assert deepthink("runs", "list")[1] == {"runs": []}


def test_a_task_from_a_file_and_the_run_as_files(deepthink, model_flags, scripted, tmp_path):
    (task := tmp_path / "task.txt").write_text(TASK, encoding="utf-16")
    out = tmp_path / "out"
    code, result = deepthink(
        "ask", "--task-file", task, "--profile", "quick", "--seed", 0, "--out", out, *model_flags
    )
    assert (code, result["out"], last_words(scripted.calls[0])) == (0, str(out), TASK)
    candidates = lines_of(out / "candidates.jsonl")
    (chosen,) = (each for each in candidates if each["fate"] == "chosen")
    assert (out / chosen["file"]).read_text() == (out / "answer.md").read_text() == f"{result['answer']}\n"
    assert (len(candidates), len(lines_of(out / "comparisons.jsonl"))) == (7, 8)
    assert len(json.loads((out / "scores.json").read_text())["generations"]) == 2
    assert json.loads((out / "usage.json").read_text())["models"]["scripted"]["calls"] == 15
    again = out / result["run"]
    assert deepthink("runs", "export", result["run"], "--out", out)[1]["out"] == str(again)
    assert (again / "run.json").read_text() == (out / "run.json").read_text()


def test_profiles_are_saved_used_and_deleted(deepthink, model_flags, scripted):
    saving = ("profiles", "save", "mine", "--profile", "quick", "--t", 0, "--role-model", "judge=wise")
    assert deepthink(*saving)[1]["calls"] == 8
    assert (deepthink(*saving)[0], deepthink(*saving, "--overwrite")[0]) == (2, 0)
    listed = deepthink("profiles", "list")[1]["profiles"]
    assert {each["name"]: each["calls"] for each in listed} == {
        "quick": 15,
        "balanced": 60,
        "paper": 285,
        "mine": 8,
    }
    assert deepthink("profiles", "show", "mine")[1]["options"]["tournament"]["t"] == 0
    assert deepthink("ask", "-", "--profile", "mine", *model_flags, stdin=TASK)[0] == 0
    assert [call["model"] for call in scripted.calls] == ["scripted"] * 4 + ["wise"] * 4
    assert [deepthink("profiles", "delete", name)[0] for name in ("mine", "mine", "quick")] == [0, 2, 2]


def test_rank_orders_files_and_resumes_and_replays(deepthink, model_flags, scripted, tmp_path):
    (folder := tmp_path / "answers").mkdir()
    for name, worth in {"a": 2, "b": 9, "c": 4}.items():
        (folder / name).write_text(f"Worth {worth}")
    flags = ("--candidate", "Worth 5", "--all-pairs", "--concurrency", 1, "--max-total-tokens", 30)
    _, cut = deepthink("rank", TASK, folder, *flags, *model_flags)
    assert (cut["status"], len(cut["ranking"]), len(scripted.calls)) == ("stopped", 4, 2)
    (folder / "b").unlink()
    code, result = deepthink("runs", "resume", cut["run"], "--max-total-tokens", 1000)
    order = [str(folder / "b"), "number 4", str(folder / "c"), str(folder / "a")]
    assert (code, result["answer"], [each["origin"] for each in result["ranking"]]) == (0, "Worth 9", order)
    assert deepthink("runs", "replay", cut["run"])[1]["ranking"] == result["ranking"]
    assert len(scripted.calls) == 6


def test_all_pairs_above_100_calls_need_a_cap(deepthink, model_flags, scripted):
    ranking = (
        "rank",
        TASK,
        *(f"--candidate=Worth {each}" for each in range(15)),
        "--all-pairs",
        *model_flags,
    )
    assert deepthink(*ranking, "--plan")[1]["calls"] == 105
    assert "--max-calls 105" in deepthink(*ranking)[1]["error"]
    assert not scripted.calls
    code, cut = deepthink(*ranking, "--max-calls", 9, "--concurrency", 4)
    assert (code, cut["status"], len(scripted.calls)) == (0, "stopped", 9) and "105" in cut["notices"][0]
    _, result = deepthink("runs", "resume", cut["run"], "--max-calls", 105)
    assert (result["answer"], len(scripted.calls)) == ("Worth 14", 105)


@pytest.mark.parametrize(
    ("name", "content", "best"),
    [
        ("all.jsonl", '{"id": 0, "text": "Worth 1"}\n{"id": "mine", "text": "Worth 2"}', "mine"),
        ("all.csv", 'Name;Solution\r\nAda;Worth 1\r\n;"Worth 2"\r\n', "number 2"),
        ("all.json", '["Worth 1", "Worth 2"]', "number 2"),
    ],
)
def test_rank_reads_a_list_of_candidates(deepthink, model_flags, tmp_path, name, content, best):
    (path := tmp_path / name).write_text(content)
    _, result = deepthink("rank", TASK, path, *model_flags)
    assert (result["answer"], result["ranking"][0]["origin"]) == ("Worth 2", best)
    more = ("--candidates", path, "--candidate", "Worth 3", "--plan")
    assert deepthink("rank", TASK, *more, *model_flags)[1]["calls"] == 3


def test_no_other_field_stands_in_for_a_listed_candidate(deepthink, model_flags, tmp_path):
    (path := tmp_path / "all.csv").write_text("text,answer\nWorth 1,1\n,2\n")
    assert deepthink("rank", TASK, path, *model_flags)[1]["error"].startswith("Row 3 ")
    path.write_text("My answers,\nid,text\n1,Worth 1\n2,Worth 2\n")
    assert "does not begin with a column" in deepthink("rank", TASK, path, *model_flags)[1]["error"]


def test_rank_fails_when_the_judge_gives_no_verdict(deepthink, model_flags, scripted):
    scripted.script["chat"] = "Hmm."
    code, result = deepthink("rank", TASK, "--candidate", "1", "--candidate", "2", *model_flags)
    assert (code, result["status"], result["ranking"]) == (1, "failed", [])
    scripted.script["chat"] = "Winner: A"
    assert deepthink("runs", "resume", result["run"])[1]["status"] == "done"


def test_mutate_rewrites_from_critiques_and_failed_tests(deepthink, model_flags, scripted, tmp_path):
    (tests := tmp_path / "tests.py").write_text("assert twice(3) == 6")
    (draft := tmp_path / "draft.py").write_text("def twice(n): return n * n")
    scripted.script["chat"] = "```python\ndef twice(n): return n + n\n```"
    code, result = deepthink(
        "mutate", "Double.", draft, "--tests", tests, "--critique", "It squares.", *model_flags
    )
    (call,) = scripted.calls
    assert all(part in last_words(call) for part in ("n * n", "It squares.", "the left side was 9"))
    assert (code, result["verified"], draft.read_text()) == (0, True, "def twice(n): return n * n")
    assert deepthink("runs", "replay", result["run"])[1]["answer"] == result["answer"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("ask",),
        ("ask", "--task-file", "no such file"),
        ("ask", TASK, "--task-file", __file__),
        ("ask", TASK, "--profile", "quick", "--out", __file__),
        ("ask", TASK, "--profile", "quick", "--role-model", "wise"),
        ("ask", TASK, "--n", 5, "--k", 3, "--plan"),
        ("rank", TASK, "--candidate", "1"),
        ("rank", TASK, "--candidate", "1", "--candidate", " "),
        ("rank", TASK, "--candidate", "1", "--candidate", "2", "--k", 2),
        ("rank", __file__, __file__, __file__),
        ("mutate", TASK),
    ],
)
def test_bad_input_is_refused_before_any_call(deepthink, model_flags, scripted, arguments):
    code, result = deepthink(*arguments, *model_flags)
    assert (code, list(result), scripted.calls) == (2, ["error", "cause"], [])
