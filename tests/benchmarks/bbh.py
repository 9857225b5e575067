"""Plain answers against formalise-and-solve on BIG-Bench Hard, with a real model.

The model is given each item as it stands, and one mode a task. Code reads the answer from the solver's
result, and a result that picks no option counts as wrong. Each item's results are kept in `--out`, so a run
that is cut short goes on where it was.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from deepthink.engine import Deepthink
from deepthink.engine.errors import ReplyError
from deepthink.engine.modes.formalising import formalise
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.thinking import Candidate
from tests.benchmarks.gsm8k import lead, share

TASKS = {
    "boolean_expressions": ("formallogic", ("True", "False")),
    "web_of_lies": ("formallogic", ("Yes", "No")),
    "logical_deduction_five_objects": ("constraint", ("(A)", "(B)", "(C)", "(D)", "(E)")),
}


def picked_by_solver(result, options):
    if "valid" in result:
        is_decided = result["consistent"] and (result["valid"] or result["refuted"])
        return options[not result["valid"]] if is_decided else None
    holding = [index for index, each in enumerate(result["answers"]) if each["holds"] == "always"]
    return options[holding[0]] if len(holding) == 1 and len(result["answers"]) == len(options) else None


async def plain(thinking, task):
    """Held to the options, so that no answer is lost to its form."""
    options = TASKS[task][1]
    answer = {"answer": {"type": "string", "enum": list(options)}}
    shape = {"type": "object", "properties": answer, "required": ["answer"], "additionalProperties": False}
    asked = f"{thinking.question}\n\nAnswer with one of: {', '.join(options)}."
    reply = await thinking.say("plain", [{"role": "user", "content": asked}], shape=shape, temperature=0)
    return {"answer": json.loads(reply.text)["answer"]}


async def formalised(thinking, task):
    mode, options = TASKS[task]
    try:
        data, solution = await formalise(thinking, "formalise", mode, thinking.question)
    except ReplyError as error:
        return {"answer": None, "error": str(error)}
    return {"answer": picked_by_solver(solution.result, options), "input": data, "summary": solution.summary}


WAYS = {"Plain": plain, "Formalised": formalised}


async def attempt(engine, way, task, question):
    said, began = {}, time.monotonic()

    async def solve(thinking):
        said.update(await way(thinking, task))
        return Candidate(str(said["answer"]))

    reasoning = Reasoning(engine, [{"role": "user", "content": question}], ReasoningOptions(), solve=solve)
    result = await reasoning.go()
    if reasoning.failure:
        raise reasoning.failure
    return said | {"seconds": time.monotonic() - began, **result.usage.model_dump()}


def file_of(arguments, task, number, way):
    return arguments.out / f"{task}-{number:03}-{way.lower()}.json"


async def measure(arguments, numbers):
    async with Deepthink(provider=arguments.provider, model=arguments.model) as engine:
        for task in arguments.tasks:
            items = json.loads((arguments.data / f"{task}.json").read_text(encoding="utf-8"))["examples"]
            # One way at a time, so that each keeps its prompt's prefix in the model's cache.
            for name in WAYS:
                files = {file_of(arguments, task, number, name): items[number] for number in numbers}
                left = iter([(file, item) for file, item in files.items() if not file.exists()])
                await together(take_turns(engine, task, name, left) for _ in range(arguments.concurrency))


async def take_turns(engine, task, way, left):
    for file, item in left:
        said = await attempt(engine, WAYS[way], task, item["input"])
        file.write_text(json.dumps(said | {"gold": item["target"]}))
        print(file.stem, item["target"], said, flush=True)


def report(arguments, numbers):
    print("| Task | Way | Right (95% interval) | No answer | Calls | Tokens out | Times plain's seconds |")
    print("|---|---|---|---|---|---|---|")
    leads = []
    for task in arguments.tasks:
        files = {way: [file_of(arguments, task, number, way) for number in numbers] for way in WAYS}
        if not all(file.exists() for each in files.values() for file in each):
            continue
        tries = {way: [json.loads(file.read_text()) for file in each] for way, each in files.items()}
        right = {way: [said["answer"] == said["gold"] for said in each] for way, each in tries.items()}
        seconds = {way: statistics.median(said["seconds"] for said in each) for way, each in tries.items()}
        for way, each in tries.items():
            print(
                f"| {task} | {way} | {share(sum(right[way]), len(each))} "
                f"| {sum(said['answer'] is None for said in each)} "
                f"| {statistics.mean(said['calls'] for said in each):.1f} "
                f"| {statistics.mean(said['output_tokens'] for said in each):.0f} "
                f"| {seconds[way] / seconds['Plain']:.1f} |"
            )
        leads.append(f"{task}, formalising's lead in points: {lead(right['Formalised'], right['Plain'])}")
    print("", *leads, sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds each task's JSON file")
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir()) / "deepthink-bbh")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--concurrency", type=int, default=1, help="raise it for a hosted model")
    parser.add_argument("--report", action="store_true", help="only report the tasks that are finished")
    parser.add_argument("--provider", default="builtin")
    parser.add_argument("--model", default="smollm2-1.7b")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.environ["DEEPTHINK_HOME"] = str(arguments.out / "home")
    numbers = range(arguments.first, arguments.first + arguments.count)
    if not arguments.report:
        asyncio.run(measure(arguments, numbers))
    report(arguments, numbers)


if __name__ == "__main__":
    main()
