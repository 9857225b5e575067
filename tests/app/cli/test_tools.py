import subprocess
import sys

import pytest

from tests.support.agents import calls
from tests.support.model import in_turn, last_words
from tests.support.site import Site

BROKEN = "def add(a, b):\n    return a - b\n"
TEST = """import unittest
from calc import add

class Adding(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
"""


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "calc.py").write_text(BROKEN)
    (folder / "test_calc.py").write_text(TEST)
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-qm", "Begin")
    return folder


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def passes(folder):
    return not subprocess.run(
        [sys.executable, "-B", "-m", "unittest"], cwd=folder, capture_output=True
    ).returncode


def test_the_agent_fixes_a_failing_test_and_rolls_that_back(deepthink, scripted, model_flags, project):
    testing = calls("run_command", command="python3 -B -m unittest")
    scripted.script["chat"] = in_turn(
        calls("tool_search", query="run the tests"),
        testing,
        calls("grep", pattern="def add"),
        calls("edit_file", path="calc.py", old="a - b", new="a + b"),
        testing,
        calls("git", arguments="diff --stat"),
        "It subtracted; it adds now.",
        calls("rollback"),
        "Taken back.",
    )
    asking = ["--workspace", project, "--approve", "all", *model_flags]
    code, fixed = deepthink("ask", "Fix the failing test", *asking)
    stages = [each for each in fixed["trace"] if each["kind"] == "tool"]

    assert (code, fixed["answer"]) == (0, "It subtracted; it adds now.") and passes(project)
    assert [each["ok"] for each in stages] == [True, False, True, True, True, True]
    assert "-1 != 5" in last_words(scripted.calls[2]) and "calc.py | 2" in stages[-1]["output"]

    assert deepthink("ask", "Undo that", *asking)[0] == 0
    assert git(project, "status", "--porcelain") == "" and not passes(project)

    code, replayed = deepthink("runs", "replay", fixed["run"])
    assert (code, replayed["trace"]) == (0, fixed["trace"])
    assert (project / "calc.py").read_text() == BROKEN and len(scripted.calls) == 9


def test_an_approval_exits_3_and_the_run_is_resumed(deepthink, scripted, model_flags):
    with Site({"/": "Taken"}) as site:
        scripted.script["chat"] = in_turn(calls("http_request", url=site.url, method="POST"), "Sent.")
        code, waiting = deepthink("ask", "Send it", "--agent", "--allow", site.url, *model_flags)
        assert (code, waiting["status"], waiting["approval"]["origin"]) == (3, "needs_approval", site.url)
        assert deepthink("runs", "resume", waiting["run"])[0] == 3 and site.requests == []

        deepthink("runs", "approve", waiting["run"])
        code, sent = deepthink("runs", "resume", waiting["run"])
    assert (code, sent["answer"], len(site.requests)) == (0, "Sent.", 1)


def test_tools_are_listed_shown_and_found(deepthink):
    listed = {each["name"]: each for each in deepthink("tools", "list")[1]["tools"]}
    assert {"read_file", "deepthink_reason", "research", "explore", "do", "journal", "think"} <= listed.keys()
    shown = deepthink("tools", "show", "deepthink_reason")[1]["parameters"]
    assert shown["required"] == ["prompt"] and {"type", "depth", "enableCode"} <= shown["properties"].keys()
    assert deepthink("tools", "search", "roll", "dice")[1]["tools"][0]["name"] == "random"
    assert deepthink("tools", "servers") == (0, {"servers": []})


def test_one_tool_is_called_through_the_gate(deepthink, project):
    code, _ = deepthink("tools", "call", "write_file", "path=n.txt", "content=12", "--workspace", project)
    assert (code, (project / "n.txt").read_text()) == (0, "12")
    code, refused = deepthink(
        "tools", "call", "read_file", "-", "--workspace", project, stdin='{"path": "../x"}'
    )
    assert (code, refused["ok"]) == (1, False) and "outside" in refused["error"]

    with Site({"/": "Taken"}) as site:
        code, waiting = deepthink("tools", "call", "http_request", f"url={site.url}", "method=POST")
        assert (code, site.requests) == (3, [])
        code, sent = deepthink("runs", "resume", waiting["run"], "--approve", "all")
    assert code == 0 and sent["text"].endswith("Taken")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["ask", "Hi", "--network"], "--network is for the agent"),
        (["ask", "Hi", "--agent", "--approve", "some"], "approve"),
        (["ask", "Hi", "--agent", "--plan"], "cannot be planned"),
        (["tools", "show", "randon"], "the nearest are random"),
        (["tools", "call", "random", "kind=dice", "count=0"], "count"),
        (["tools", "call", "random", "{kind"], "not valid JSON"),
        (["tools", "call", "read_file", "path=x"], "--workspace"),
        (["tools", "call", "todo"], "cannot be called alone"),
        (["tools", "delete", "../settings"], "no tool"),
        (["tools", "servers", "add", "x", "https://example.org", "--env", "A=b"], "A URL takes --header"),
        (["tools", "servers", "add", "x", "program", "--secret", "A=b"], "only a name"),
        (["tools", "servers", "delete", "x"], "no server"),
    ],
)
def test_bad_input_gets_one_sentence(deepthink, arguments, said):
    code, result = deepthink(*arguments)
    assert code == 2 and said in result["error"]
