"""Five small builds with a real model, each then checked on input that the build never saw.

Each result is kept in `--out`, so a run that is cut short goes on where it was.
"""

import argparse
import asyncio
import json
import os
from pathlib import Path

from deepthink.agent.acting.acting import bench_for
from deepthink.agent.acting.grant import Grant
from deepthink.agent.builder.design import Wish
from deepthink.agent.builder.job import BuildJob
from deepthink.agent.builder.pages import Pages
from deepthink.agent.workspace.commands import run_command
from deepthink.engine import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.several import together
from deepthink.engine.runs.budget import Budget

CLICKING = """(() => {
  const button = [...document.querySelectorAll("button")].find((each) => each.textContent.includes("Add"));
  const number = () => document.body.innerText.match(/\\d+/)?.[0];
  const before = number();
  for (let count = 0; count < 3; count++) button.click();
  return `${before} ${number()}`;
})()"""

# A description, and commands with the last word that each must print. A page gets a script in place of one.
BUILDS = {
    "reverse": (
        "A Python command-line tool, main.py, that prints its one argument reversed. "
        "`python main.py abc` prints `cba`.",
        {"python3 main.py stressed": "desserts", "python3 main.py 1203": "3021"},
    ),
    "divisor": (
        "A Python command-line tool, main.py, that prints the greatest common divisor of its two "
        "integer arguments.",
        {"python3 main.py 1071 462": "21", "python3 main.py 17 31": "1"},
    ),
    "leap": (
        "A Python function is_leap(year), in main.py, that returns whether a year is a leap year.",
        {
            f"python3 -c 'from main import is_leap; print(bool(is_leap({year})))'": str(is_leap)
            for year, is_leap in ((1700, False), (2400, True), (1996, True), (1997, False))
        },
    ),
    "sum": (
        "A Node.js command-line tool, main.js, that prints the sum of all its number arguments. "
        "`node main.js 1 2 3` prints `6`.",
        {"node main.js 10 25": "35", "node main.js 7 -2 100 4": "109"},
    ),
    "counter": (
        "A web page that shows a count, which starts at 0, and a button labelled Add that adds one to it.",
        {CLICKING: "0 3"},
    ),
}


async def works(engine, folder, checks):
    bench = await bench_for(engine, engine.runs.new(Budget()), Grant(folders=(str(folder),), network=False))
    try:
        return all([await seen(bench, check) == wanted for check, wanted in checks.items()])
    except InputError:
        return False
    finally:
        await bench.close()


async def seen(bench, check):
    if check == CLICKING:
        async with Pages(bench).visiting(bench.workspace.root, "index.html") as visit:
            return await visit.evaluate(check)
    ran = await run_command(bench.workspace, check, seconds=30)
    return "".join(ran.output.split()[-1:]) if ran.ok else None


async def built(engine, description, folder, begun):
    """A build that was cut short is resumed. One that has ended gets no second chance."""
    if not begun.exists():
        job = await BuildJob.begun(engine, Wish(description=description), folder, Grant(approve="deny"))
        begun.write_text(job.reasoning.run.id)
        return await job.go()
    run = await engine.runs.find(begun.read_text())
    result = await BuildJob.replay(engine, run.run, lambda _line: None)
    if result.status == "done" or result.cause == "other":
        return result
    return await (await BuildJob.resuming(engine, run.run)).go()


async def attempt(engine, name, out):
    (description, checks), folder, file = BUILDS[name], out / name, out / f"{name}.json"
    result = await built(engine, description, folder, file.with_suffix(".run"))
    if result.cause in ("model", "browser", "settings"):
        print(name, "was cut short:", result.error, flush=True)
        return
    is_working = await works(engine, folder, checks)
    file.write_text(json.dumps(result.model_dump(mode="json") | {"works": is_working}))
    print(name, result.success, is_working, flush=True)


async def measure(arguments):
    choice = {"provider": arguments.provider, "model": arguments.model, "base_url": arguments.base_url}
    left = [name for name in BUILDS if not (arguments.out / f"{name}.json").exists()]
    async with Deepthink(**choice) as engine:
        await together(attempt(engine, name, arguments.out) for name in left)


def report(results):
    print("| Build | Reported | Tests passed | Works | Repairs | Calls | Tokens |\n" + "|---" * 7 + "|")
    for name, each in results.items():
        failed = [stage["name"] for stage in each["stages"] if stage["status"] == "failed"]
        usage, tests = each["usage"], each["tests"]
        row = [
            name,
            "success" if each["success"] else f"failed at {''.join(failed)}",
            f"{tests['passed']} of {tests['ran']}",
            "yes" if each["works"] else "no",
            sum(stage["repairs"] for stage in each["stages"]),
            usage["calls"],
            usage["input_tokens"] + usage["output_tokens"],
        ]
        print(f"| {' | '.join(map(str, row))} |")
    false = sum(each["success"] and not each["works"] for each in results.values())
    missed = sum(each["works"] and not each["success"] for each in results.values())
    print(f"Of {len(results)}: {false} reported success and do not work; {missed} work and reported failure.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--provider", default="builtin")
    parser.add_argument("--model", default="smollm2-1.7b")
    parser.add_argument("--base-url")
    parser.add_argument("--report", action="store_true", help="only report the builds that have ended")
    arguments = parser.parse_args()
    arguments.out = arguments.out.absolute()
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.environ["DEEPTHINK_HOME"] = str(arguments.out / "home")
    if not arguments.report:
        asyncio.run(measure(arguments))
    files = {name: arguments.out / f"{name}.json" for name in BUILDS}
    report({name: json.loads(file.read_text()) for name, file in files.items() if file.exists()})


if __name__ == "__main__":
    main()
