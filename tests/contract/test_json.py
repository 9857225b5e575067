"""The fields that `--json` gives and the front matter that is written, gathered from real runs."""

from collections import defaultdict

import pytest

from deepthink.agent.journal.front import header_of
from deepthink.app.cli.usage import Group
from deepthink.engine.models import servers
from deepthink.engine.models.providers import Choice
from tests.contract.shapes import of_value
from tests.contract.snapshot import Snapshot
from tests.support.reference import every_command
from tests.support.tour import Tour

TOURS = {
    "browsing": ("exploring", "tasks", "driving", "schedules", "deleting"),
    "answering": ("asking", "searching", "researching", "batches", "thinking", "deleting"),
    "working": ("journal", "tools", "building", "moving"),
    "setting-up": ("servers", "keys", "setting_up", "deleting"),
}
# Their keys are data, or they have a file of their own here.
OPAQUE = {"data", "result", "parameters", "values", "config", "options", "input", "cells", "extra", "steps"}
OPAQUE |= {"diagrams", "tables", "solution", "ends"}
# Objects that many commands give, which are recorded once.
SHARED = {"usage": "usage", "approval": "approval", "events": "event", "trace": "stage", "span": "span"}
NOT_RECORDED = {
    # They print an input, or what another command does.
    *("notebook input", "notebook summarize", "runs resume", "runs replay"),
    # They wait for a person or a signal, or need a download or a tool that the agent wrote.
    *("quick", "browser sign-in", "worker", "schedule serve"),
    *("models download", "models delete", "tools delete"),
}


class Recorder:
    """Runs commands for a tour, and notes what they give."""

    def __init__(self, deepthink, home):
        self.facts = defaultdict(dict)
        self._deepthink = deepthink
        self._home = home
        self._names = names_of_commands()

    def __call__(self, *arguments, stdin=""):
        code, printed = self._deepthink(*arguments, stdin=stdin)
        words = " ".join(map(str, arguments)) + " "
        name = max(
            (each for each in self._names if words.startswith(f"{each} ")), key=len, default="--version"
        )
        if name not in NOT_RECORDED and "--example" not in arguments:
            owner = "bad usage" if code == 2 else f"deepthink {name}"
            of_value(printed, OPAQUE | SHARED.keys(), found=self.facts[owner])
            self._note_shared(printed)
        for entry in self._home.journal.glob("*.md"):
            values = header_of(entry.read_text(encoding="utf-8")).values
            self.facts[f"the front matter of kind {values['kind']}"] |= {key: set() for key in values}
        return code, printed

    def _note_shared(self, value):
        for name, field in value.items() if isinstance(value, dict) else ():
            for item in field if isinstance(field, list) else [field]:
                if name in SHARED and isinstance(item, dict):
                    of_value(item, OPAQUE, found=self.facts[f"any {SHARED[name]}"])
                elif name not in OPAQUE:
                    self._note_shared(item)


def names_of_commands():
    return {name for name, each in every_command() if not isinstance(each, Group)}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("tour", TOURS)
def test_what_commands_give(check, deepthink, scripted, home, tmp_path, monkeypatch, request, tour):
    async def one_server():
        return [(Choice.of(**scripted.choice), ["scripted"])]

    run = Recorder(deepthink, home)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "trash"))
    if "keys" in TOURS[tour]:
        request.getfixturevalue("secret_service")
        monkeypatch.setattr(servers, "running_servers", one_server)
        run("models", "list")
    Tour(run, scripted, tmp_path).go(*TOURS[tour])
    check(f"json-{tour}", run.facts)


def test_every_command_is_on_a_tour():
    owners = {owner for tour in TOURS for owner in Snapshot.named(f"json-{tour}").read()}
    missing = {name for name in names_of_commands() - NOT_RECORDED if f"deepthink {name}" not in owners}
    assert not missing, "Run it in tests/support/tour.py, and record it."
