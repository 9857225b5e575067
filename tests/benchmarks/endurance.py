"""Whether a long exploration in the real window grows in memory, slows down, or leaves a process behind.

    xvfb-run -s "-screen 0 1280x820x24" python -m tests.benchmarks.endurance [--steps 2000]

The window runs in a process of its own, on an endless loopback site and with the scripted model, so the
figures show overhead alone. This process serves both and measures, and is not counted. Linux only.
"""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from deepthink.browser.launch import is_alive
from deepthink.engine.settings_file import change_settings
from tests.support import endless
from tests.support.model import ScriptedModel
from tests.support.real_models import MODEL_CACHE
from tests.support.site import Site

WINDOW, TREE = "window", "whole tree"
# Tabs come and go, so memory at a step is the median of five samples over the steps that lead up to it.
_SAMPLED_EVERY, _SAMPLES = 5, 5
_FEWEST_STEPS = 30
_AIM = 1.15
_LINGERING_SECONDS = 5


class Step(NamedTuple):
    action: str
    wall: float
    cpu: float


def show_window(base_url, start):
    """The child: the real window, exploring until it is closed, with a line on stdout for each step."""
    from deepthink.app.window import startup
    from deepthink.app.window.session import Session, run_to_end

    def tell(event):
        if event.type == "explore.step":
            print(json.dumps(event.data), flush=True)

    class Telling(Session):
        async def _serve(self, engine):
            engine.subscribe(tell)
            return await super()._serve(engine)

    def ended(result):
        told = {"pages": len(result.pages), "discoveries": len(result.discoveries), "error": result.error}
        print(json.dumps(told), flush=True)
        session.end()

    application = startup.application(
        lambda: print("There is no display; use xvfb-run.", file=sys.stderr) or 1
    )
    choice = {"provider": "openai-compat", "model": "scripted", "base_url": base_url}
    wish = {"topic": endless.TOPIC, "start": start, "until_stopped": True, "policy": "guided", "seed": 1}
    shell, theme = startup.painted_shell(application, may_welcome=False)
    session = Telling(shell, theme, choice, explore=wish, on_result=ended)
    return run_to_end(application, session)


def kind_of(process):
    words = " ".join(process.cmdline()).split()
    if "run-driver" in words:
        return "Playwright's driver"
    if "deepthink.engine.workers.child" in words:
        return f"{words[-1]} worker"
    return "Chromium's renderers" if "--type=renderer" in words else "the rest of Chromium"


class Watch:
    """The window's process and all that descend from it."""

    def __init__(self, pid):
        self.window = psutil.Process(pid)
        self.seen = {self.window}
        self.steps = []
        # For each sampled step and kind of process, bytes by PSS and bytes that are mapped from no file.
        self.shared, self.own = {}, {}
        self._cpu = 0.0

    def take(self, told):
        tree = [self.window, *self.window.children(recursive=True)]
        self.seen.update(tree)
        before, self._cpu = self._cpu, sum(map(_cpu_seconds, tree))
        self.steps.append(Step(told["action"], told["seconds"], self._cpu - before))
        if (number := len(self.steps)) % _SAMPLED_EVERY == 0:
            self.shared[number], self.own[number] = self._memory(tree)

    def left(self):
        due = time.monotonic() + _LINGERING_SECONDS
        while (living := list(filter(is_alive, self.seen))) and time.monotonic() < due:
            time.sleep(0.1)
        return living

    def _memory(self, tree):
        shared, own = Counter(), Counter()
        for process in tree:
            with suppress(psutil.Error):
                kind, memory = (
                    WINDOW if process is self.window else kind_of(process),
                    process.memory_full_info(),
                )
                shared.update({kind: memory.pss, TREE: memory.pss})
                own.update(dict.fromkeys([kind, TREE], memory.rss - memory.shared))
        return shared, own


def _cpu_seconds(process):
    """With that of its children that have ended."""
    with suppress(psutil.Error):
        return sum(process.cpu_times()[:4])
    return 0.0


def megabytes(samples, step, kind):
    latest = [number for number in samples if number <= step][-_SAMPLES:]
    return statistics.median(samples[number][kind] for number in latest) / 1e6


def report_memory(watch, early, last):
    print(f"\n| Memory, MB | PSS, step {early} | {last} | Ratio | Anonymous, {early} | {last} | Ratio |")
    print("|---" * 7 + "|")
    ratios = {}
    for kind in dict.fromkeys([WINDOW, *sorted(watch.shared[max(watch.shared)].keys() - {TREE}), TREE]):
        cells = [kind]
        for samples in (watch.shared, watch.own):
            before, after = (megabytes(samples, step, kind) for step in (early, last))
            ratios.setdefault(kind, ratio := after / before if before else float("inf"))
            cells += [f"{before:.0f}", f"{after:.0f}", f"{ratio:.2f}"]
        print("| " + " | ".join(cells) + " |")
    return max(ratios[WINDOW], ratios[TREE]) <= _AIM


def report_steps(steps, early):
    """The mean also counts what only some steps do, such as a new focus and rewriting the entry."""
    first, last = steps[early // 2 : early // 2 + early], steps[-early:]
    print(
        f"\n| Step, ms | Wall, steps {early // 2 + 1} to {early // 2 + early} | Last {early} | Ratio |",
        end="",
    )
    print(" CPU, the same steps | Last | Ratio |\n" + "|---" * 7 + "|")
    rows = [("median", statistics.median, None), ("mean", statistics.mean, None)]
    common = {step.action for step in first} & {step.action for step in last}
    rows += [(f"median “{action}”", statistics.median, action) for action in sorted(common)]
    for label, middle, action in rows:
        cells = [label]
        for field in ("wall", "cpu"):
            before, after = (
                1000 * middle(getattr(step, field) for step in part if action in (None, step.action))
                for part in (first, last)
            )
            cells += [f"{before:.0f}", f"{after:.0f}", f"{after / before:.2f}"]
        print("| " + " | ".join(cells) + " |")


def follow(window, watch, steps):
    """Close the window after the last step, and give what the exploration said at its end."""
    for told in map(json.loads, window.stdout):
        if "action" not in told:
            return told
        if (number := len(watch.steps) + 1) <= steps:
            watch.take(told)
            if number % 100 == 0:
                sizes = ", ".join(f"{kind} {size / 1e6:.0f}" for kind, size in watch.own[number].items())
                cpu = statistics.mean(step.cpu for step in watch.steps[-100:])
                print(f"Step {number}: {cpu * 1000:.0f} ms of CPU a step; anonymous MB: {sizes}", flush=True)
            if number == steps:
                window.send_signal(signal.SIGTERM)
    return {"error": "The window ended without a result."}


def measure(home, options):
    cache = home / "cache" if options.no_encoders else MODEL_CACHE
    settings = {"browser.pace": "instant", "models.mirror": str(home), "window.welcomed": True}
    change_settings(home / "settings.toml", settings)
    environment = os.environ | {"DEEPTHINK_HOME": str(home), "DEEPTHINK_CACHE": str(cache)}
    with Site({"/notes": endless.article}) as site, ScriptedModel() as model:
        command = [sys.executable, "-m", __spec__.name, "--window", model.base_url, f"{site.url}/notes?0"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as window:
            # Ctrl+C reaches the window too, which closes, and the steps so far are reported.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                ending = follow(window, watch := Watch(window.pid), options.steps)
            except BaseException:
                window.kill()
                raise
    if (taken := len(watch.steps)) < options.steps or ending["error"]:
        print(f"It ended after {taken} steps.", ending["error"] or "")
    if taken < _FEWEST_STEPS or ending["error"]:
        return 1
    early = min(200, taken // 3)
    holds = report_memory(watch, early, taken) and taken == options.steps
    report_steps(watch.steps, early)
    left = watch.left()
    print(f"\n{ending['pages']} pages and {ending['discoveries']} discoveries; exit code {window.returncode}")
    print(f"Processes left: {len(left)} of {len(watch.seen)}", *(process.name() for process in left))
    print(f"Load average {os.getloadavg()[2]:.1f} on {os.cpu_count()} cores")
    return int(bool(left or window.returncode or not holds))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--no-encoders", action="store_true", help="rank by words alone, which is quicker")
    parser.add_argument("--window", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.window:
        return show_window(*options.window)
    if options.steps < _FEWEST_STEPS:
        parser.error(f"--steps must be at least {_FEWEST_STEPS}")
    with tempfile.TemporaryDirectory() as home:
        return measure(Path(home), options)


if __name__ == "__main__":
    sys.exit(main())
