"""Projects whose planted faults show only when they are run."""

import shlex
import subprocess

from deepthink.agent import build
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.turn import Turn
from tests.support.builds import ADDER, ADDER_TESTS, Author, fenced, replacing

WORDS = """def most_common(words):
    counts = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return min(counts, key=counts.get)
"""
MAIN = """import sys

from words import most_common

if __name__ == "__main__"
    with open("last.log", "w") as log:
        log.write("started")
    print(most_common(sys.argv[1:]).title_case())
"""
TESTS = """import subprocess, sys, unittest

class Tool(unittest.TestCase):
    def test_1_prints_the_commonest(self):
        done = subprocess.run([sys.executable, "main.py", "b", "a", "a"], capture_output=True, text=True)
        self.assertEqual(done.stdout, "A\\n")
"""
PAGE = """<!doctype html>
<title>Counter</title>
<link rel="stylesheet" href="styles.css">
<p id="count">0</p>
<button id="add">Add</button>
<script src="app.js"></script>
"""
APP = """let count = 0;
document.getElementById("plus").addEventListener("click", () => {
  count += 2;
  document.getElementById("count").textContent = count;
});
"""
PAGE_TESTS = """const assert = require("node:assert");
test("1 counts clicks", () => {
  document.getElementById("add").click();
  assert.equal(document.getElementById("count").textContent, "1");
});
test("2 begins at 0", async () => assert.strictEqual(document.getElementById("count").textContent, "0"));
"""


def test_a_command_line_tool_is_parsed_run_tested_and_repaired(deepthink, scripted, tmp_path):
    repairs = [
        replacing("main.py", 'if __name__ == "__main__"', 'if __name__ == "__main__":'),
        "```diff\n--- a/main.py\n+++ b/main.py\n@@ -90,1 +90,1 @@\n"
        "-print(most_common(sys.argv[1:]).title_case())\n+print(most_common(sys.argv[1:]).title())\n```",
        replacing("test_main.py", '"A\\n"', '"B\\n"'),
        "In `words.py`:\n```python\n" + WORDS.replace("min(", "max(") + "```",
    ]
    author = Author(
        scripted, {"words.py": WORDS, "main.py": MAIN}, [TESTS], repairs, arguments=["x", "y", "y"]
    )
    out, model = tmp_path / "new" / "tool", ["--provider", "openai-compat", "--base-url", scripted.base_url]

    code, result = deepthink("build", "Print the commonest word", "--out", out, *model, "--model", "scripted")

    assert (code, result["status"], result["success"]) == (0, "done", True), result
    assert result["tests"] == {"ran": 1, "passed": 1, "failed": 0, "skipped": 0}
    assert [stage["repairs"] for stage in result["stages"]] == [0, 0, 0, 2, 0, 2, 0]
    seen = ["line 5: SyntaxError", "no attribute 'title_case'", "'B\\n' != 'A\\n'", "may not be changed"]
    assert all(sign in fault for sign, fault in zip(seen, author.faults, strict=True))
    assert "counts" not in author.asked_for_tests[0] and (out / "test_main.py").read_text() == TESTS
    names = [".gitignore", "README.md", "main.py", "test_main.py", "words.py"]
    assert result["files"] == [str(out / name) for name in names] == sorted(map(str, out.iterdir()))
    assert (result["usage"]["calls"], result["review"]) == (10, ["It has no help text."])
    assert subprocess.check_output(shlex.split(result["run_command"]), cwd=out, text=True) == "Y\n"
    subprocess.run(shlex.split(result["test_command"]), cwd=out, check=True, capture_output=True)


async def test_a_web_page_is_opened_looked_at_tested_and_repaired(engine, scripted, lent_driver, tmp_path):
    await engine.change_settings({"roles.vision": "openai-compat:scripted"})
    repairs = [
        replacing("app.js", '"plus"', '"add"') + replacing("index.html", "styles.css", "style.css"),
        "style.css\n" + fenced("p { color: black }\n", "css").partition("\n")[2],
        replacing("app.js", "count += 2;", "count += 1;"),
    ]
    files = {"style.css": "p { color: white }\n", "app.js": APP, "index.html": PAGE}
    tests = ['test("nothing", () => assert(true));\n', PAGE_TESTS]
    author = Author(scripted, files, tests, repairs, [["The count cannot be read."], []], kind="web")

    result = await build("A page that counts clicks", tmp_path / "page", engine=engine)

    assert (result.success, result.kind, result.tests.passed) == (True, "web", 2), result
    opening, looking, testing = author.faults
    assert "styles.css failed (HTTP 404)" in opening and "TypeError" in opening and "app.js:2" in opening
    assert "cannot be read" in looking and author.pictures[0].startswith("data:image/")
    assert author.pictures[0] != author.pictures[1]
    assert 'got "2", expected "1"' in testing and "ok: 2 begins at 0" in testing
    assert "with the project's code taken out" in author.asked_for_tests[1]


async def test_chat_builds_in_the_folder_that_is_named_and_shows_the_diffs(engine, scripted, tmp_path):
    Author(scripted, {"main.py": ADDER}, [ADDER_TESTS])
    conversation = (await Conversations(engine).create()).id

    nowhere = await (await Turn.sending(engine, conversation, "/build an adder")).go()
    turn = await Turn.sending(engine, conversation, f'/build an adder --out "{tmp_path / "my adder"}"')
    result = await turn.go()

    assert "Say where to build" in nowhere.text and nowhere.usage.calls == 0
    assert "Tests passed: 2 of 2" in result.text and result.checked == "checked"
    assert (tmp_path / "my adder" / "main.py").read_text() == ADDER
    assert "+def add(first, second):" in turn.work.changes[0].diff
