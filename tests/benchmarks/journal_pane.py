"""How soon the Journal pane shows a large journal, and how late the loop runs while it is used.

xvfb-run -s "-screen 0 1280x820x24" python -m tests.benchmarks.journal_pane HOME...

Each HOME is filled by `tests.benchmarks.journal_corpus`. Every opening is in a fresh process.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtTest import QTest

from deepthink.app.window import startup
from deepthink.app.window.session import Session, run_to_end
from deepthink.app.window.state import FILE_NAME
from tests.benchmarks.window import sample_lateness
from tests.support.loop import until

KEY_SECONDS = 0.15


class Painted(QObject):
    """`at` becomes the time at which a widget's paint has ended, once a condition holds."""

    def __init__(self, widget, condition):
        super().__init__()
        self.at = asyncio.get_running_loop().create_future()
        self._condition = condition
        widget.installEventFilter(self)

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint and self._condition():
            widget.removeEventFilter(self)
            QTimer.singleShot(0, lambda: self.at.set_result(time.perf_counter()))
        return False


class Measured(Session):
    def __init__(self, shell, theme, uses):
        super().__init__(shell, theme, {})
        self.shell, self.uses = shell, uses

    async def run(self):
        running = asyncio.ensure_future(super().run())
        try:
            await until(lambda: self.panes, 120)
            self.shell.show_pane("explore")
            # What the window loads in the background after its start is not the pane's.
            await asyncio.sleep(3)
            figures = await self.open_pane()
            print(json.dumps(figures | (await self.use(self.panes.journal) if self.uses else {})))
            return 0
        finally:
            self.end()
            await running

    async def open_pane(self):
        began, worked = time.perf_counter(), time.process_time()
        self.shell.show_pane("journal")
        pane = self.panes.journal
        rows = Painted(pane.sidebar.list.viewport(), lambda: pane.sidebar.list.rows)
        figures = {"rows": await rows.at - began, "work": time.process_time() - worked}
        await until(lambda: pane.reader and pane.reader.cards)
        return figures | {"entry": time.perf_counter() - began, "entries": pane.sidebar.count}

    async def use(self, pane):
        """Walk down the list, type searches, and go to the oldest entry, while the folder is scanned."""
        samples, listed, waits = [], pane.sidebar.list, []
        sampling = asyncio.ensure_future(sample_lateness(samples))
        for _ in range(30):
            QTest.keyClick(listed, Qt.Key.Key_Down)
            await asyncio.sleep(KEY_SECONDS)
        for title in [row.title for row in listed.rows if not isinstance(row, str)][:10]:
            waits.append(await self.search(pane.sidebar, " ".join(title.split()[:2])))
        pane.sidebar.clear()
        await until(lambda: not pane.sidebar.words)
        while sum(not isinstance(row, str) for row in listed.rows) < pane.sidebar.count:
            QTest.keyClick(listed, Qt.Key.Key_End)
            await asyncio.sleep(KEY_SECONDS)
        sampling.cancel()
        cuts = statistics.quantiles(samples, n=100)
        return {"search": statistics.median(waits), "p50": cuts[49], "p99": cuts[98], "max": max(samples)}

    async def search(self, sidebar, words):
        """Seconds from the last key to the paint of its results."""
        sidebar.search.selectAll()
        for key in words:
            await asyncio.sleep(KEY_SECONDS)
            sidebar.search.insert(key)
        began = time.perf_counter()
        painted = Painted(sidebar.list.viewport(), lambda: sidebar.words == words)
        sidebar.listed.connect(sidebar.list.viewport().update)
        return await painted.at - began


def measure(home, *flags):
    # Or the window would open at the pane where it was left, and have built that before the clock starts.
    (home / FILE_NAME).unlink(missing_ok=True)
    command = [sys.executable, "-m", "tests.benchmarks.journal_pane", "--once", *flags, str(home)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("homes", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5, help="fresh processes for each home")
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--use", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        os.environ["DEEPTHINK_HOME"] = str(options.homes[0])
        application = startup.application(lambda: print("There is no display; use xvfb-run.") or 1)
        shell, theme = startup.painted_shell(application, may_welcome=False)
        return run_to_end(application, Measured(shell, theme, options.use))
    for home in options.homes:
        used = measure(home, "--use")
        rounds = [used, *(measure(home) for _ in range(options.rounds - 1))]
        rows, work, entry = ([each[name] * 1000 for each in rounds] for name in ("rows", "work", "entry"))
        search, p50, p99, most = (used[name] * 1000 for name in ("search", "p50", "p99", "max"))
        print(
            f"{used['entries']:,} entries: rows painted in {statistics.median(rows):.0f} ms (slowest of "
            f"{len(rows)}: {max(rows):.0f}; processor time {statistics.median(work):.0f}), first entry in "
            f"{statistics.median(entry):.0f} ms; last key to results {search:.0f} ms; "
            f"loop lateness p50 {p50:.1f} ms, p99 {p99:.0f} ms, max {most:.0f} ms"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
