"""What the engine adds to a model call, against bare litellm. The model server answers at once."""

import asyncio
import os
import statistics
import tempfile
import time

from deepthink.engine import Deepthink
from deepthink.engine.models import completion
from tests.support.model import ScriptedModel

ROUNDS, WARM_UP = 200, 10
ASKING = [{"role": "user", "content": "Hello"}]


async def measure(model):
    os.environ.update(completion.ENVIRONMENT)
    litellm = completion._litellm()
    bare = {"model": "openai/scripted", "api_base": model.base_url, "api_key": "none", "messages": ASKING}

    async def bare_streamed():
        return [chunk async for chunk in await litellm.acompletion(**bare, stream=True)]

    async with Deepthink(**model.choice) as dt:
        ways = {
            "Bare litellm": lambda: litellm.acompletion(**bare),
            "A whole run of one call": lambda: dt.generate(ASKING, preset="quick"),
            "A whole run of four calls": lambda: dt.generate(ASKING, depth=3, code=False),
            "Bare litellm, streamed": bare_streamed,
            "A whole run of one call, streamed": lambda: dt.generate(ASKING, preset="quick", on_text=len),
        }
        times = {name: [] for name in ways}
        for _ in range(WARM_UP + ROUNDS):
            for name, way in ways.items():
                began = time.perf_counter()
                await way()
                times[name].append(1000 * (time.perf_counter() - began))
    return {name: statistics.median(each[WARM_UP:]) for name, each in times.items()}


def main():
    with tempfile.TemporaryDirectory() as home, ScriptedModel() as model:
        os.environ["DEEPTHINK_HOME"] = home
        medians = asyncio.run(measure(model))
    further = (medians["A whole run of four calls"] - medians["A whole run of one call"]) / 3
    for name, median in (medians | {"Each further call in a run": further}).items():
        bare = medians["Bare litellm, streamed" if "streamed" in name else "Bare litellm"]
        print(f"| {name} | {median:.1f} | {median / bare:.1f} |")


if __name__ == "__main__":
    main()
