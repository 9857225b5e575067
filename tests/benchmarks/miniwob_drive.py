"""`deepthink drive` on MiniWoB++, worked by scripted policies that get only the goal and its replies.

    pip install --no-deps --target PACKAGE miniwob
    python -m tests.benchmarks.miniwob_drive --data DIR --pages PACKAGE/miniwob/html --out DIR

`--data` holds miniwob-tasks.txt. Each episode's result is kept in `--out` and is not run again.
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

from tests.benchmarks.miniwob_policies import POLICIES, Screen
from tests.benchmarks.miniwob_site import MiniWoB, task_names, wilson

MOST_ACTIONS = 60
PLAIN_ACTIONS = {"open", "click", "type", "select", "scroll", "find", "dialog", "tab", "look"}
TEXT_FIELDS = ("ref", "role", "name", "value")


class Line:
    """One episode's talk with the child. It withholds what a text model would not get, unless asked."""

    def __init__(self, child):
        self._child = child
        self._reply = None
        self.steps = []
        self.used_boxes = False

    def send(self, **action):
        if len(self.steps) >= MOST_ACTIONS:
            raise LookupError(f"no end after {MOST_ACTIONS} actions")
        print(json.dumps(action), file=self._child.stdin, flush=True)
        self._reply = reply = json.loads(self._child.stdout.readline())
        self.steps.append({"action": action, **{key: reply[key] for key in ("ok", "outcome", "view")}})
        elements = [{key: element[key] for key in TEXT_FIELDS} for element in reply["elements"]]
        return {**{key: reply[key] for key in ("ok", "outcome", "view")}, "elements": elements}

    def box(self, ref):
        self.used_boxes = True
        return next(element["box"] for element in self._reply["elements"] if element["ref"] == ref)


def attempt(child, episode):
    line, began, error = Line(child), time.monotonic(), None
    line.send(action="open", url=episode.url)
    goal = asyncio.run(episode.started())
    try:
        POLICIES[episode.task](goal, Screen(line))
    except LookupError as fault:
        error = repr(fault)
    return {
        "goal": goal,
        "seconds": time.monotonic() - began,
        "solved": asyncio.run(episode.ended(3)),
        "reward": episode.reward,
        "error": error,
        "positions": line.used_boxes or any("x" in step["action"] for step in line.steps),
        "steps": line.steps[1:],
    }


def measure(arguments, files):
    command = [Path(sys.executable).with_name("deepthink"), "drive", "--pace", "instant", "--language", "en"]
    environment = {**os.environ, "DEEPTHINK_HOME": str(arguments.out / "home")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with MiniWoB(arguments.pages) as site, subprocess.Popen(command, env=environment, **pipes) as child:
        for which, file in files.items():
            file.write_text(json.dumps(attempt(child, site.episode(*which)), indent=1))


def row(name, results):
    actions = {step["action"]["action"] for each in results for step in each["steps"]}
    cells = [name, f"{sum(each['solved'] for each in results)} of {len(results)}"]
    cells.append(f"{statistics.mean(len(each['steps']) for each in results):.1f}")
    cells.append(f"{statistics.mean(each['seconds'] for each in results):.1f}")
    return "| " + " | ".join([*cells, ", ".join(sorted(actions - PLAIN_ACTIONS))]) + " |"


def report(results):
    tasks = {task: [each for (name, _), each in results.items() if name == task] for task, _ in results}
    print("| Task | Solved | Actions | Seconds | Further actions |\n" + "|---" * 5 + "|")
    for task, some in (*tasks.items(), ("All", list(results.values()))):
        print(row(task, some))
    solved = {which: each for which, each in results.items() if each["solved"]}
    low, high = wilson(len(solved), len(results))
    print(f"\nSolved {len(solved) / len(results):.1%} (95% interval {low:.1%} to {high:.1%}).")
    whole = sum(all(each["solved"] for each in some) for some in tasks.values())
    print(f"Tasks solved on every seed: {whole} of {len(tasks)}.")
    placed = [task for task, some in tasks.items() if any(each["positions"] for each in some)]
    print(f"Tasks that needed boxes or positions: {', '.join(placed) or 'none'}.")
    steps = [(which, step) for which, each in solved.items() for step in each["steps"]]
    doubted = [(which, step) for which, step in steps if not step["ok"]]
    print(f"Actions that were not ok in solved episodes: {len(doubted)} of {len(steps)}.")
    for (task, seed), step in doubted:
        print(f"- {task}, seed {seed}: {step['outcome']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for folder in ("--data", "--pages", "--out"):
        parser.add_argument(folder, type=Path, required=True, metavar="DIR")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--tasks", nargs="+", choices=POLICIES, metavar="TASK", help="instead of all listed")
    arguments = parser.parse_args()
    folder = arguments.out / "drive"
    folder.mkdir(parents=True, exist_ok=True)
    tasks = arguments.tasks or task_names(arguments.data)
    files = {(task, seed): folder / f"{task}-{seed}.json" for seed in arguments.seeds for task in tasks}
    if missing := {which: file for which, file in files.items() if not file.exists()}:
        measure(arguments, missing)
    report({which: json.loads(file.read_text()) for which, file in files.items()})


if __name__ == "__main__":
    main()
