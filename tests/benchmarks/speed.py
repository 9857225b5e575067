"""The overhead of a step: `deepthink do` against browser-use, and against a bare browser as the floor.

    apt-get install python3.11-doc
    uv venv DIR && uv pip install --python DIR --compile-bytecode browser-use
    python -m tests.benchmarks.speed --browser-use DIR/bin/python --out OUT

Each agent runs in a fresh process, and asks a model server here that answers at once from a script. A step
is the time from one of its replies to the next request: acting, settling, looking and building the prompt.
Each round's times are kept in OUT and are not taken again.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from deepthink.browser.launch import find_browser
from tests.support.model import reply
from tests.support.site import Site

PAGES = ["index", "library/index", "library/functions", "library/stdtypes", "genindex-all"]
# The first page warms the browser up, and gives the time to the first action.
SCRIPT = [
    ("open", "about"),
    *(step for page in PAGES for step in (("open", page), ("down", page), ("up", page))),
]
GOAL = "Look through the documentation."
QUIET = dict.fromkeys(
    ("ANONYMIZED_TELEMETRY", "BROWSER_USE_CLOUD_SYNC", "BROWSER_USE_VERSION_CHECK"), "false"
)
LATE_PICTURE = "screenshot failed: "
HERE = Path(__file__).parent


class Pages(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.first_request = self.server.first_request or time.monotonic()
        super().do_GET()

    def log_message(self, *_):
        pass


def action_for(agent, kind, url):
    if agent == "browser-use":
        actions = {"open": {"navigate": {"url": url}}, "done": {"done": {"text": "Done.", "success": False}}}
        action = actions.get(kind, {"scroll": {"down": kind == "down", "pages": 1}})
        thoughts = dict.fromkeys(("thinking", "evaluation_previous_goal", "memory", "next_goal"), "")
        return {**thoughts, "action": [action]}
    actions = {
        "open": {"action": "open", "url": url},
        "done": {"action": "done", "answer": "", "achieved": False},
    }
    return {"reason": "", "actions": [actions.get(kind, {"action": "scroll", "direction": kind})]}


def command_for(agent, goal, model, origin, arguments):
    if agent == "deepthink":
        flags = ["--provider", "openai-compat", "--base-url", model, "--model", "scripted"]
        flags += ["--pace", "instant", "--allow", origin, "--json"]
        return [sys.executable, "-m", "deepthink.app.main", "do", goal, *flags]
    python = arguments.browser_use if agent == "browser-use" else sys.executable
    script = "speed_rival.py" if agent == "browser-use" else "speed_floor.py"
    return [python, "-P", HERE / script, goal, model, find_browser(None)]


def one_run(agent, goal, script, pages, arguments):
    """The model's calls, each with its time, and the seconds until the first page was asked for."""
    origin, calls = f"http://127.0.0.1:{pages.server_port}", []

    def answer(request):
        calls.append((time.monotonic(), request.body))
        kind, page = script[len(calls) - 1] if len(calls) <= len(script) else ("done", "")
        return reply(action_for(agent, kind, f"{origin}/{page}.html"))

    with Site({"/v1/chat/completions": answer}) as model, tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, **QUIET, "DEEPTHINK_HOME": home, "BROWSER_USE_CONFIG_DIR": home}
        command = command_for(agent, goal, f"{model.url}/v1", origin, arguments)
        pages.first_request, began = None, time.monotonic()
        ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    # browser-use takes a screenshot even when it sends none, and goes on if that runs out of time.
    if late := ended.stderr.count(LATE_PICTURE):
        print(f"{agent} gave up on {late} of its screenshots.")
    if len(calls) <= len(script) or " failed: " in ended.stderr.replace(LATE_PICTURE, ""):
        sys.exit(f"{agent} did not follow the script:\n{ended.stderr[-3000:]}{ended.stdout[-500:]}")
    return calls, pages.first_request - began


def one_round(agent, pages, arguments):
    calls, chosen = one_run(agent, GOAL, SCRIPT, pages, arguments)
    named = chosen
    if agent != "floor":
        goal = f"Look at http://127.0.0.1:{pages.server_port}/about.html"
        _, named = one_run(agent, goal, [], pages, arguments)
    steps = []
    for (kind, page), (before, _), (after, body) in zip(SCRIPT, calls, calls[1:], strict=False):
        if f"/{page}.html".encode() not in body:
            sys.exit(f"{agent} was not on {page} after its {kind} step.")
        steps.append({"kind": kind, "page": page, "seconds": after - before, "tokens": tokens_in(body)})
    return {"named": named, "chosen": chosen, "steps": steps}


def tokens_in(body):
    """All that the request holds for the model: its messages, its schema and any tools."""
    import litellm

    request = json.loads(body)
    texts = [
        part if isinstance(part, str) else part.get("text", "")
        for message in request["messages"]
        for part in (message["content"] if isinstance(message["content"], list) else [message["content"]])
    ]
    texts += [json.dumps(request[name]) for name in ("response_format", "tools") if name in request]
    return sum(len(litellm.encoding.encode(text, disallowed_special=())) for text in texts)


def seconds(rounds, page, is_open):
    steps = (step for each in rounds for step in each["steps"] if step["page"] == page)
    return statistics.median(step["seconds"] for step in steps if (step["kind"] == "open") == is_open)


def report(results):
    ours, others = results["deepthink"], [name for name in results if name != "deepthink"]
    for title, is_open in (("Open", True), ("Scroll", False)):
        print(f"\n| {title} | deepthink, s | " + " | ".join(f"{name}, s | ratio" for name in others) + " |")
        ratios = {name: [] for name in others}
        for page in PAGES:
            cells = [page, f"{(own := seconds(ours, page, is_open)):.3f}"]
            for name in others:
                theirs = seconds(results[name], page, is_open)
                ratios[name].append(own / theirs if name == "floor" else theirs / own)
                cells += [f"{theirs:.3f}", f"{ratios[name][-1]:.1f}"]
            print(f"| {' | '.join(cells)} |")
        print(
            "Geometric means:", {name: round(statistics.geometric_mean(ratios[name]), 1) for name in others}
        )
    print("\nMost tokens in a step, by page, and seconds to the first action if the goal names it or not:")
    for name, rounds in results.items():
        steps = [step for each in rounds for step in each["steps"]]
        most = [max(step["tokens"] for step in steps if step["page"] == page) for page in PAGES]
        first = [round(statistics.median(each[how] for each in rounds), 2) for how in ("named", "chosen")]
        print(f"{name}: {most}, {first}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--browser-use", help="the Python of browser-use's environment; without it, it is left out"
    )
    parser.add_argument("--data", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    arguments.out.mkdir(parents=True, exist_ok=True)
    results = {name: [] for name in ("deepthink", *["browser-use"] * bool(arguments.browser_use), "floor")}
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=arguments.data)) as pages:
        pages.handle_error = lambda *_: None
        threading.Thread(target=pages.serve_forever, daemon=True).start()
        for number in range(arguments.rounds):
            for agent, rounds in results.items():
                kept = arguments.out / f"{agent}-{number + 1}.json"
                if not kept.exists():
                    kept.write_text(json.dumps(one_round(agent, pages, arguments)))
                rounds.append(json.loads(kept.read_text()))
        pages.shutdown()
    report(results)


if __name__ == "__main__":
    main()
