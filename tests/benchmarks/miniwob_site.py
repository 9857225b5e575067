"""MiniWoB++'s pages on loopback, each address one seeded episode that reports its goal and first reward."""

import asyncio
import json
import math
import mimetypes
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from tests.support.site import Response, Site

# Reports go as image requests, which are neither held for approval nor recorded as something sent.
STARTER = """
<style>#reward-display, #click-canvas, #sync-task-cover { display: none !important; }</style>
<script>
addEventListener("load", () => setTimeout(() => {
  const report = (name, value) => {
    new Image().src = `../report?${name}=${encodeURIComponent(value)}&once=${performance.now()}`;
  };
  const end = core.endEpisode;
  core.endEpisode = (...given) => {
    end(...given);
    report("reward", WOB_RAW_REWARD_GLOBAL);
  };
  Math.seedrandom(SEED);
  core.EPISODE_MAX_TIME = 1e9;
  core.startEpisodeReal();
  const ready = () => (WOB_TASK_READY ? report("goal", core.getUtterance()) : setTimeout(ready, 10));
  ready();
}));
</script>
"""


@dataclass
class Episode:
    """`goal` is known once `url` has been opened. `reward` is the first that the page gave, if any."""

    task: str
    seed: int
    url: str
    goal: str | None = None
    reward: float | None = None

    @property
    def solved(self):
        """Partial rewards do not count."""
        return self.reward == 1

    async def started(self):
        """The goal, once the page has reported it."""
        async with asyncio.timeout(30):
            while self.goal is None:  # noqa: ASYNC110 - set by the server's thread
                await asyncio.sleep(0.01)
        return self.goal

    async def ended(self, seconds=1.0):
        """Whether it was solved, allowing for a report that is still on its way."""
        for _ in range(round(seconds / 0.02)):
            if self.reward is None:
                await asyncio.sleep(0.02)
        return self.solved


class MiniWoB(Site):
    """`folder` is the package's `miniwob/html`. Opening an episode's address again gives the same problem."""

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder).resolve()
        self._episodes = {}

    def episode(self, task, seed):
        key = str(len(self._episodes) + 1)
        self._episodes[key] = Episode(task, seed, f"{self.url}/{key}/miniwob/{task}.html")
        return self._episodes[key]

    def answer(self, request):
        address = urlsplit(request.path)
        key, _, path = unquote(address.path).lstrip("/").partition("/")
        episode, file = self._episodes.get(key), (self.folder / path).resolve()
        if episode and path == "report":
            _note(episode, {name: values[0] for name, values in parse_qs(address.query).items()})
            return Response(status=204)
        if not (episode and file.is_relative_to(self.folder) and file.is_file()):
            return Response("Not found", 404)
        if path == f"miniwob/{episode.task}.html":
            starter = STARTER.replace("SEED", json.dumps(episode.seed))
            return Response(file.read_text("utf-8").replace("</head>", f"{starter}</head>", 1))
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return Response(file.read_bytes(), headers={"Content-Type": kind})


def _note(episode, report):
    if "goal" in report:
        episode.goal = " ".join(report["goal"].split())
    if "reward" in report and episode.reward is None:
        episode.reward = float(report["reward"])


def task_names(data):
    return (Path(data) / "miniwob-tasks.txt").read_text("utf-8").split()


def wilson(successes, trials, z=1.96):
    """The 95% interval of a rate."""
    rate, spread = successes / trials, z * z / trials
    middle = (rate + spread / 2) / (1 + spread)
    half = z * math.sqrt(rate * (1 - rate) / trials + spread / (4 * trials)) / (1 + spread)
    return max(0.0, middle - half), min(1.0, middle + half)
