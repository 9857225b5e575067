"""`deepthink do` on MiniWoB++, with the built-in model and at instant pace.

    pip install --no-deps --target PACKAGE miniwob
    python -m tests.benchmarks.miniwob --data DIR --pages PACKAGE/miniwob/html --out DIR

`--data` holds miniwob-tasks.txt. Each episode's result is kept in `--out` and is not run again.
`--model first` stands in for the model and always takes code's first option, which shows what the model adds.
"""

import argparse
import asyncio
import json
import os
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from deepthink.agent.browsing.driving import DriveOptions, driving
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.task import Task
from deepthink.engine import Deepthink
from tests.benchmarks.miniwob_site import MiniWoB, task_names, wilson
from tests.support.model import ScriptedModel


async def learn_goals(engine, episodes):
    """A task needs its goal before it starts, so each page is opened once beforehand."""
    async with driving(engine, DriveOptions(pace="instant")) as driver:
        for episode in episodes:
            await driver.reply(json.dumps({"action": "open", "url": episode.url}))
            await episode.started()


async def attempt(engine, episode, arguments):
    fixed = {"pace": "instant", "approve": "all", "language": "en", "seed": episode.seed}
    options = TaskOptions(
        goal=episode.goal, starts=[episode.url], policy=arguments.policy, steps=arguments.steps, **fixed
    )
    task, began = Task(engine, options), time.monotonic()
    if arguments.until_reward:
        task.subscribe(lambda _event: episode.reward is None or task.stop())
    result = await task.go()
    seconds = time.monotonic() - began
    return {
        "goal": episode.goal,
        "solved": await episode.ended(0.2),
        "reward": episode.reward,
        "confirmed": result.confirmed,
        "answer": result.error or result.answer,
        "steps": [step.text for step in task.record.steps],
        "calls": result.usage.calls,
        "seconds": seconds,
    }


async def measure(arguments, files):
    with ExitStack() as stack:
        site = stack.enter_context(MiniWoB(arguments.pages))
        choice = {"provider": "builtin", "model": arguments.model}
        if arguments.model == "first":
            choice = stack.enter_context(ScriptedModel()).choice
        episodes = [site.episode(*which) for which in files]
        async with Deepthink(**choice) as engine:
            await learn_goals(engine, episodes)
            for episode in episodes:
                result = await attempt(engine, episode, arguments)
                files[episode.task, episode.seed].write_text(json.dumps(result, indent=1))


def row(name, results):
    cells = [name, f"{sum(each['solved'] for each in results)} of {len(results)}"]
    cells.append(f"{statistics.mean(len(each['steps']) for each in results):.1f}")
    cells += [f"{statistics.mean(each[what] for each in results):.1f}" for what in ("calls", "seconds")]
    return "| " + " | ".join(cells) + " |"


def report(results):
    print("| Task | Solved | Steps | Calls | Seconds |\n" + "|---" * 5 + "|")
    for task in dict.fromkeys(task for task, _ in results):
        print(row(task, [result for (name, _), result in results.items() if name == task]))
    everything = list(results.values())
    solved, failed = ([each for each in everything if each["solved"] == how] for how in (True, False))
    low, high = wilson(len(solved), len(everything))
    print(row("All", everything))
    print(f"\nSolved {len(solved) / len(everything):.1%} (95% interval {low:.1%} to {high:.1%}).")
    for name, some in (("solved", solved), ("failed", failed)):
        print(f"Confirmed on {sum(each['confirmed'] for each in some)} of {len(some)} {name} episodes.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for folder in ("--data", "--pages", "--out"):
        parser.add_argument(folder, type=Path, required=True, metavar="DIR")
    parser.add_argument("--policy", choices=["guided", "open"], default="guided")
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--tasks", nargs="+", metavar="TASK", help="instead of all that are listed")
    parser.add_argument("--until-reward", action="store_true", help="stop a task once its episode is over")
    arguments = parser.parse_args()
    if (arguments.model, arguments.policy) == ("first", "open"):
        parser.error("the open policy has no first option")
    folder = arguments.out / f"{arguments.policy}-{arguments.model}"
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["DEEPTHINK_HOME"] = str(arguments.out / "home")
    tasks = arguments.tasks or task_names(arguments.data)
    files = {(task, seed): folder / f"{task}-{seed}.json" for seed in arguments.seeds for task in tasks}
    if missing := {which: file for which, file in files.items() if not file.exists()}:
        asyncio.run(measure(arguments, missing))
    report({which: json.loads(file.read_text()) for which, file in files.items()})


if __name__ == "__main__":
    main()
