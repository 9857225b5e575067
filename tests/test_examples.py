"""The examples in the README and the manual, put to the real command line, Python and readers."""

import ast
import asyncio
import inspect
import json
import re
import sqlite3
import tomllib
from contextlib import closing, suppress
from unittest.mock import MagicMock

import pytest
import typer

from deepthink import engine as public
from deepthink.agent.batch.jobs import jobs_in
from deepthink.agent.browsing.driving import Driver
from deepthink.agent.browsing.routines.routine import read_routine
from deepthink.agent.flows.file import read_flow
from deepthink.agent.tools.outside.plugins import GROUP
from deepthink.app.cli.usage import Group
from deepthink.engine.errors import InputError
from deepthink.engine.modes.mode import Mode
from deepthink.engine.modes.modes import PLUGINS, checked, every_mode
from deepthink.engine.reasoning.evolving.items import items_in
from deepthink.engine.settings_file import load_settings
from tests.support.documents import docx, word_paragraph
from tests.support.examples import PAGES, blocks_of, lines_of, mentions_of
from tests.support.hosts import hosted
from tests.support.inquiries import BRIDGE, honest, written
from tests.support.loop import wait
from tests.support.pdf import make_pdf
from tests.support.reference import every_command

COMMANDS = dict(every_command())
# Only these are run, so that a new example cannot reach out of the test by accident.
LOCAL = re.compile(
    r"(ask|rank|mutate|think|notebook|journal|memory|profiles|prompts|skills|read|batch jobs.csv --out"
    r"|research .*--no-search|flow .*--check|mcp (config|skill)|schedule add (explore|research|digest)"
    r"|tools (list|show|search|call))\b"
)
# The web, a hosted model, an earlier file that the page only names, or hundreds of calls.
NOT_LOCAL = re.compile(r"://|--mix|--role-model|--provider|journal restore|balanced --tests|--out review.pdf")
SMALLER = {"evolve": ["--population=2", "--generations=1", "--items=1", "--held-out=1"]}


def having(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.name)


def blocks_in(page, *languages):
    return [(language, text) for language, text in blocks_of(page) if language in languages]


def local_lines_of(page):
    return [line for line in lines_of(page) if LOCAL.match(str(line)) and not NOT_LOCAL.search(str(line))]


def command_of(words):
    """The command that they begin with, and the rest."""
    name = ""
    while words and isinstance(COMMANDS[name], Group) and not words[0].startswith("-"):
        name, words = f"{name} {words[0]}".strip(), words[1:]
        if name not in COMMANDS:
            raise typer.BadParameter(f"there is no command {name}")
    return COMMANDS[name], [word for word in words if word not in ("--json", "--debug", "--help")]


def test_every_command_line_parses():
    lines, wrong = [(page, line) for page in PAGES for line in lines_of(page)], []
    for page, line in lines:
        try:
            command, rest = command_of(line.arguments)
            command.make_context("deepthink", rest)
        except typer.TyperException as error:
            wrong.append(f"{page.name}: {line}: {error.format_message()}")
    assert len(lines) > 100 and wrong == []


def test_every_command_in_a_sentence_exists_with_its_flags():
    mentions, wrong = [(page, words) for page in PAGES for words in mentions_of(page)], []
    for page, words in mentions:
        try:
            command, rest = command_of(words)
            flags = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
            wrong += [f"{page.name}: {word}" for word in rest if word.startswith("--") and word not in flags]
        except typer.TyperException as error:
            wrong.append(f"{page.name}: {error.format_message()}")
    assert len(mentions) > 30 and wrong == []


@pytest.fixture
def desk(tmp_path, monkeypatch, scripted):
    """A current folder with the files that the examples name, and the scripted model as the usual one."""
    folder = written(
        tmp_path / "desk",
        notes_txt=BRIDGE,
        problem_md="Write twice(n).",
        solution_py="def twice(n): return n * n",
        check_py="assert twice(3) == 6",
        orders_csv="item,total\nkettle,39\n",
        mine_csv="question,answer\n" + "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(4)),
        lease_pdf=make_pdf(["The lease ends in May."]),
        paper_pdf=make_pdf(["Owls hunt at dusk."]),
        notes_pdf=make_pdf(["Oolong is made by partly oxidising the leaves."]),
        more_pdf=make_pdf(["The leaves of oolong are rolled."]),
        notes_docx=docx(word_paragraph("The rent is due monthly.")),
    )
    written(folder / "proofs", one_md="Suppose that it were rational.")
    written(folder / "shop", cart_py="class Cart:\n    def total(self):\n        return 0\n")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY)")
    monkeypatch.chdir(folder)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(written(tmp_path / "user")))
    for name, value in scripted.choice.items():
        monkeypatch.setenv(f"DEEPTHINK_{name.upper()}", value)
    scripted.script |= honest() | {"chat": agreeable}
    return folder


def agreeable(request):
    if "winner" in json.dumps(request.get("response_format")):
        return {"critique_a": "Short.", "critique_b": "Short.", "winner": "A"}
    return "Answer: yes" if re.search("(?i)yes or no|true or false", json.dumps(request)) else "Answer: 391"


@pytest.mark.timeout(400)
@having(local_lines_of)
def test_commands_that_need_only_this_computer_run(page, desk, run_command, deepthink):
    for _, text in blocks_in(page, "toml"):
        (desk / "release.toml").write_text(text, encoding="utf-8")
    (desk / "jobs.csv").write_text("prompt,preset\nSay hello.,quick\n")
    lines, known = local_lines_of(page), {}
    if any(line.arguments[0] == "journal" for line in lines):
        note = "A garbage collection is triggered by allocations. I have read that locks guard data."
        known["ENTRY"] = deepthink("journal", "new", "Locks", note)[1]["id"]
    for line in lines:
        words = [known.get(word, word) for word in line.arguments]
        words += [flag for word in words if "--plan" not in words for flag in SMALLER.get(word, ())]
        code, printed = run_command(*words, stdin="Name a number.")
        assert code == 0, f"{line}: {deepthink(*words, stdin='Name a number.')}"
        if line.file:
            (desk / line.file).write_text(printed, encoding="utf-8")
        if line.variable:
            known |= dict.fromkeys((f"${line.variable}", line.variable.upper()), printed.strip())


@having(lambda page: blocks_in(page, "python"))
def test_python_runs(page, desk, engine, lent_workers, monkeypatch):
    monkeypatch.setattr(asyncio, "run", lambda work, run=asyncio.run: _run_here(work, run))
    monkeypatch.setitem(vars(public), "Deepthink", lent_workers)
    for _, text in blocks_in(page, "python"):
        names = {"Deepthink": lent_workers, "dt": engine, "task": "Name a number.", "__name__": __name__}
        going = eval(compile(text, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(going):
            wait(going)
        for mode in (each for each in names.values() if isinstance(each, Mode)):
            assert mode.solve(checked(mode, mode.example)).result
        assert not getattr(names.get("result"), "error", None)


def _run_here(work, run):
    """On the suite's loop, unless this is another thread, which has none."""
    with suppress(RuntimeError):
        asyncio.get_event_loop_policy().get_event_loop()
        return wait(work)
    return run(work)


def read_toml(page, path):
    if entry_points := tomllib.loads(path.read_text(encoding="utf-8")).get("project"):
        assert entry_points["entry-points"].keys() <= {GROUP, PLUGINS}
    elif reader := {"flows.md": read_flow, "routines.md": read_routine}.get(page.name):
        assert reader(path)
    else:
        assert load_settings(path).warning is None


def objects_in(text):
    while text := text.strip():
        found, end = json.JSONDecoder().raw_decode(text)
        yield found
        text = text[end:]


def fits(mode, data):
    with suppress(InputError):
        return checked(mode, data)


async def read_json(data, open_engine):
    if "action" in data:
        tool = Driver(MagicMock(), MagicMock(), "en")._registry.tools[data.pop("action")]
    elif "tool" in data:
        async with hosted(await open_engine()) as host:
            assert "calls" in await host("job_plan", **data)
        return
    else:
        assert any(fits(mode, data) for mode in every_mode().values()), f"{data} fits no mode."
        return
    tool.check_names(data)
    tool.checked(data)


@having(lambda page: blocks_in(page, "json", "toml", "csv"))
def test_data_is_taken_by_its_reader(page, desk, open_engine):
    for language, text in blocks_in(page, "json", "toml", "csv"):
        (path := desk / f"example.{language}").write_text(text, encoding="utf-8")
        if language == "toml":
            read_toml(page, path)
        elif language == "csv":
            assert jobs_in(path, {"kind": "ask"}) if page.name == "batch.md" else items_in(path)
        else:
            for data in objects_in(text):
                wait(read_json(data, open_engine))
