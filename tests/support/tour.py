"""Every command that ends by itself, run once with the scripted model. Each part can be run alone.

`run(*arguments, stdin="")` runs `deepthink --json ARGUMENTS`, and gives its exit code and its object.
`models list` is left out, since it asks the usual ports of Ollama and LM Studio.
"""

import json
import re
import sys
from pathlib import Path

from tests.support import fieldnotes
from tests.support.builds import ADDER, ADDER_TESTS, Author
from tests.support.inquiries import BRIDGE, OPENED, honest, written
from tests.support.model import last_words
from tests.support.site import Response, Site
from tests.support.tasks import click, done, playing, typing

SHOP = {
    "/": "<title>Notes</title><form method=post action=/sent><label>Note <input name=note></label>"
    "<button>Send</button></form><p>Price: $39</p><a href=/file>Report</a>",
    "/sent": "Thank you.",
    "/file": Response("a,b", headers={"Content-Disposition": "attachment; filename=report.csv"}),
}
FLOW = '[[stages]]\nname = "Greet"\ncommand = "echo hello > hello.txt"\n'


def larger_wins(request):
    if "response_format" not in request:
        return f"Worth {request.get('seed', 0) % 100}"
    first, second = map(int, re.findall(r"Worth (\d+)", last_words(request)))
    return {"critique_a": "Small.", "critique_b": "Small.", "winner": "A" if first > second else "B"}


class Tour:
    PARTS = (
        *("exploring", "tasks", "driving", "asking", "searching", "researching", "journal", "thinking"),
        *("schedules", "tools", "servers", "building", "batches", "setting_up", "keys", "deleting", "moving"),
    )

    def __init__(self, run, model, folder):
        self.model = model
        self.folder = Path(folder)
        self.flags = [f"--{name.replace('_', '-')}={value}" for name, value in model.choice.items()]
        self._run = run
        self._usual = dict(model.script)

    def go(self, *parts):
        for part in parts or self.PARTS:
            self.model.script = dict(self._usual)
            getattr(self, part)()

    def run(self, *arguments, exits=(0,), stdin=""):
        code, printed = self._run(*arguments, stdin=stdin)
        assert code in exits, f"{arguments} exited with {code}: {printed}"
        return printed

    def exploring(self):
        site = fieldnotes.write_to(self.folder / "fieldnotes")
        how = ["--start", site, "--policy", "guided", "--steps", 6, "--seed", 1, "--pace", "instant"]
        run = self.run("explore", fieldnotes.TOPIC, *how, *self.flags)["run"]
        (entry,) = (each["id"] for each in self.run("journal", "list")["entries"] if each["run"] == run)
        self.run("journal", "source", entry, 1)
        self.run("journal", "search", "navigate", "--no-meaning")
        self.run("journal", "ask", "How do animals navigate?", "--max-calls", 0, *self.flags)
        self.run("journal", "digest")
        self.run("journal", "related", entry)
        self.run("journal", "topics")

    def tasks(self):
        noting = {"action": "note", "row": "Kettle", "column": "price", "value": "$39"}
        sending = [noting, typing("Note", "Hello"), click("Send")]
        self.model.script["do"] = playing(sending, done("Sent."))
        with Site(SHOP) as site:
            how = ["--pace", "instant", *self.flags]
            waiting = self.run("do", "Send the note Hello", "--start", site.url, *how, exits=[3])
            self.run("runs", "list")
            self.run("runs", "approve", waiting["approval"]["id"])
            self.run("runs", "resume", waiting["run"])
            self.run("journal", "save", waiting["run"])
            self.run("routine", "save", waiting["run"], "greet", "--param", "note=Hello")
            again = self.run("routine", "run", "greet", "--param", "note=Goodbye", *how, exits=[3])
        self.run("runs", "deny", again["run"])
        self.run("routine", "list")
        self.run("routine", "show", "greet")
        self.run("browser", "list")

    def driving(self):
        with Site(SHOP) as site:
            opening = json.dumps({"action": "open", "url": site.url})
            self.run("drive", "--pace", "instant", stdin=opening)
            self.run("read", site.url)

    def asking(self):
        self.model.script["chat"] = "Answer: 391"
        asking = ["ask", "What is 17 * 23?", "--type", "integer", "--no-code", *self.flags]
        run = self.run(*asking)["run"]
        self.run(*asking, "--plan")
        for command in ("show", "export", "stop", "replay"):
            self.run("runs", command, run)
        self.run("memory", "set", "pet", "My dog is called Biscuit")
        self.run("memory", "get", "pet")
        self.run("memory", "search", "dog")
        self.run("memory", "list")

    def searching(self):
        self.model.script["chat"] = larger_wins
        task = "Name a large number."
        self.run("profiles", "save", "mine", "--profile", "quick", "--t", 0, "--both-orders")
        self.run("profiles", "list")
        self.run("profiles", "show", "mine")
        run = self.run("ask", task, "--profile", "mine", "--seed", 0, *self.flags)["run"]
        self.run("runs", "export", run, "--out", self.folder / "tournament")
        self.run("rank", task, "--candidate", "Worth 1", "--candidate", "Worth 2", *self.flags)
        self.run("mutate", task, "--candidate", "Worth 1", "--critique", "It is small.", *self.flags)
        self.model.script["chat"] = "Answer: 2"
        sizes = ["--population=2", "--generations=1", "--items=2", "--held-out=1"]
        self.run("prompts", "save", self.run("ask", "Why?", *sizes, *self.flags)["run"], "mine")
        self.run("prompts", "list")
        self.run("prompts", "show", "mine")
        self.run("prompts", "try", "mine", "How?", *self.flags)

    def researching(self):
        self.model.script |= honest()
        own = written(self.folder / "own", bridge_md=BRIDGE)
        self.run("research", OPENED, "--file", own, "--no-search", *self.flags)
        self.run("read", own / "bridge.md")

    def journal(self):
        note = self.run("journal", "new", "Kettles", "A kettle boils water.")["id"]
        self.run("journal", "tag", note, "home")
        self.run("journal", "note", note, "Mine is blue.")
        for command in ("star", "less", "show", "export"):
            self.run("journal", command, note)
        self.run("journal", "export", note, "--out", self.folder / "kettles.html")
        for command in ("list", "index", "reindex", "disk"):
            self.run("journal", command)
        self.run("journal", "backup", self.folder / "backup.zip")

    def thinking(self):
        example = json.dumps(self.run("think", "bayesian", "--example"))
        self.run("think", "--list")
        self.run("think", "--recommend", "How likely is the illness, given a positive test?")
        self.run("think", "bayesian", "-", "--save", stdin=example)
        id = self.run("notebook", "new", "Screening", "--template", "bayesian", "--tag", "health")["run"]
        self.run("notebook", "input", id, 1)
        self.run("notebook", "revise", id, 1, "Our own rates", "--input", "-", stdin=example)
        self.run("notebook", "add", id, "The test is good.")
        self.run("notebook", "branch", id, 2, "What if it is worse?", "--name", "doubt")
        self.run("notebook", "switch", id, "causal")
        self.run("notebook", "tag", id, "tests")
        for command in ("show", "summarise", "export"):
            self.run("notebook", command, id)
        self.run("notebook", "export", id, "--out", self.folder / "screening.md")
        self.run("notebook", "search", "rates")
        self.run("notebook", "list")

    def schedules(self):
        with Site(SHOP) as site:
            watching = ["watch", "What is the price?", "--url", site.url, "--when", "monthly"]
            id = self.run("schedule", "add", *watching, "--zone", "UTC")["id"]
            self.run("schedule", "run", id)
        self.run("schedule", "edit", id, "--minutes", 5)
        for command in ("show", "resume", "pause"):
            self.run("schedule", command, id)
        self.run("schedule", "list")

    def tools(self):
        work = written(self.folder / "work", flow_toml=FLOW)
        granted = ["--workspace", work, "--approve", "all", *self.flags]
        self.run("tools", "list")
        self.run("tools", "show", "grep")
        self.run("tools", "search", "roll a die")
        self.run("tools", "call", "write_file", "path=notes.txt", "content=Hello", *granted)
        self.run("ask", "Say hello.", *granted)
        self.run("skills", "list")
        self.run("skills", "show", "review")
        self.run("flow", work / "flow.toml", "--check")
        self.run("flow", work / "flow.toml", *granted)

    def servers(self):
        server = Path(__file__).with_name("mcp_server.py")
        self.run("tools", "servers", "add", "notes", "--", sys.executable, server)
        self.run("tools", "servers", "test", "notes")
        self.run("tools", "servers", "list")
        self.run("mcp", "config", "claude-code")
        self.run("mcp", "skill")
        self.run("mcp", "skill", "--to", self.folder / "skills")

    def building(self):
        Author(self.model, {"main.py": ADDER}, [ADDER_TESTS], arguments=["1", "2"])
        self.run("build", "Add two numbers.", "--out", self.folder / "adder", "--approve", "all", *self.flags)

    def batches(self):
        jobs = written(self.folder / "batch", jobs_csv="id,prompt,preset\na,Say hello.,quick\n")
        self.run("batch", jobs / "jobs.csv", *self.flags)

    def setting_up(self):
        self.run("--version")
        self.run("models", "test", *self.flags)
        self.run("models", "use", "openai-compat", "scripted", "--base-url", self.model.base_url)
        self.run("doctor", "--offline", exits=[0, 1])
        self.run("wander", exits=[2])

    def keys(self):
        """It needs a keyring."""
        self.run("keys", "set", "openai-compat", "--base-url", self.model.base_url, stdin="sk-tour\n")
        self.run("keys", "list")
        self.run("keys", "delete", "openai-compat", "--base-url", self.model.base_url)
        self.run("secrets", "set", "https://shop.example", "password", stdin="open sesame\n")
        self.run("secrets", "list")
        self.run("secrets", "delete", "https://shop.example", "password")
        self.run("serve", "--show-key")

    def deleting(self):
        """The last of each kind that the other parts have left. It uses the system's trash."""
        kinds = [
            (["journal"], "entries", "id"),
            (["notebook"], "notebooks", "run"),
            (["runs"], "runs", "run"),
            (["memory"], "memories", "key"),
            (["routine"], "routines", "name"),
            (["schedule"], "schedules", "id"),
            (["profiles"], "profiles", "name"),
            (["prompts"], "prompts", "name"),
            (["browser"], "profiles", "name"),
            (["tools", "servers"], "servers", "name"),
        ]
        for group, field, key in kinds:
            for each in [each for each in self.run(*group, "list")[field] if not each.get("shipped")][-1:]:
                self.run(*group, "delete", each[key])

    def moving(self):
        backup = self.run("journal", "backup", self.folder / "last.zip")["backup"]
        self.run("journal", "restore", backup)
        self.run("journal", "move", self.folder / "vault")
