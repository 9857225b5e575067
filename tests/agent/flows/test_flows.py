import asyncio
import subprocess

import pytest

from deepthink.agent.acting.grant import Grant
from deepthink.agent.flows.file import read_flow
from deepthink.agent.flows.job import FlowJob
from deepthink.engine.errors import InputError
from tests.support.agents import calls
from tests.support.model import in_turn


def git(folder, *words):
    return subprocess.check_output(["git", *words], cwd=folder, text=True).strip()


@pytest.fixture
def folder(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(tmp_path, "init", "-q", "-b", "main", "project")
    for setting in (
        ("user.name", "Test"),
        ("user.email", "test@example.org"),
        ("remote.origin.url", "../remote.git"),
    ):
        git(tmp_path / "project", "config", *setting)
    return tmp_path / "project"


@pytest.fixture
def begin(engine, folder):
    async def begin(*stages, **grant):
        (file := folder / "flow.toml").write_text("".join(f"[[stages]]\n{each}\n" for each in stages))
        return await FlowJob.begun(engine, read_flow(file), Grant(folders=(str(folder),), **grant))

    return begin


async def resumed(engine, result, answer=None, **changes):
    if answer:
        await engine.approvals.answer(result.approval.id, answer)
    return await (await FlowJob.resuming(engine, result.run, changes)).go()


def statuses(result):
    return [stage.status for stage in result.stages]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[[stages]\n", "not valid TOML"),
        ("name = 'x'", "no stages"),
        ("format = 2", "too new"),
        (
            "[[stages]]\ngate = 'true'\n[[stages]]\nrun = 'x'",
            "stage 2: “run” is none of name, prompt, command",
        ),
        ("[[stages]]\nprompt = 'x'", "needs a gate or an approval"),
        ("[[stages]]\nprompt = 'x'\ncommand = 'y'\ngate = 'z'", "both"),
        ("[[stages]]\nname = 'x'", "does nothing"),
        ("[[stages]]\npush = '--force'", "stage 1: push"),
        ("[[stages]]\ngate = 'x'\nseconds = 0", "seconds"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, text, problem):
    (file := tmp_path / "flow.toml").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_flow(file)


def test_the_command_checks_and_runs_a_file_with_no_model(deepthink, folder):
    (file := folder / "release.toml").write_text(
        "\ufeff[[stages]]\r\ncommand = 'touch made'\r\ngate = 'ls made'"
    )
    assert deepthink("flow", file, "--check")[1]["name"] == "release" and not (folder / "made").exists()
    code, result = deepthink("flow", file, "--workspace", folder)
    assert (code, result["success"], result["stages"][0]["output"], result["usage"]["calls"]) == (
        0,
        True,
        "made",
        0,
    )
    assert deepthink("flow", folder / "none.toml")[0] == 2


async def test_a_failed_gate_stops_the_flow_and_resuming_repeats_nothing_that_succeeded(
    engine, begin, folder
):
    job = await begin(
        "command = 'echo one >> log'",
        "command = 'echo two >> log; : > flow.toml'\ngate = 'cat ready'\ncommit = 'Two'",
        "command = 'echo three >> log'",
    )
    failed = await job.go()
    assert (failed.exit_code, statuses(failed)) == (1, ["passed", "failed", "pending"])
    assert "No such file" in failed.stages[1].output and git(folder, "rev-list", "--all") == ""

    (folder / "ready").touch()
    assert (await resumed(engine, failed)).success
    assert (folder / "log").read_text().split() == ["one", "two", "three"]
    assert (git(folder, "log", "--format=%s"), git(folder, "show", "HEAD:log")) == ("Two", "one\ntwo")


async def test_the_agents_word_does_not_pass_a_gate_and_it_is_shown_the_failure(begin, scripted, folder):
    writing = calls("write_file", path="answer", content="42")
    scripted.script["chat"] = in_turn("It is done.", writing, "Now it is.")
    result = await (await begin("prompt = 'Write the answer'\ngate = 'grep 42 answer'")).go()
    assert (result.success, result.stages[0].repairs, (folder / "answer").read_text()) == (True, 1, "42")
    assert "answer: No such file" in scripted.calls[1]["messages"][-1]["content"]


async def test_each_stage_has_its_own_limit_of_steps(begin, scripted):
    scripted.script["chat"] = in_turn(
        *(each for name in "ab" for each in (calls("write_file", path=name, content=""), "Done."))
    )
    stages = (f"prompt = 'Write {name}'\ngate = 'ls {name}'\nrepairs = 0" for name in "ab")
    assert (await (await begin(*stages, steps=1)).go()).success


async def test_a_denied_approval_fails_the_stage_and_is_asked_anew(engine, begin, folder):
    waiting = await (await begin("approval = 'Ship it'", "command = 'touch shipped'")).go()
    assert (waiting.exit_code, waiting.approval.action) == (3, "Ship it")
    denied = await resumed(engine, waiting, "deny")
    assert statuses(denied) == ["failed", "pending"] and not (folder / "shipped").exists()
    assert (await resumed(engine, await resumed(engine, denied), "once")).success


async def test_a_push_needs_approval_of_that_very_commit(engine, begin, folder):
    remote = folder.parent / "remote.git"
    waiting = await (await begin("commit = true\npush = true", "commit = true")).go()
    assert waiting.approval.values["commit"] == git(folder, "rev-parse", "HEAD")

    git(folder, "commit", "-q", "--allow-empty", "-m", "Later")
    again = await resumed(engine, waiting, "once")
    assert again.status == "needs_approval" and git(remote, "rev-list", "--all") == ""

    result = await resumed(engine, again, "once")
    assert result.success and git(remote, "rev-parse", "main") == git(folder, "rev-parse", "HEAD")
    assert result.stages[1].text == "There was nothing to commit."


async def test_a_command_that_was_cut_short_is_repeated_only_by_the_users_own_leave(engine, begin, folder):
    job = await begin("command = 'echo begun >> log; test -e quick || sleep 100'")
    going = asyncio.ensure_future(job.go())
    while not ((folder / "log").exists() or going.done()):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    job.stop()
    stopped = await going
    assert stopped.status == "stopped"

    (folder / "quick").touch()
    waiting = await resumed(engine, stopped, approve="all")
    for _ in range(2):
        denied = await resumed(engine, waiting, "deny")
        assert statuses(denied) == ["failed"]
        waiting = await resumed(engine, denied, approve="all")
        assert (waiting.exit_code, (folder / "log").read_text()) == (3, "begun\n")
    assert waiting.approval.kind == "repeat" and (await resumed(engine, waiting, "once")).success


async def test_commands_are_confined_and_timed(begin, tmp_path):
    result = await (await begin("command = 'touch ../escaped; sleep 100'\nseconds = 0.5")).go()
    assert "still running after 0.5 seconds" in result.error and not (tmp_path / "escaped").exists()
