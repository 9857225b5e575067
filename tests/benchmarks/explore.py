"""Real explorations of Debian's documentation packages, with the built-in model and at human pace.

    apt-get install python3.11-doc sqlite3-doc debian-handbook
    python -m tests.benchmarks.explore --out DIR [CASE]...

Each case's result is kept in DIR and is not run again, and DIR/journal holds the entries.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import lxml.html

from deepthink.agent import explore
from deepthink.agent.journal.entry import read_entry
from deepthink.agent.journal.markup import escape
from deepthink.engine import Deepthink
from deepthink.engine.language import phrases

PYTHON, SQLITE, HANDBOOK = "python3.11/html", "sqlite3", "debian-handbook/html/de-DE"
# The runs share a journal, so a later one says what it has built on.
INHERITING = ("built_on", "passed_over")


class Case(NamedTuple):
    """A quote counts as on the topic if it matches `words`, which the explorer never sees."""

    site: str
    topic: str | None
    words: str
    steps: int = 25


CASES = {
    "memory": Case(
        PYTHON, "how Python frees memory", r"garbage|free[sd]?\b|freeing|dealloc|reference c|\bgc\b"
    ),
    "threads": Case(PYTHON, "how threads share data safely", r"thread|\block|\bGIL\b"),
    "text": Case(PYTHON, "how text is encoded as bytes", r"encod|decod|codec|unicode|utf-"),
    "errors": Case(PYTHON, "how exceptions are raised and caught", r"except|handler|traceback"),
    "time": Case(PYTHON, "time zones and daylight saving", r"time ?zone|daylight|\bDST\b|\bUTC\b|tzinfo"),
    "testing": Case(SQLITE, "how SQLite is tested", r"\btest|fuzz|coverage"),
    "locks": Case(SQLITE, "how locks let readers and writers share a database", r"lock|reader|writer"),
    "german": Case(
        HANDBOOK,
        "Wie schützt man einen Server vor Angriffen?",
        r"angr|attack|sicher|secur|firewall|schutz|schütz",
    ),
    "free": Case(PYTHON, None, "", steps=150),
}


def is_verbatim(quote, url, folder):
    """Checked against the file itself, by another parser than the browser's."""
    path = folder / unquote(urlsplit(url).path).lstrip("/")
    text = lxml.html.fromstring((path / "index.html" if path.is_dir() else path).read_bytes()).text_content()
    return "".join(quote.split()) in "".join(text.split())


def unaccounted(entry, discoveries, language):
    """What is left of the account once its cited notes and the shipped phrases are taken out."""
    table = phrases(language) | {name: phrases(language, "recall")[name] for name in INHERITING}
    account = read_entry(entry)[1].partition(f"## {table['discoveries']}")[0]
    account = re.sub(r"(?m)^(#.*|\*.*\*|- )", "", account)
    for number, discovery in enumerate(discoveries, 1):
        note = escape(discovery.note)
        for form in (note, note[0].lower() + note[1:]):
            account = account.replace(f"{form}[^{number}]", "")
    account = re.sub(r"\[[^\]]*\]\([^)]*\.md\)", "entry", account)
    account = re.sub(r"[“„«].*?[”“»]", "title", account)
    frames = [text for value in table.values() for text in ([value] if isinstance(value, str) else value)]
    frames += [f"{text.rpartition(' ')[0]}:" for text in table["learned"] + table["added"]]
    for frame in sorted((text for text in frames if " " in text and text[0] != "{"), key=len, reverse=True):
        account = re.sub(re.sub(r"\\\{\w+\\\}", r"[^.\\n]+?", re.escape(frame)), "", account)
    return " ".join(account.split())


async def measure(case, docs, model):
    events, began = [], time.monotonic()
    async with Deepthink(provider="builtin", model=model) as engine:
        options = {"start": docs / case.site, "steps": case.steps, "pace": "human", "seed": 1}
        result = await explore(case.topic, **options, engine=engine, on_event=events.append)
    seconds = time.monotonic() - began
    data = {kind: [event.data for event in events if event.type == kind] for kind in {e.type for e in events}}
    found = result.discoveries
    return {
        "status": result.status,
        "entry": str(result.entry),
        "steps": result.steps,
        "pages": [urlsplit(page.url).path for page in result.pages],
        "discoveries": len(found),
        "on_topic": sum(bool(re.search(case.words, each.quote, re.I)) for each in found)
        if case.words
        else None,
        "verbatim": sum(is_verbatim(each.quote, each.url, docs / case.site) for each in found),
        "reworded": sum(each.note != each.quote for each in found),
        "unaccounted": unaccounted(result.entry, found, data["explore.began"][0]["language"]),
        "median_step": statistics.median(step["seconds"] for step in data["explore.step"]),
        "seconds": seconds,
        "model_seconds": sum(call["seconds"] for call in data.get("model.called", [])),
    }


def row(name, result):
    pages, found, seconds = len(result["pages"]), result["discoveries"], result["seconds"]
    cells = [CASES[name].topic or "(no topic)", result["steps"], pages, found, result["on_topic"] or "–"]
    cells += [result["verbatim"], len(result["unaccounted"].split()), f"{result['median_step']:.1f}"]
    cells += [
        f"{seconds / pages:.0f}",
        f"{seconds / max(1, found):.0f}",
        f"{result['model_seconds'] / seconds:.2f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/doc"), help="where the packages are")
    parser.add_argument("--model", default="smollm2-1.7b")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.environ["DEEPTHINK_HOME"] = str(arguments.out)
    print("| Topic | Steps | Pages | Discoveries | On topic | Verbatim | Loose words |", end=" ")
    print("Median step, s | s a page | s a discovery | Model's share |\n" + "|---" * 11 + "|")
    for name in arguments.cases or CASES:
        kept = arguments.out / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(asyncio.run(measure(CASES[name], arguments.data, arguments.model))))
        print(row(name, json.loads(kept.read_text())), flush=True)


if __name__ == "__main__":
    main()
