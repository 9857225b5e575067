"""Fuzzing the parsers that we wrote, for a bounded time.

    python -m tests.benchmarks.fuzz [TARGET]... [--seconds N] [--seed N] [--out DIR]

Samples of good input are damaged, and other input is made up. Anything but a result or the parser's declared
error is a finding, and so is a call of over two seconds. The shortest input of each is saved, and the exit
code is 1. Seconds are processor time, and `--seconds` is shared among the targets. Linux and macOS only.
"""

import argparse
import io
import json
import re
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from itertools import filterfalse
from pathlib import Path

import hypothesis
from hypothesis import strategies as st

from tests.benchmarks.fuzz_targets import targets
from tests.support.documents import zipped

HANG_SECONDS = 2
LONGEST = 30_000
TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
NUMBERS = ["0", "-1", "", "99999999999", "1e999", "nan", "1.5", "²", "٣", "9" * 5000, "1e-400", "65536"]
SIGNS = [*"\0\t\n\r \"'`\\/{}[]()<>$%&*#:;,.-+=^|_~!?", "\u2028", "\u202e", "😀", "İ", "ß", "\x85", "\\ud800"]

PLACES = st.integers(0, 9999)
EDITS = st.lists(
    st.tuples(
        st.sampled_from(["insert", "replace", "drop", "copy", "repeat", "number", "cut"]),
        PLACES,
        PLACES,
        st.sampled_from(SIGNS) | st.sampled_from(NUMBERS) | st.text(max_size=3),
    ),
    min_size=1,
    max_size=4,
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*SIGNS, *NUMBERS, "text"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
    max_leaves=3,
)


class Hang(BaseException):
    """No parser's own handler catches it."""


def damaged_text(text, edits):
    for how, place, other, junk in edits:
        tokens = TOKEN.findall(text) or [""]
        at, span = place % len(tokens), 1 + other % 4
        numbers = [index for index, token in enumerate(tokens) if token.isdigit()] or [at]
        match how:
            case "insert":
                tokens.insert(at, junk)
            case "replace":
                tokens[at] = junk
            case "drop":
                del tokens[at : at + span]
            case "copy":
                tokens[at] = tokens[other % len(tokens)]
            case "repeat":
                tokens[at:at] = tokens[at : at + span] * (3, 300, 5000)[other % 3]
            case "number":
                tokens[numbers[place % len(numbers)]] = NUMBERS[other % len(NUMBERS)]
            case "cut":
                del tokens[at:]
        text = "".join(tokens)[: len(text) + LONGEST]
    return text


def damaged_bytes(data, edits):
    """An archive stays whole, so that the damage reaches what is inside."""
    if data.startswith(b"PK") and edits[0][2] % 10:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        name = list(parts)[edits[0][2] // 10 % len(parts)]
        return zipped(parts | {name: damaged_bytes(parts[name], edits)})
    return damaged_text(data.decode(errors="surrogateescape"), edits).encode(errors="surrogateescape")


def damaged_value(value, changes):
    """JSON that stays JSON, with some of its parts replaced or removed."""
    value = json.loads(json.dumps(value))
    for place, new in changes:
        if slots := list(slots_in(value)):
            holder, key = slots[place % len(slots)]
            holder[key] = new
            if place % 5 == 0:
                del holder[key]
    return json.dumps(value)


def slots_in(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots_in(value[key])


def inputs(sample):
    if callable(sample):
        return st.randoms(use_true_random=True).map(sample)
    if isinstance(sample, dict):
        changes = st.lists(st.tuples(PLACES, VALUES), min_size=1, max_size=3)
        return changes.map(lambda each: damaged_value(sample, each))
    return EDITS.map(
        lambda each: (damaged_bytes if isinstance(sample, bytes) else damaged_text)(sample, each)
    )


def hang(*_):
    raise Hang


def finding_in(target, given):
    """What went wrong and where in our code, if anything did."""
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        target.parse(given)
    except target.declared:
        pass
    except (Exception, Hang) as error:  # noqa: BLE001 - that is what is looked for
        if isinstance(error, Hang) and target.has_deadline:
            return None
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        ours = [frame for frame in frames if frame.f_globals["__name__"].startswith("deepthink.")] or frames
        return f"{type(error).__name__} in {ours[-1].f_globals['__name__']}.{ours[-1].f_code.co_qualname}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def fuzz(target, seconds, seed):
    """How many inputs were tried, and the shortest of each finding."""
    for sample in filterfalse(callable, target.samples):
        # This loads the libraries, and shows that the samples are good.
        target.parse(json.dumps(sample) if isinstance(sample, dict) else sample)
    findings, tried, due = {}, 0, time.process_time() + seconds

    @hypothesis.settings(
        max_examples=200,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.one_of(*map(inputs, target.samples)))
    def batch(given):
        nonlocal tried
        if time.process_time() < due:
            tried += 1
            if finding := finding_in(target, given):
                findings[finding] = min(findings.get(finding, given), given, key=len)

    while time.process_time() < due:
        hypothesis.seed(f"{seed} {tried}")(batch)()
    return tried, findings


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="TARGET")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir(), "deepthink-fuzz"))
    arguments = parser.parse_args()
    signal.signal(signal.SIGVTALRM, hang)
    with tempfile.TemporaryDirectory() as scratch:
        known, found = targets(Path(scratch)), 0
        if unknown := set(arguments.names) - known.keys():
            parser.error(f"there is no target {unknown.pop()}; there are {', '.join(known)}")
        chosen = {name: known[name] for name in arguments.names or known}
        shares = sum(target.share for target in chosen.values())
        for name, target in chosen.items():
            tried, findings = fuzz(target, arguments.seconds * target.share / shares, arguments.seed)
            print(f"{name}: {tried} inputs, {len(findings)} findings", flush=True)
            for finding, given in findings.items():
                found += 1
                arguments.out.mkdir(parents=True, exist_ok=True)
                file = arguments.out / f"{name}-{arguments.seed}-{found}"
                file.write_bytes(given if isinstance(given, bytes) else given.encode())
                print(f"  {finding}: {file}", flush=True)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
