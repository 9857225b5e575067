"""What is made of a model's replies, with no model and no process."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.builder import cases
from deepthink.agent.builder.design import Design, kind_of, made_sound, plain_design
from deepthink.agent.builder.patches import patched
from deepthink.agent.builder.python_source import as_unit_tests, with_imports
from deepthink.agent.builder.replies import file_in
from deepthink.agent.builder.suites import flaw_of, written_in
from deepthink.agent.builder.syntax import faults_in
from tests.support.builds import ADDER, replacing

WRONG = ADDER.replace("first + second", "first - second")
CODE = "print(1)\n"


@pytest.mark.parametrize(
    "reply",
    [
        CODE,
        f"Sure!\n```python\n{CODE}```\nRun main.py with:\n```bash\npython main.py --with --many --flags\n```",
        f"1. Save it:\n   ~~~py\n   {CODE}   ~~~",
        f"```python\r\n{CODE}",
        f"**other.py**\n```python\nx = 'longer than the other'\n```\n### ./main.py\n```python\n{CODE}```",
        f"Save it as adder.py:\n```\n{CODE}```",
        json.dumps({"files": [{"path": "other.py", "content": "x"}, {"path": "main.py", "content": CODE}]}),
        f"```json\n{json.dumps({'main.py': CODE})}\n```",
    ],
)
def test_a_file_is_found_however_it_is_set_out(reply):
    assert file_in(reply, "main.py") == CODE


@pytest.mark.parametrize(
    "reply", ["OK", "I cannot (sorry).", "```python\n```", "```bash\nls\n```", '{"a": 1}']
)
def test_prose_is_no_file(reply):
    assert file_in(reply, "main.py") is None


@pytest.mark.parametrize(
    "reply",
    [
        replacing("main.py", "    return first - second", "    return first + second"),
        replacing("", "return first-second", "return first + second"),
        replacing("/work/out/main.py", "first - second", "first + second"),
        replacing(
            "`MAIN.py`:\n```python",
            "def add(first, secnd):\n    return first - second",
            "def add(first, second):\n    return first + second",
        ).replace(">>>>>>> REPLACE", "```"),
        "--- a/main.py\n+++ b/main.py\n@@ -1 +1 @@\n def add(first, second):\n-    return first - second\n"
        "+    return first + second\n\nThat mends it.",
        "```diff\n-    return first - second\n+    return first + second\n```",
        "```python\ndef add(first, second):\n    return first + second\n```",
        f"```\n{ADDER}```",
    ],
)
def test_a_patch_that_nearly_fits_is_applied(reply):
    assert patched({"main.py": WRONG, "other.py": CODE}, reply, ["main.py"]) == ({"main.py": ADDER}, [])


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (replacing("twice.py", "x = 1", "x = 2"), "2 times"),
        (replacing("main.py", "while nothing_like_it():", "pass"), "are not there"),
        ("main.py\n```python\nimport os\n# ... the rest is unchanged\n```", "Only a part"),
        (replacing("../main.py", "first - second", "first + second"), "not a plain path"),
    ],
)
def test_a_patch_that_could_do_harm_is_refused(reply, why):
    changed, (refusal,) = patched({"main.py": WRONG, "twice.py": "x = 1\nx = 1\n"}, reply, ["main.py"])
    assert not changed and why in refusal


PIECES = ["```", "```diff", "<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE", "@@", "+++ b/main.py", "../a.py"]


@given(st.lists(st.sampled_from([*PIECES, *WRONG.split("\n"), "-import sys", "{"]) | st.text(max_size=8)))
def test_no_reply_breaks_the_reader_or_leads_outside(lines):
    changed, _ = patched({"main.py": WRONG}, "\n".join(lines), ["main.py"])
    assert not any(path.startswith(("/", ".")) for path in changed)


def test_syntax_faults_name_their_line():
    files = {
        "a.py": "x = 1\nreturn x\n",
        "b.js": "let a = 1;\nlet b = (2;\n",
        "c.html": "<p>\n<script>\nlet = = 1;\n</script>",
        "d.json": '{\n"a": }',
        "e.html": "<p>\n<script>\nlet a",
    }
    sound = {"f.html": '<script type="text/template"><% %></script><script>a?.b</script>', "g.py": "'\\d'\n"}
    lines = {path: fault.split(":")[0][-1] for path, fault in faults_in(files | sound).items()}
    assert lines == {"a.py": "2", "b.js": "2", "c.html": "3", "d.json": "2", "e.html": "2"}


def test_missing_imports_go_after_the_docstring():
    assert (
        with_imports('"""Doc."""\nprint(sys.argv, code)\n')
        == '"""Doc."""\nimport sys\n\nprint(sys.argv, code)\n'
    )


def test_loose_tests_become_unit_tests_of_the_project_and_not_of_a_copy():
    loose = "def add(a, b):\n    return 5\nassert add(2, 3) == 5\n"
    loose += "def test_zero():\n    assert not add(0, 0)\ntest_zero()"
    suite = {"test_main.py": (text := as_unit_tests(loose, {"main.py": ADDER}))}
    assert "from main import add" in text and "def add" not in text and "assertEqual(add(2, 3), 5)" in text
    assert (written_in(suite), flaw_of(suite)) == (2, None)


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("console.log(1)", "no test"),
        ("test('a', () => {});", "assert nothing"),
        ("test('a', () => expect(1).toBe(1));", "not installed"),
        ("test('a', (t) => { t.skip(); assert(1) });", "skips"),
    ],
)
def test_tests_that_prove_nothing_are_known_unrun(text, flaw):
    assert flaw in flaw_of({"main.test.js": text})


def test_the_description_decides_the_kind_and_the_name():
    wishes = [
        "Count the nodes of a graph",
        "A Node.js tool",
        "A web page in JavaScript",
        "HTML to text, in Python",
        "A command-line tool that turns Markdown into HTML",
        "A function that gives a page's title",
        "A web page with a function that adds",
    ]
    assert [*map(kind_of, wishes)] == ["python", "node", "web", "python", "python", "python", "web"]
    assert plain_design("A Node.js tool, sum.js, that reads data.json", None).entry == "sum.js"


def test_a_design_keeps_only_what_the_model_may_write():
    paths = ["tool/cli.py", "/etc/x.py", "tests/a.py", "README.md", "logo.png", "TOOL/cli.py"]
    design = Design(
        kind="python", files=[{"path": each} for each in paths], arguments=["python tool/cli.py 'a b'"]
    )
    sound = made_sound(design, None)
    assert [part.path for part in sound.files] == ["tool/cli.py"] and sound.start[1:] == [
        "-m",
        "tool.cli",
        "a b",
    ]
    assert made_sound(design, "web") is None


@pytest.mark.parametrize(
    ("wish", "line"),
    [
        ("A tool: `python main.py 'a b' 2` prints `a+b`.", 'assert_prints(["a b", "2"], "a+b")'),
        ("A function: `even(2, 'x')` returns `true`.", "self.assertEqual(even(2, 'x'), True)"),
        ("A Node function: `even([2])` returns `True`.", "(project.even ?? project)([2]), true)"),
        ("A Node tool: `2 3` prints `5`.", 'assertPrints(["2", "3"], "5")'),
        ("A web page on which `Add` shows `1`.", 'assertShows("Add", "1")'),
    ],
)
def test_the_descriptions_own_examples_become_tests(wish, line):
    design = plain_design(wish, None)
    suite = {
        design.tests_path: cases.tests_from(cases.stated_cases(wish), design, cases.form_of(design, wish), "")
    }
    assert line in suite[design.tests_path] and (faults_in(suite), flaw_of(suite)) == ({}, None)


@pytest.mark.parametrize(
    ("said", "arguments"), [("8, -2.5", '["8", "-2.5"]'), ("1,000", '["1,000"]'), ("a, b", '["a,", "b"]')]
)
def test_a_models_list_of_numbers_is_so_many_arguments(said, arguments):
    design = Design(kind="python", files=[], entry="main.py")
    assert arguments in cases.tests_from([cases.Case(input=said, output="1")], design, "command", "")


@pytest.mark.parametrize(
    "other", ["def test_b(tmp_path): assert 0", "class TestB:\n  def test_b(self): assert 0"]
)
def test_a_test_that_unittest_would_pass_over_is_a_flaw(other):
    suite = as_unit_tests(f"def test_a(): assert 1\n{other}\n", {})
    assert "would not run" in flaw_of({"test_main.py": suite})


def test_a_field_called_todo_is_no_skipped_test():
    text = "test('adds', () => assert.ok(items.some((t) => t.todo)));\n"
    assert flaw_of({"main.test.js": text}) is None
    assert "skips" in flaw_of({"main.test.js": f"{text}test.todo('later');"})


def test_a_page_is_read_past_markup_that_only_browsers_bear():
    assert "line 2" in faults_in({"index.html": "<![odd]>\n<script>let = = 1</script>"})["index.html"]
