import sys

import pytest

from deepthink.agent.acting import job
from deepthink.agent.acting.events import TodosChanged
from deepthink.agent.acting.guided.clauses import Clause, clauses_in
from deepthink.agent.acting.guided.recipes import aim_of
from deepthink.agent.workspace import environment
from deepthink.engine.reasoning.reasoning import Reasoning
from tests.support.agents import acted, tool_stages
from tests.support.benches import fill, tree
from tests.support.engines import Borrowed
from tests.support.loop import wait
from tests.support.model import in_turn, last_words

KNOWN = ["notes.txt", "README.md", "docs/", "docs/plan.md", "tests/", "app.py", "my list.txt"]
BROKEN = "def add(a, b):\n    return a - b\n"
TEST = """import unittest
from calc import add

class Adding(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
"""


@pytest.fixture
def folder(engine, tmp_path):
    wait(engine.change_settings({"tools.policy": "guided"}))
    (made := tmp_path / "work").mkdir()
    (made / "calc.py").write_text(BROKEN)
    (made / "test_calc.py").write_text(TEST)
    return made


@pytest.mark.parametrize(
    ("message", "clauses"),
    [
        ("Please copy a.txt to b.txt, then delete a.txt", ["copy a.txt to b.txt", "delete a.txt"]),
        ("Read a.txt. What is in it?", ["Read a.txt.", "What is in it?"]),
        ("1. list the files\n2. run the tests", ["list the files", "run the tests"]),
        ('Write "stop and delete it" to a.txt', ['Write "stop and delete it" to a.txt']),
        ("Create a.txt saying wash up and remove b.txt", ["Create a.txt saying wash up and remove b.txt"]),
        ("Compare salt and pepper", ["Compare salt and pepper"]),
    ],
)
def test_a_request_is_split_into_its_orders(message, clauses):
    assert clauses_in(message) == clauses


@pytest.mark.parametrize(
    ("text", "play", "tool", "arguments"),
    [
        ("What is the deadline in plan.md?", "consult", "read_file", {"path": "docs/plan.md"}),
        ("Summarise the README", "consult", "read_file", {"path": "README.md"}),
        ('Show me "my list.txt"', "call", "read_file", {"path": "my list.txt"}),
        ("What does example.org say?", "consult", "fetch", {"url": "https://example.org"}),
        (
            'Create a.txt containing "Hi there"',
            "call",
            "write_file",
            {"path": "a.txt", "content": "Hi there\n"},
        ),
        ("Write 'Hi' to a.txt", "call", "write_file", {"path": "a.txt", "content": "Hi\n"}),
        ("Create a file called a.txt with the text hello", "call", "write_file", {"content": "hello\n"}),
        ("Write a poem about rain in poem.txt", "compose", "write_file", {"path": "poem.txt"}),
        ("Save the summary to out.md", "call", "write_file", {"path": "out.md", "content": None}),
        ("Add milk to notes.txt", "append", "write_file", {"path": "notes.txt", "content": "milk"}),
        ("Replace cat with dog in notes.txt", "call", "edit_file", {"old": "cat", "new": "dog"}),
        ('In app.py, change "a - b" to "a + b"', "call", "edit_file", {"old": "a - b", "new": "a + b"}),
        ("Change the port to 80 in app.py", "change", "write_file", {"path": "app.py"}),
        ("Remove the last line of notes.txt", "change", "write_file", {"path": "notes.txt"}),
        ("Delete notes.txt", "call", "manage_files", {"operation": "delete", "path": "notes.txt"}),
        ("Move notes.txt into the docs folder", "call", "manage_files", {"to": "docs/notes.txt"}),
        ("Rename notes.txt to old.txt.", "call", "manage_files", {"operation": "move", "to": "old.txt"}),
        ("Make a folder called out", "call", "manage_files", {"operation": "make_folder", "path": "out"}),
        ("List the Markdown files in docs", "call", "list_files", {"path": "docs/", "pattern": "*.md"}),
        ("Which files mention TODO?", "call", "grep", {"pattern": "TODO", "path": "."}),
        ("Run the tests", "test", "run_command", {}),
        ("Make the tests pass", "mend", "run_command", {}),
        ("Run app.py", "call", "run_command", {"command": 'python3 "app.py"'}),
        ("Run `ls -l`", "call", "run_command", {"command": "ls -l"}),
        ("Show the last commits", "call", "git", {"arguments": "log --oneline -10"}),
        ("Undo everything", "call", "rollback", {"run": "last"}),
        ("Roll 3d20", "call", "random", {"kind": "dice", "count": 3, "high": 20}),
        ("Give me a random number between 5 and 9", "call", "random", {"low": 5, "high": 9}),
        ("What is 17 * 23?", "call", "deepthink_reason", {"prompt": "What is 17 * 23?"}),
        ("What time is it?", "call", "status", {"about": "time"}),
        ("Remember that I cycle", "call", "remember", {"text": "I cycle"}),
        ("Search the web for terns", "consult", "web_search", {"query": "terns"}),
    ],
)
def test_a_plain_order_becomes_a_whole_call(text, play, tool, arguments):
    aim = aim_of(Clause(text, KNOWN))
    assert (aim.play, aim.tool) == (play, tool) and arguments.items() <= aim.arguments.items()


@pytest.mark.parametrize(
    "text",
    [
        "Should I delete notes.txt?",
        "Don't delete notes.txt",
        "How do I run the tests?",
        "Write a poem about Node.js",
        "Write a short summary of notes.txt",
        "Make sure notes.txt has no secrets",
        "Run me through the plan",
    ],
)
def test_what_is_no_order_has_no_effect(text):
    aim = aim_of(Clause(text, KNOWN))
    assert aim is None or aim.tool == "read_file"


async def test_orders_are_done_in_turn_until_one_fails(engine, scripted, folder):
    scripted.script["chat"] = "It subtracts."
    orders = "Explain calc.py and save it to about.txt. Add more to about.txt. Copy about.txt to calc.py"
    result = await acted(engine, f"{orders}, then delete calc.py", folder)

    assert (folder / "about.txt").read_text() == "It subtracts.\nmore\n"
    assert (folder / "calc.py").read_text() == BROKEN and result.text.endswith("Not done: delete calc.py")
    assert (result.achieved, result.exit_code) == (False, 1)
    *_, last = filter(None, (event.payload(TodosChanged) for event in await engine.runs.events(result.run)))
    assert [each.status for each in last.items] == ["done"] * 3 + ["pending"] * 2
    (folder / "about.txt").unlink()
    replayed = await Reasoning.replay(engine, result.run, solve=job.replaying)
    assert replayed.answered.text == result.text and not (folder / "about.txt").exists()


async def test_a_fix_stays_only_if_the_tests_then_pass(engine, scripted, folder):
    wrong, right = (f"```python\n{BROKEN.replace('-', sign)}```" for sign in "*+")
    scripted.script["chat"] = in_turn(wrong, wrong, wrong, right)
    failed = await acted(engine, "Fix the failing test", folder, approve="all")
    assert "could not fix it" in failed.text and (folder / "calc.py").read_text() == BROKEN

    fixed = await acted(engine, "Fix the failing test", folder, approve="all")
    assert fixed.text.endswith("The tests pass now.") and "a + b" in (folder / "calc.py").read_text()
    assert (failed.exit_code, fixed.exit_code) == (1, 0)
    assert "-1 != 5" in last_words(scripted.calls[0])


@pytest.mark.parametrize(
    ("test", "ending"),
    [
        (TEST, "The tests pass now."),
        ("from calc import add\ndef test_add():\n    assert add(2, 3) == 5\n", "The tests pass now."),
        ("from calc import add\ndef test_add(tmp_path): ...\n", "for this project's Python, and try again."),
    ],
    ids=["unittest", "functions", "fixtures"],
)
async def test_tests_are_run_without_pytest_where_they_can_be(engine, scripted, folder, test, ending):
    bare_python = f'#!/bin/sh\nexec {sys.executable} -S "$@"\n'
    fill(folder, {"tests/test_calc.py": test, ".venv/bin/python3": bare_python})
    (folder / ".venv/bin/python3").chmod(0o755)
    (folder / "test_calc.py").unlink()
    scripted.script["chat"] = f"```python\n{BROKEN.replace('-', '+')}```"
    result = await acted(engine, "Fix the failing test", folder, approve="all")
    assert result.text.endswith(ending)
    assert sum("-m pytest" in each.text for each in tool_stages(result)) == 1


async def test_a_fix_that_cannot_be_tested_is_taken_back(engine, scripted, folder):
    fill(folder, {".venv/bin/python3": f'#!/bin/sh\nexec {sys.executable} -S "$@"\n'})
    (folder / ".venv/bin/python3").chmod(0o755)
    scripted.script["chat"] = f"```python\nimport pytest\n{BROKEN}```"
    result = await acted(engine, "Fix the failing test", folder, approve="all")
    assert "need pytest" in result.text and (folder / "calc.py").read_text() == BROKEN


async def test_no_code_is_blamed_for_a_program_that_is_missing(engine, scripted, folder, monkeypatch):
    monkeypatch.setattr(environment, "command_path", lambda _workspace: str(folder))
    result = await acted(engine, "Fix the failing test", folder, approve="all")
    assert result.text.startswith("This needs Python") and not scripted.calls


async def test_a_file_that_was_read_only_in_part_is_not_written_back(engine, folder):
    (folder / "long.txt").write_text(long := "A line of words.\n" * 2000)
    result = await acted(engine, "Sort long.txt", folder)
    assert "too long" in result.text and (folder / "long.txt").read_text() == long


async def test_a_file_with_bytes_that_are_no_text_is_not_written_back(engine, folder):
    (folder / "odd.txt").write_bytes(odd := "\ufeffCafé ".encode() + b"\xff\n")
    result = await acted(engine, "Add milk to odd.txt", folder)
    assert result.exit_code == 1 and (folder / "odd.txt").read_bytes() == odd


async def test_with_no_recipe_code_ranks_the_tools(engine, scripted, folder, real_encoders):
    engine.encoders = Borrowed(real_encoders)
    scripted.script["chat"] = in_turn({"about": "system"}, "Hello!", "8417.")
    (stage,) = tool_stages(await acted(engine, "Which operating system is this?", folder))
    assert (stage.title, stage.ok) == ("status", True)
    assert tool_stages(await acted(engine, "Good morning", folder)) == []

    (folder / "config.ini").write_text("port = 8417\n")
    result = await acted(engine, "Which port does the server use?", folder)
    assert "config.ini:1:port = 8417" in last_words(scripted.calls[-1]) and "port = 8417" in result.text


@pytest.mark.parametrize(
    "message",
    [
        "Should I copy notes.txt to old.txt and delete notes.txt?",
        "What happens if I run app.py and delete notes.txt?",
        "If the tests fail, delete notes.txt",
        "Don't read app.py and delete notes.txt",
        "Create todo.txt containing:\nbuy milk\ndelete notes.txt",
    ],
)
def test_no_order_is_cut_out_of_a_question_a_condition_or_content(message):
    assert clauses_in(message) == [message]
    assert clauses_in("Should I keep it? Delete notes.txt") == ["Should I keep it?", "Delete notes.txt"]


@pytest.mark.parametrize(
    ("text", "play", "arguments"),
    [
        ("Make app.py handle empty input", "compose", {"path": "app.py"}),
        ("Create an empty file called a.txt", "call", {"path": "a.txt", "content": ""}),
        ("Create up.py that reads notes.txt and converts it to capitals", "compose", {"path": "up.py"}),
        ("Write a script that uses os.path in up.py", "compose", {"path": "up.py"}),
        ('Put "milk" in notes.txt', "append", {"path": "notes.txt", "content": "milk"}),
        ('Create plan.md containing "x"', "call", {"path": "plan.md", "content": "x\n"}),
        ('Add "milk" and "eggs" to notes.txt', "append", {"content": "milk\neggs"}),
        ("Add milk to notes.txt", "append", {"content": "milk"}),
        ("Add docstrings to app.py", "change", {"path": "app.py"}),
        ("Undo that, but not all of it", "answer", {}),
        ('Undo the change to "gone file.txt"', "answer", {}),
        ("Save it to plan.md", "call", {"path": "plan.md", "content": None}),
        ("Delete ./plan.md", "call", {"path": "plan.md"}),
        ('Replace cat with dog in "my list.txt"', "call", {"path": "my list.txt", "new": "dog"}),
        ("Replace cat with dog everywhere in the file notes.txt", "call", {"new": "dog"}),
        ('Replace "notes.txt" with "a.txt" in app.py', "call", {"path": "app.py", "old": "notes.txt"}),
        ('Replace print("a") with print("b") in app.py', "call", {"old": 'print("a")', "new": 'print("b")'}),
        ('Replace all instances of "a" in app.py with "b"', "call", {"old": "a", "new": "b"}),
        ("Replace all tabs with spaces in app.py", "change", {"path": "app.py"}),
        ("Replace the word tabs with panes in app.py", "call", {"old": "tabs", "new": "panes"}),
        ('Replace "cat" with "dog" on line 3 of notes.txt', "change", {"path": "notes.txt"}),
        ("Rename docs/plan.md to old.md", "call", {"to": "docs/old.md"}),
        ('Rename notes.txt to "old notes.txt"', "call", {"to": "old notes.txt"}),
        ("Move notes.txt to the archive folder", "call", {"to": "archive/notes.txt"}),
        ("Remove app.py from README.md", "change", {"path": "README.md"}),
        ("Change app.py to use port 80", "change", {"path": "app.py"}),
        ("Update README.md to mention app.py", "change", {"path": "README.md"}),
        ('Add "app.py" to "my list.txt"', "append", {"path": "my list.txt", "content": "app.py"}),
    ],
)
def test_an_order_changes_the_file_and_the_text_that_it_means(text, play, arguments):
    aim = aim_of(Clause(text, KNOWN))
    assert aim.play == play and arguments.items() <= aim.arguments.items()


@pytest.mark.parametrize(
    "order",
    [
        "Write a summary of calc.py to summary.txt",
        "Save calc.py as old.py",
        "Rename the function in calc.py to plus",
        "Move the last line of calc.py to last.txt",
        "Move calc.py and test_calc.py to src/",
        "Delete calc.py and test_calc.py",
        'Add "calc.py" to .gitignore',
    ],
)
async def test_an_order_that_would_be_mistaken_is_refused(engine, scripted, folder, order):
    scripted.script["chat"], before = "```\nSomething else\n```", tree(folder)
    result = await acted(engine, order, folder)
    assert tree(folder) == before and result.exit_code == 1


async def test_it_is_the_file_that_was_written(engine, scripted, folder):
    scripted.script["chat"] = "```\nprint(1)\n```"
    await acted(engine, "Create up.py that imports calc.py, then delete it", folder)
    assert (folder / "calc.py").exists() and not (folder / "up.py").exists()


async def test_a_rewrite_does_not_cut_a_file_at_its_own_code_block(engine, scripted, folder):
    fill(folder, {"README.md": (text := "# Calk\n\n```\nmake\n```\n\nThe rest.\n")})
    scripted.script["chat"] = f"```\n{text.replace('Calk', 'Calc')}```"
    result = await acted(engine, "Correct the title in README.md", folder)
    assert (folder / "README.md").read_text() == text and result.exit_code == 1
