"""How soon the window appears, what it takes while idle, how late its loop runs, and how soon Stop works.

xvfb-run -s "-screen 0 1280x820x24" python -m tests.benchmarks.window --start FOLDER --topic TOPIC
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from deepthink.app.window import startup
from deepthink.app.window.session import Session, run_to_end
from deepthink.engine.program import own_command
from deepthink.engine.settings_file import change_settings
from tests.support.loop import until
from tests.support.model import ScriptedModel
from tests.support.processes import is_alive

TICK = 0.01
PARTS = ("paint", "idle", "loop")
# For loading to end, and for the browser to be gone.
SETTLING_SECONDS = 15
# The timer fires once the whole first frame, children and all, has gone to the display.
PAINTED = """
import os
from PySide6.QtCore import QTimer
def painted(self, event):
    QTimer.singleShot(0, lambda: (os.write(1, b"painted\\n"), os._exit(0)))
"""
EMPTY = f"""{PAINTED}
from PySide6.QtWidgets import QApplication, QWidget
application = QApplication([])
window = type("Empty", (QWidget,), dict(paintEvent=painted))()
window.resize(1280, 820)
window.show()
application.exec()
"""
OURS = f"""{PAINTED}
from deepthink.app.main import main
from deepthink.app.window.shell import Shell
Shell.paintEvent = painted
main()
"""


def seconds_to_paint(program):
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"painted\n"
        return time.perf_counter() - began


def measure_first_paint(rounds):
    # In turns, so that both meet the same load. The first round only warms the disk's cache.
    times = [(seconds_to_paint(EMPTY), seconds_to_paint(OURS)) for _ in range(rounds + 1)][1:]
    empty, ours = (statistics.median(each) * 1000 for each in zip(*times, strict=True))
    print(
        f"First paint: {ours:.0f} ms; empty window {empty:.0f} ms; ratio {ours / empty:.2f} ({rounds} each)"
    )


def processor_seconds(window):
    """Of it and of all its descendants, by process."""
    used = {}
    for process in (window, *window.children(recursive=True)):
        with suppress(psutil.Error):
            used[process] = sum(process.cpu_times()[:2])
    return used


def report_idle(window, state, seconds):
    time.sleep(SETTLING_SECONDS)
    began, before = time.perf_counter(), processor_seconds(window)
    time.sleep(seconds)
    used = {process: total - before.get(process, 0) for process, total in processor_seconds(window).items()}
    wall = time.perf_counter() - began
    print(f"Idle {state}: {sum(used.values()) / wall:.2%} of one core ({wall:.0f} s)")
    for process, spent in used.items():
        name = "window" if process == window else " ".join(process.cmdline()[1:])[-70:]
        print(f"  {spent / wall:.2%}  {spent:.2f} s  {name}")


def measure_idle(options, home):
    """The real program. It opens on the journal, so that the watch on that folder is counted too."""
    Path(home, "window.json").write_text('{"pane": "journal"}')
    exploring = ["explore", options.topic, "--window", "--start", options.start, "--steps", "6"]
    with psutil.Popen(own_command()) as window:
        try:
            report_idle(window, "with nothing run", options.seconds)
            subprocess.run([*own_command(), *exploring], check=True, stdout=subprocess.DEVNULL)
            report_idle(window, "after an exploration", options.seconds)
        finally:
            window.terminate()
    Path(home, "window.json").unlink()


async def sample_lateness(samples):
    """Every tick counts, also those that a stall swallowed."""
    due = time.perf_counter()
    while True:
        await asyncio.sleep(max(0.001, due - time.perf_counter()))
        while due <= (now := time.perf_counter()):
            samples.append(now - due)
            due += TICK


def browser_processes():
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(part.startswith("--user-data-dir") for part in child.cmdline()):
                found += [child, *child.children(recursive=True)]
    return {process.pid for process in found}


class Measured(Session):
    def __init__(self, shell, theme, options):
        asked = {"topic": options.topic, "start": options.start, "until_stopped": True, "pace": "human"}
        super().__init__(shell, theme, {}, explore=asked)
        self.shell, self.options = shell, options

    async def run(self):
        running = asyncio.ensure_future(super().run())
        try:
            live = await until(lambda: self.panes and self.panes.explore.live)
            return await self.measure(live, await until(lambda: live.exploration))
        finally:
            self.end()
            await running

    async def measure(self, live, exploration):
        record, samples = exploration.record, []
        helpers = [asyncio.ensure_future(sample_lateness(samples))]
        if self.options.screenshot:
            helpers.append(asyncio.ensure_future(self.keep_best_picture(live, exploration)))
        await until(lambda: live.is_over or len(record.steps) >= self.options.steps, 3600)
        for helper in helpers:
            helper.cancel()
        cuts = [cut * 1000 for cut in statistics.quantiles(samples, n=100)]
        print(
            f"Loop lateness: p50 {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms, max {max(samples) * 1000:.0f} ms "
            f"({len(samples) * TICK:.0f} s, {len(record.steps)} steps, {self.panes.engine.model.name})"
        )
        return await self.measure_stop(live, exploration)

    async def measure_stop(self, live, exploration):
        def is_in_a_call():
            # A call is counted by the run when it begins, and by the record when it ends.
            return live.is_over or exploration.run.usage.calls > exploration.record.usage.calls

        while True:
            await until(is_in_a_call, 600)
            processes = await asyncio.to_thread(browser_processes)
            await asyncio.sleep(0.2)
            if is_in_a_call():
                break
        if live.is_over:
            print(f"It ended before Stop: {exploration.record.error or 'nothing was left to read'}")
            return 1
        assert processes
        began = time.perf_counter()
        live.halt.click()
        await until(lambda: not any(map(is_alive, processes)))
        seconds = time.perf_counter() - began
        print(f"Stop during a model call: the browser's {len(processes)} processes gone in {seconds:.2f} s")
        return 0

    async def keep_best_picture(self, live, exploration):
        """Just after a discovery is noted, its quote is still highlighted."""
        discoveries, best = exploration.record.discoveries, ()
        while True:
            seen = len(discoveries)
            await until(lambda seen=seen: len(discoveries) > seen, 3600)
            await asyncio.sleep(0.1)
            merit = (
                min(live.view.tab_bar.count(), len(discoveries), 3),
                discoveries[-1].check != "verbatim",
                len(exploration.record.fruitful),
            )
            if merit > best:
                best, picture = merit, self.shell.grab().toImage()
                await asyncio.to_thread(picture.save, str(self.options.screenshot))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--start", required=True, help="a folder of pages")
    parser.add_argument("--topic", required=True)
    parser.add_argument("--steps", type=int, default=20, help="steps before Stop is pressed")
    parser.add_argument("--rounds", type=int, default=9, help="fresh processes for each first paint")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    parser.add_argument("--screenshot", type=Path, help="where to save a picture of the window")
    parser.add_argument("--seconds", type=int, default=60, help="of each measurement of idling")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scripted", action="store_true", help="in place of the built-in model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        os.environ["DEEPTHINK_HOME"] = home
        settings = f'explore.policy = "guided"\nwindow = {{welcomed = true, theme = "{options.theme}"}}\n'
        Path(home, "settings.toml").write_text(settings)
        if options.scripted:
            change_settings(Path(home, "settings.toml"), stack.enter_context(ScriptedModel()).choice)
        if "paint" in options.only:
            measure_first_paint(options.rounds)
        if "idle" in options.only:
            measure_idle(options, home)
        if "loop" not in options.only:
            return 0
        application = startup.application(lambda: print("There is no display; use xvfb-run.") or 1)
        return run_to_end(
            application, Measured(*startup.painted_shell(application, may_welcome=False), options)
        )


if __name__ == "__main__":
    sys.exit(main())
