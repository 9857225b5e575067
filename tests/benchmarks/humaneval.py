"""One sample, best of n at equal calls, and the `quick` tournament on HumanEval tasks, with a real model.

The model sees a task with its own examples. The hidden tests only score, in the sandbox. Best of n takes as
many samples as the tournament made calls on that task, and the first that passes the most examples.
Each task's results are kept in `--out`, so a run that is cut short goes on where it was.
"""

import argparse
import asyncio
import gzip
import json
import os
import random
from functools import partial
from pathlib import Path

from deepthink.engine import Deepthink
from deepthink.engine.reasoning.deep.crew import Crew
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import ReasoningRecord
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.tournaments.entries import Nursery
from deepthink.engine.reasoning.tournaments.suite import cases_of
from deepthink.engine.reasoning.tournaments.trials import Tests
from tests.benchmarks.gsm8k import Shared, lead, share

ASKING = "Complete this Python function. Reply with the whole function in one code block, and nothing else."
WAYS = ("One sample", "Best of n", "quick")


def chosen(data, count, seed):
    with gzip.open(data / "HumanEval.jsonl.gz", "rt", encoding="utf-8") as lines:
        tasks = [json.loads(line) for line in lines]
    return random.Random(seed).sample(tasks, count)


def question_of(task):
    return f"{ASKING}\n\n```python\n{task['prompt'].strip()}\n```"


async def passes(engine, task, text):
    hidden = Tests(cases_of(f"{task['test']}\ncheck({task['entry_point']})"), [task["prompt"]])
    return (await hidden.run(engine.sandbox, text)).is_clean


async def best_of(count, thinking):
    """With the tournament's seed, so that both begin from the same samples."""
    crew = Crew(thinking)
    nursery = Nursery(crew, await Tests.of(thinking, thinking.options.tournament), await crew.seed())
    entries = await together(nursery.sample(number) for number in range(1, count + 1))
    return max(entries, key=lambda entry: entry.merit).candidate


async def scored(engine, task, result):
    search = ReasoningRecord.of(result.run, await engine.runs.events(result.run)).search
    return {
        "run": result.run,
        "passed": await passes(engine, task, result.text),
        "checked": result.checked,
        "candidates": {id: await passes(engine, task, each.text) for id, each in search.entrants.items()},
        "comparisons": [
            [each.first, each.second, each.winner, each.by] for each in search.comparisons.values()
        ],
        **result.usage.model_dump(),
    }


async def attempt(engine, task, seed):
    question = question_of(task)
    assert await passes(engine, task, f"```python\n{task['prompt']}{task['canonical_solution']}```")
    quick = await engine.generate(question, profile="quick", seed=seed)
    options, solve = ReasoningOptions(strategy="tournament", seed=seed), partial(best_of, quick.usage.calls)
    best = await Reasoning(engine, as_messages(question), options, solve=solve).go()
    one = await engine.generate(question, preset="quick")
    assert [each.status for each in (one, best, quick)] == ["done"] * 3
    return {way: await scored(engine, task, each) for way, each in zip(WAYS, (one, best, quick), strict=True)}


async def measure(arguments, tasks):
    left = iter([(file, task) for file, task in tasks.items() if not file.exists()])

    async def take_turns():
        for file, task in left:
            ways = await attempt(engine, task, arguments.seed)
            file.write_text(json.dumps(ways))
            print(task["task_id"], {way: each["passed"] for way, each in ways.items()}, flush=True)

    async with Deepthink(provider=arguments.provider, model=arguments.model) as engine:
        await engine.change_settings({"models.concurrency": arguments.concurrency})
        Shared(engine.model.endpoint)
        await together(take_turns() for _ in range(1 + arguments.concurrency // 4))


def report(results):
    count, right = len(results), {way: [each[way]["passed"] for each in results] for way in WAYS}
    print("| Way | Passed (95% interval) | Calls | Tokens in | Tokens out |\n|---|---|---|---|---|")
    for way in WAYS:
        spent = (
            sum(each[way][name] for each in results) / count
            for name in ("calls", "input_tokens", "output_tokens")
        )
        print(f"| {way} | {share(sum(right[way]), count)} | {' | '.join(f'{each:.1f}' for each in spent)} |")
    for way in WAYS[:2]:
        print(f"quick's lead over {way}, in points: {lead(right['quick'], right[way])}")
    for way in WAYS[1:]:
        had_one = sum(any(each[way]["candidates"].values()) for each in results)
        print(f"{way} had a passing candidate in {had_one} of {count} tasks.")
    compared = [
        (each["quick"]["candidates"], *row) for each in results for row in each["quick"]["comparisons"]
    ]
    for who in ("code", "judge"):
        own = [(ok[first], ok[second], winner) for ok, first, second, winner, by in compared if by == who]
        telling = [
            winner == ("first" if first else "second") for first, second, winner in own if first != second
        ]
        print(
            f"By {who}: {len(own)} pairs; where just one passes, right in {sum(telling)} of {len(telling)}."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds HumanEval.jsonl.gz")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--count", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--provider", default="builtin")
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--concurrency", type=int, default=1, help="raise it for a hosted model")
    parser.add_argument("--report", action="store_true", help="only report the tasks that have ended")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.environ["DEEPTHINK_HOME"] = str(arguments.out / "home")
    tasks = {
        arguments.out / f"{task['task_id'].replace('/', '-')}.json": task
        for task in chosen(arguments.data, arguments.count, arguments.seed)
    }
    if not arguments.report:
        asyncio.run(measure(arguments, tasks))
    if results := [json.loads(file.read_text()) for file in tasks if file.exists()]:
        report(results)


if __name__ == "__main__":
    main()
