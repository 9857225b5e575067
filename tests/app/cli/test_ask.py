import json

import pytest

from deepthink.app.cli import commands
from tests.support.loop import until, wait
from tests.support.model import in_turn, last_words, refusal

PLAIN = ["--depth", 0, "--no-code"]


def test_a_typed_answer_and_its_failures_have_their_exit_codes(deepthink, scripted, model_flags, tmp_path):
    scripted.script["chat"] = in_turn(r"\boxed{1,234}", {"eggs": 6}, "Lots.", "Lots.")
    code, result = deepthink("ask", "How many?", "--type", "integer", *PLAIN, *model_flags)
    assert (code, result["answer"], result["verified"], result["status"]) == (0, 1234, False, "done")
    assert result["usage"]["calls"] == 1 and "error" not in result
    (schema := tmp_path / "bird.json").write_text(
        json.dumps({"type": "object", "required": ["eggs"]}), "utf-16"
    )
    assert deepthink("ask", "-", "--schema", schema, *PLAIN, *model_flags, stdin="A wren")[1]["answer"] == {
        "eggs": 6
    }
    code, result = deepthink("ask", "Is it?", "--type", "boolean", *PLAIN, *model_flags)
    assert (code, result["answer"], result["status"]) == (1, None, "failed") and "true or false" in result[
        "error"
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        [" "],
        ["Hi", "--checks", 4],
        ["Hi", "--schema", "."],
        ["Hi", "--image", "."],
        ["Hi", "--file", "."],
        ["Hi", "--mix", "a", "--strategy", "plan"],
    ],
)
def test_bad_input_exits_2_and_calls_nothing(deepthink, scripted, model_flags, wrong):
    code, result = deepthink("ask", *wrong, *model_flags)
    assert (code, list(result), scripted.calls) == (2, ["error", "cause"], [])


def test_plain_output_is_the_answer_alone_with_no_escapes(
    lent_workers, offline_home, scripted, model_flags, capsys, monkeypatch
):
    monkeypatch.setattr("asyncio.run", wait)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    scripted.script["chat"] = in_turn("It is about light.", "<think>Hm.</think>It \x1b[2Jscatters.")
    assert commands.run(["ask", "Why is the sky blue?", "--no-code", *model_flags]) == 0
    assert capsys.readouterr() == ("It [2Jscatters.\n", "Analysis: It is about light.\n")


def test_a_killed_run_resumes_with_its_own_model_replays_with_none_and_is_deleted(
    deepthink, started, scripted, model_flags
):
    scripted.script["chat"] = lambda call: scripted.hang(call) if len(scripted.calls) == 3 else "Answer: 7"
    process = started(
        "ask", "Days?", "--type", "integer", "--depth", 2, "--no-code", "--model", "one", *model_flags
    )
    wait(until(lambda: len(scripted.calls) == 3, 150))
    process.kill()
    process.wait()
    ((run, status),) = [(each["run"], each["status"]) for each in deepthink("runs", "list")[1]["runs"]]
    assert status == "interrupted" and deepthink("runs", "replay", run)[0] == 1
    code, refused = deepthink("runs", "resume", run, "--model", "two")
    assert code == 2 and "--change-model" in refused["error"]
    assert deepthink("runs", "resume", run, "--steps", 3)[0] == 2
    code, resumed = deepthink("runs", "resume", run)
    assert (code, resumed["answer"], resumed["usage"]["calls"], resumed["usage"]["input_tokens"]) == (
        0,
        7,
        3,
        30,
    )
    assert deepthink("runs", "replay", run) == (0, resumed)
    assert [call["model"] for call in scripted.calls] == ["one"] * 4
    assert deepthink("runs", "resume", run)[0] == 2
    assert deepthink("runs", "delete", run)[0] == 0 and deepthink("runs", "list")[1]["runs"] == []


def test_a_run_goes_on_with_another_model_when_told(deepthink, scripted, model_flags):
    code, cut = deepthink("ask", "Hi", "--max-calls", 0, "--model", "one", *model_flags)
    assert (code, cut["status"]) == (1, "stopped")
    code, _ = deepthink(
        "runs", "resume", cut["run"], "--max-calls", 1, "--change-model", "--model", "two", *model_flags
    )
    assert (code, [call["model"] for call in scripted.calls]) == (0, ["two"])


def test_memories_are_set_seen_found_and_deleted(deepthink):
    assert deepthink("memory", "set", "pet", "A dog called Biscuit")[0] == 0
    assert deepthink("memory", "get", "pet")[1]["text"] == "A dog called Biscuit"
    assert [len(deepthink("memory", "search", word)[1]["memories"]) for word in ("dogs", "tax")] == [1, 0]
    assert [deepthink("memory", "delete", *key)[0] for key in ([], ["cat"], ["pet"])] == [2, 2, 0]
    assert deepthink("memory", "list")[1] == {"memories": []}


def test_a_file_goes_with_the_question_and_is_there_when_the_run_is_resumed(
    deepthink, scripted, model_flags, tmp_path
):
    (notes := tmp_path / "notes.txt").write_text("The wren lays six eggs.")
    scripted.script["chat"] = in_turn(refusal(400, "No."), "Six.")
    code, result = deepthink("ask", "How many?", "--file", notes, *PLAIN, *model_flags)
    assert code == 1
    notes.unlink()
    assert deepthink("runs", "resume", result["run"])[1]["answer"] == "Six."
    assert "The wren lays six eggs." in last_words(scripted.calls[-1])
