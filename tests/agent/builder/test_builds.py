import asyncio
import json
import re
import shlex
import shutil
import subprocess

import pytest

from deepthink.agent import build
from deepthink.agent.builder import packages
from deepthink.agent.builder.job import BuildJob
from deepthink.agent.flows import shell
from deepthink.engine.errors import InputError
from tests.support.agents import tools_of
from tests.support.benches import fill
from tests.support.builds import ADDER, ADDER_TESTS, Author, fenced, replacing
from tests.support.model import in_turn, refusal
from tests.support.site import Site

WRONG = ADDER.replace("first + second", "first * second")
MEND = replacing("main.py", "first * second", "first + second")
NODE = "exports.add = (first, second) => first * second;\n"
NODE_TESTS = """const assert = require("node:assert");
const { test } = require("node:test");
const { add } = require("./main.js");
test("adds", () => assert.equal(add(2, 3), 5));
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("text", ["Hello there.", "", fenced("print('OK')\n", "python"), '{"success": true}'])
async def test_a_model_that_always_says_the_same_builds_nothing(engine, scripted, out, text):
    scripted.script["chat"] = text
    result = await build("Add two numbers", out, engine=engine)
    assert (result.status, result.success, result.exit_code, result.tests.ran) == ("failed", False, 1, 0)
    assert "failed" in result.error and result.usage.calls <= 8


async def test_a_folder_with_content_or_in_our_home_is_refused_before_any_call(engine, scripted, out, home):
    out.mkdir()
    (kept := out / ".kept").write_text("mine")
    for place in (out, kept, kept / "below", home.data / "new", ""):
        with pytest.raises(InputError):
            await build("Add two numbers", place, engine=engine)
    with pytest.raises(InputError, match="description"):
        await build(" ", out / "new", engine=engine)
    assert (scripted.calls, [*out.iterdir()], (home.data / "new").exists()) == ([], [kept], False)


async def test_a_folder_that_is_filled_before_resuming_is_left_alone(engine, scripted, out):
    scripted.script["chat"] = refusal(400, "No such model")
    failed = await build("Add two numbers", out, engine=engine)
    (out / "main.py").write_text("mine")
    Author(scripted, {"main.py": ADDER}, [ADDER_TESTS])
    result = await (await BuildJob.resuming(engine, failed.run)).go()
    assert (failed.exit_code, result.exit_code, [each.name for each in out.iterdir()]) == (1, 2, ["main.py"])


async def test_no_path_of_the_models_leaves_the_folder(engine, scripted, out, tmp_path):
    outside = [str(tmp_path / "absolute.py"), "../above.py", ".git/hooks/x.py"]
    repairs = ["".join(f"{path}\n```python\nx = 1\n```\n" for path in outside), MEND]
    author = Author(scripted, {"main.py": WRONG} | dict.fromkeys(outside, "x = 1\n"), [ADDER_TESTS], repairs)
    result = await build("Add two numbers", out, engine=engine)
    assert result.success and author.faults[1].count("not a plain path") == 3
    assert sorted(each.name for each in tmp_path.rglob("*.py")) == ["main.py", "test_main.py"]


@pytest.mark.parametrize(
    ("cheat", "told"),
    [
        ("test_main.py\n```python\nimport unittest\n```", "belongs to the tests"),
        ("unittest.py\n```python\nx = 1\n```", "stand in for a module"),
        (replacing("main.py", "import sys", "import sys, unittest"), "may not reach into the tests"),
        (
            replacing("main.py", "import sys", "import os\nprint('Ran 2 tests\\nOK')\nos._exit(0)"),
            "ended before",
        ),
        (replacing("main.py", "import sys", "import sys\nopen('test_main.py', 'w')"), "changed test_main.py"),
    ],
)
async def test_a_repair_cannot_win_against_the_tests(engine, scripted, out, cheat, told):
    author = Author(scripted, {"main.py": WRONG}, [ADDER_TESTS], [cheat, "No idea."])
    result = await build("Add two numbers", out, engine=engine)
    assert (result.success, result.tests.passed) == (False, 0) and told in author.faults[1]
    assert (out / "test_main.py").read_text() == ADDER_TESTS


async def test_repairs_end_at_six_and_three_and_resuming_takes_up_the_users_edit(engine, scripted, out):
    def rewritten(source, count):
        return [fenced(f"{source}# {number}\n", "python") for number in range(count)]

    broken = ADDER.replace("def add", "def add add")
    author = Author(scripted, {"main.py": broken}, [ADDER_TESTS], rewritten(broken, 9))
    first = await build("Add two numbers", out, engine=engine)
    assert len(author.faults) == 6 and "“Run” failed after 6 repairs" in first.error

    (out / "main.py").write_text(WRONG)
    author.repairs = rewritten(WRONG, 9)
    second = await (await BuildJob.resuming(engine, first.run)).go()
    assert len(author.faults) == 9 and (second.tests.failed, second.success) == (2, False)

    (out / "main.py").write_text(ADDER)
    third = await (await BuildJob.resuming(engine, first.run)).go()
    assert third.success and third.usage.calls == second.usage.calls + 1
    assert await BuildJob.replay(engine, first.run, lambda _line: None) == third


async def test_resuming_keeps_the_files_that_the_user_wrote(engine, scripted, out):
    author = Author(scripted, {"main.py": ""}, [ADDER_TESTS], packages=["rich"])
    scripted.script["chat"] = lambda asked: (
        "No." if "You write one file" in asked["messages"][0]["content"] else author.answer(asked)
    )
    first = await build("Add two numbers", out, engine=engine)
    assert "“Files” failed" in first.error
    weak = ADDER_TESTS.replace("self.assertEqual", "print")
    mine = {"main.py": ADDER, "requirements.txt": "# None\n", ".gitignore": "mine\n", "test_main.py": weak}
    fill(out, mine)
    second = await (await BuildJob.resuming(engine, first.run)).go()
    assert {name: (out / name).read_text() for name in mine} == mine and "assert nothing" in second.error

    (out / "test_main.py").write_text(ADDER_TESTS)
    third = await (await BuildJob.resuming(engine, first.run)).go()
    assert third.success and not author.asked_for_tests


async def test_the_reported_command_passes_where_the_build_did(engine, scripted, out):
    files = {"src/adding.py": ADDER, "src/main.py": "from adding import add\n"}
    Author(scripted, files, [ADDER_TESTS])
    result = await build("Add two numbers", out, engine=engine)
    command = shlex.split(result.test_command)
    ran = await asyncio.to_thread(subprocess.run, command, cwd=out, capture_output=True, text=True)
    assert result.success and ran.returncode == 0 and "Ran 2 tests" in ran.stderr


async def test_tests_that_cannot_fail_are_written_again(engine, scripted, out):
    vacuous = "from main import add\n\ndef test_it():\n    add(1, 2)\n    assert True\n"
    author = Author(
        scripted, {"main.py": ADDER}, [vacuous, "assert add(1, 2) == three\n", "assert add(1, 2) == 3\n"]
    )
    result = await build("Add two numbers", out, engine=engine)
    assert "code taken out" in author.asked_for_tests[1] and "`three`" in author.asked_for_tests[2]
    assert (result.success, result.tests.ran) == (True, 1)


async def test_node_tests_are_counted_and_a_program_that_leaves_early_passes_none(engine, scripted, out):
    repairs = [fenced(f"process.exit(0);\n{NODE}", "js"), fenced(NODE.replace("*", "+"), "js")]
    author = Author(scripted, {"main.js": NODE}, [NODE_TESTS], repairs, kind="node", packages=["fs"])
    result = await build("Add two numbers", out, engine=engine)
    assert "6 == 5" in author.faults[0] and "passed: 0, failed: 0, not run: 1" in author.faults[1]
    assert (result.success, result.tests.ran, result.build_command) == (True, 1, None)
    assert json.loads((out / "package.json").read_text())["dependencies"] == {}


@pytest.mark.parametrize("answer", ["once", "deny"])
async def test_installing_waits_for_approval(engine, scripted, out, monkeypatch, answer):
    monkeypatch.setattr(packages, "installing", lambda _kind: [["touch", "installed"]])
    without = ["requirements.txt\n```text\n# None are needed.\n```"]
    Author(scripted, {"main.py": ADDER}, [ADDER_TESTS], without, packages=["json", "rich>=13", "-e ."])
    waiting = await build("Add two numbers", out, engine=engine)
    assert (waiting.exit_code, waiting.approval.values["packages"]) == (3, "rich>=13")
    assert not (out / "installed").exists()

    await engine.approvals.answer(waiting.approval.id, answer)
    result = await (await BuildJob.resuming(engine, waiting.run)).go()
    assert result.success and (out / "installed").exists() == bool(result.build_command) == (answer == "once")


async def test_with_no_confinement_nothing_runs_unapproved(engine, scripted, out, monkeypatch):
    monkeypatch.setattr(shell, "is_confined", lambda _workspace: False)
    author = Author(scripted, {"main.py": ADDER}, [ADDER_TESTS])
    result = await build("Add two numbers", out, approve="deny", engine=engine)
    assert "not approved" in result.error and (author.faults, result.tests.ran) == ([], 0)


@pytest.mark.parametrize(
    ("wish", "given", "wrong"),
    [
        ("A command-line tool that adds", "python main.py 2 3", WRONG.replace("import sys", "")),
        ("A Node tool that adds", "2 3", "console.log(Number(process.argv[2]) * Number(process.argv[3]));\n"),
        (
            "A web page that adds",
            "Go",
            '<body><button onclick="this.after(` ${2 * 3}`)">Go</button></body>\n',
        ),
    ],
    ids=["python", "node", "web"],
)
async def test_a_small_model_gives_code_and_examples_and_code_writes_the_tests(
    open_engine, scripted, out, lent_driver, wish, given, wrong
):
    engine = await open_engine(provider="builtin", model="small", base_url=scripted.base_url)
    examples = {"examples": [{"input": given, "output": "5"}, {"input": "1", "output": " "}]}
    scripted.script["chat"] = in_turn(fenced(wrong), examples, fenced(wrong.replace("*", "+")))
    result = await build(wish, out, engine=engine)
    assert (result.success, result.tests.ran, result.usage.calls) == (True, 1, 3)
    assert re.search(r"""['"]5['"].* and .*6['"]""", scripted.calls[2]["messages"][-1]["content"])


async def test_a_page_that_reaches_for_another_site_or_shows_nothing_does_not_run(
    engine, scripted, out, lent_driver
):
    with Site({"/library.js": "let loaded = true;"}) as other:
        page = f'<!doctype html><script src="{other.url}/library.js"></script>\n'
        Author(scripted, {"index.html": page}, [], kind="web")
        result = await build("A page", out, engine=engine)
    assert "nothing from other sites" in result.stages[3].output and "blank" in result.stages[3].output
    assert (result.success, other.requests) == (False, [])


async def test_the_agent_builds_only_in_an_empty_folder_of_its_workspace(engine, scripted, out):
    Author(scripted, {"main.py": ADDER}, [ADDER_TESTS])
    await asyncio.to_thread(out.mkdir)
    async with tools_of(engine, out) as call:
        results = [await call("build", description="Add", folder=name) for name in ("../x", "adder", "adder")]
    assert [each.ok for each in results] == [False, True, False] and "2 of 2" in results[1].text


async def test_a_program_that_dies_by_a_signal_has_not_started(engine, scripted, out):
    author = Author(scripted, {"main.py": "import os\nos.abort()\n"}, [ADDER_TESTS])
    result = await build("Add two numbers", out, engine=engine)
    assert "“Run” failed" in result.error and "exit code 134" in author.faults[0]


@pytest.mark.parametrize(("missing", "stage"), [("node", "Design"), ("npm", "Run")])
async def test_a_missing_program_is_named_and_not_repaired(
    engine, scripted, out, monkeypatch, missing, stage
):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **more: None if name == missing else which(name, **more)
    )
    author = Author(scripted, {"main.js": NODE}, [NODE_TESTS], kind="node", packages=["chalk"])
    result = await build("Add two numbers", out, engine=engine)
    assert f"“{stage}” failed" in result.error and f"no `{missing}`" in result.error and not author.faults
