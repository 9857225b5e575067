import csv
import json
import os
import re
import signal
import threading
import time

import pytest

from deepthink.agent.batch.cluster import parcels, submitting
from deepthink.agent.batch.jobs import jobs_in
from deepthink.engine.errors import InputError
from tests.support.model import ScriptedModel, last_words, refusal
from tests.support.temporal import dev_server

FACTS = "The Brindle kettle holds 1.7 litres of water and boils it in four minutes."
REPORT = {"kind": "report", "question": "How much water does the Brindle kettle hold?", "search": False}


def flags(model):
    return [f"--{name.replace('_', '-')}={value}" for name, value in model.choice.items()]


def listing(folder, *jobs):
    (folder / "kettle.md").write_text(FACTS)
    (path := folder / "jobs.jsonl").write_text("".join(f"{json.dumps(job)}\n" for job in jobs))
    return path


def questions(*texts):
    return [{"prompt": text, "preset": "quick"} for text in texts]


def wait_for(condition):
    while not condition():
        time.sleep(0.05)


def test_jobs_run_side_by_side_and_a_second_try_does_only_what_failed(deepthink, scripted, tmp_path):
    path, out = tmp_path / "jobs.csv", tmp_path / "results.csv"
    path.write_text("ID;Question;Preset;Answer\na;One?;quick;1\nb;Two?;quick;2\nc;Three?;quick;3\n")
    together = threading.Barrier(3, timeout=60)

    def answer(call):
        together.wait()
        return refusal(400, "No.") if "Two" in last_words(call) else "=1+1"

    scripted.script["chat"] = answer
    code, first = deepthink("batch", path, "--out", out, *flags(scripted))
    assert (code, [job["status"] for job in first["jobs"]]) == (1, ["done", "failed", "done"])
    assert "only copied: answer" in first["notices"][0]

    scripted.calls.clear()
    scripted.script["chat"] = "Fine."
    code, second = deepthink("batch", path, "--out", out, *flags(scripted))
    assert (code, second["run"], second["usage"]["calls"]) == (0, first["run"], 3)
    assert [last_words(call) for call in scripted.calls] == ["Two?"]
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["id"], row["answer"], row["given answer"]) for row in rows] == [
        ("a", "'=1+1", "1"),
        ("b", "Fine.", "2"),
        ("c", "'=1+1", "3"),
    ]

    assert deepthink("batch", path, "--out", out, *flags(scripted))[0] == 2
    assert deepthink("batch", path, *flags(scripted))[1]["run"] != first["run"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_batch_that_was_cut_short_is_resumed_as_a_run(deepthink, started, scripted, tmp_path, ending):
    scripted.script["chat"] = lambda call: scripted.hang(call) if "Slow" in last_words(call) else "Fine."
    path = listing(tmp_path, *questions("Quick?", "Slow?", "Last?"))
    process = started("batch", path, "--jobs=1", *flags(scripted))
    wait_for(lambda: len(scripted.calls) == 2)
    os.killpg(process.pid, ending)
    process.communicate()

    scripted.script["chat"] = "Later."
    (run,) = (each["run"] for each in deepthink("runs", "list")[1]["runs"] if each["kind"] == "batch")
    code, result = deepthink("runs", "resume", run)
    assert (code, [job["answer"] for job in result["jobs"]]) == (0, ["Fine.", "Later.", "Later."])
    assert len(deepthink("runs", "list")[1]["runs"]) == 4


def test_a_model_that_fails_everything_ends_it_early(deepthink, scripted, tmp_path):
    scripted.script["chat"] = refusal(401, "Bad key.")
    path = listing(tmp_path, *questions(*(f"Question {number}?" for number in range(30))))
    code, result = deepthink("batch", path, *flags(scripted))
    assert code == 1 and "in a row" in result["error"] and result["jobs"][-1]["status"] == "queued"


@pytest.mark.parametrize(
    ("job", "problem"),
    [
        ({"prompt": "A?", "depth": 9}, "Line 2 .*depth"),
        ({"prompt": "A?", "kind": "shop"}, "no kind “shop”"),
        ({"note": "A?"}, "nothing to do"),
        ({"topic": "Owls", "kind": "explore", "until_stopped": True}, "cannot be used in a batch"),
        ({"prompt": "A?", "agent": True}, "“agent” cannot be used"),
        ({"prompt": "A?", "model": "other"}, "“model” cannot be used"),
        ({"prompt": "A?", "no-code": True}, "give “code” as false"),
        ({"prompt": "A?", "tests": "checks.py"}, "the code itself"),
        ({"prompt": "A?", "n": 1}, "tournament.n"),
        ({"prompt": "A?", "schema": "{oops"}, "not valid JSON"),
    ],
)
def test_a_bad_line_is_named_before_anything_runs(tmp_path, job, problem):
    with pytest.raises(InputError, match=problem):
        jobs_in(listing(tmp_path, *questions("Fine?"), job), {"kind": "ask"})


def test_a_spreadsheets_decimal_comma_is_read(tmp_path):
    (path := tmp_path / "jobs.csv").write_text("prompt;max cost\nWhy?;0,25\nHow?;1\n")
    assert [job.asking.max_cost for job in jobs_in(path, {"kind": "ask"})] == [0.25, 1]


def test_a_parcel_that_is_too_large_loses_what_matters_least(monkeypatch):
    rows = {"events": [("2026-01-01T00:00:00Z", "x", 1, "{}")], "steps": [], "texts": [(FACTS, "", "")]}
    about = dict.fromkeys(("kind", "title", "created", "usage"), "")
    parcel = parcels.Parcel(status="done", pictures=[os.urandom(3000).hex()], **about, **rows)
    monkeypatch.setattr(parcels, "LARGEST", 1000)
    small = parcels._unpacked(parcels._within_limit(parcel))
    assert not small.pictures and small.texts == parcel.texts and "pictures were left" in small.events[-1][3]


def test_a_killed_workers_job_is_finished_by_another_and_enters_the_journal_once(
    deepthink, started, offline_home, tmp_path, monkeypatch
):
    def worker(name, model):
        (home := tmp_path / name).mkdir()
        (home / "settings.toml").write_bytes(offline_home.settings.read_bytes())
        with monkeypatch.context() as patch:
            patch.setenv("DEEPTHINK_HOME", str(home))
            return started("worker", "--temporal", address, "--jobs=1", *flags(model))

    def relieve():
        wait_for(lambda: stuck.calls)
        first.kill()
        later.append(worker("second", willing))

    monkeypatch.setattr(submitting, "PATIENCE_SECONDS", 8)
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text(f"<title>Kettles</title><main><h1>Kettles</h1><p>{FACTS}</p></main>")
    exploration = {"kind": "explore", "topic": "Brindle kettle", "start": "site", "steps": 2}
    path = listing(tmp_path, REPORT | {"file": "kettle.md"}, exploration, *questions("Well?"))
    with dev_server() as address, ScriptedModel() as stuck, ScriptedModel() as willing:
        stuck.script = {"chat": stuck.hang}
        first, later = worker("first", stuck), []
        relief = threading.Thread(target=relieve)
        relief.start()
        code, result = deepthink("batch", path, "--temporal", address)
        relief.join()
        (second,) = later
        second.send_signal(signal.SIGINT)
        assert json.loads(second.communicate()[0]) == {"jobs": 3}

    report, explored, asked = result["jobs"]
    assert code == 0 and {job["worker"].rpartition(":")[2] for job in result["jobs"]} == {str(second.pid)}
    assert FACTS in report["answer"] and asked["answer"] == "Hello there."
    entries = sorted(map(str, offline_home.journal.glob("*.md")))
    assert entries == sorted([report["entry"], explored["entry"]])
    assert len(deepthink("journal", "search", "litres")[1]["entries"]) == 2
    assert deepthink("runs", "replay", asked["run"])[1]["answer"] == "Hello there."
    assert not [each for each in (tmp_path / "second").rglob("*") if each.suffix in (".md", ".log", ".jpg")]


def test_odd_ids_and_paths_in_a_list_are_taken_as_they_are(tmp_path):
    lines = [{"id": 0, "prompt": "One?"}, REPORT | {"file": "~no-such-user/a"}]
    jobs = jobs_in(listing(tmp_path, *lines, {"kind": "explore", "start": "x" * 300}), {"kind": "ask"})
    assert (jobs[0].id, jobs[1].options["files"]) == ("0", [str(tmp_path / "~no-such-user/a")])


def test_results_that_could_not_be_written_cost_no_second_call(deepthink, scripted, tmp_path):
    out = tmp_path / "results.csv"
    command = ("batch", listing(tmp_path, *questions("One?")), "--out", out, *flags(scripted))
    scripted.script["chat"] = lambda _call: out.mkdir() or "Fine."
    assert deepthink(*command)[0] == 1
    out.rmdir()
    assert (deepthink(*command)[0], len(scripted.calls)) == (0, 1) and "Fine." in out.read_text()


@pytest.mark.parametrize("way", ["flag", "column", "resume"])
def test_a_raised_limit_holds_for_the_jobs_that_are_left(deepthink, scripted, tmp_path, way):
    def batch(most):
        limit = {"max_calls": most} if way == "column" else {}
        easy, hard = questions("Easy?", "Hard?")
        path = listing(tmp_path, easy | {"max_calls": 1}, hard | limit)
        more = [] if limit else [f"--max-calls={most}"]
        return deepthink("batch", path, *more, *flags(scripted))

    _, first = batch(0)
    assert [job["status"] for job in first["jobs"]] == ["done", "stopped"]
    scripted.calls.clear()
    code, second = deepthink("runs", "resume", first["run"], "--max-calls=9") if way == "resume" else batch(9)
    assert (code, second["run"], len(scripted.calls)) == (0, first["run"], 1)


def test_a_question_gets_its_files_its_system_prompt_and_its_sizes(deepthink, scripted, tmp_path):
    path = listing(tmp_path, questions("How much?")[0] | {"file": "kettle.md", "system": "Be a pirate."})
    code, result = deepthink("batch", path, *flags(scripted))
    sent = json.dumps(scripted.calls)
    assert (code, result["notices"]) == (0, []) and FACTS in sent and "Be a pirate." in sent

    (path := tmp_path / "jobs.csv").write_text("prompt,strategy,n\nWhy?,tournament,4\n")
    assert [job.asking.tournament.n for job in jobs_in(path, {"kind": "ask"})] == [4]


@pytest.mark.parametrize(
    "job",
    [
        {"prompt": "A?", "profile": "nosuch"},
        {"prompt": "A?", "file": "nosuch.pdf"},
        {"prompt": "A?", "image": "nosuch.png"},
        REPORT | {"file": "kettle.md|nosuch.pdf"},
        {"kind": "explore", "start": "nosuch.html"},
    ],
)
def test_what_this_machine_lacks_is_named_before_any_call(deepthink, scripted, tmp_path, job):
    code, result = deepthink("batch", listing(tmp_path, *questions("Fine?"), job), *flags(scripted))
    assert (code, scripted.calls) == (2, []) and re.search("Job 2: .*nosuch", json.dumps(result))


@pytest.mark.parametrize("note", ["NaN", "[-Infinity, 1e999]", r'"x\ud83d"', r'{"\ud83d": 1}'])
def test_json_that_cannot_be_stored_as_it_is_does_not_break_a_batch(deepthink, scripted, tmp_path, note):
    (path := tmp_path / "jobs.jsonl").write_text(f'{{"prompt": "A?", "preset": "quick", "note": {note}}}')
    command = ("batch", path, "--out", tmp_path / "results.csv", *flags(scripted))
    scripted.script["chat"] = refusal(400, "No.")
    _, first = deepthink(*command)
    scripted.script["chat"] = "Fine."
    code, second = deepthink(*command)
    assert (code, second["run"]) == (0, first["run"])
