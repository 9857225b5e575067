"""An action's whole account: what was done, what failed, what was seen, and what else is new."""

from dataclasses import replace

from deepthink.browser.actions.scene import Scene
from deepthink.browser.conceal import Concealer
from deepthink.browser.outcome import Outcome
from deepthink.engine.evidence.observations import Observation

_MOST_NEWS_TOLD = 6


def report(scene: Scene, outcome: Outcome) -> Outcome:
    tabs, secrets = scene.tabs, scene.tabs.gate.secrets
    items = tabs.take_news()
    own = [item.observation for item in items if item.began >= scene.began]
    earlier = [item.observation for item in items if item.began < scene.began]
    if tabs.gate.options.conduct != "read_only":
        sends = (one for one in tabs.gate.traffic.exchanges.since(scene.began) if one.sends)
        own += [one.observation() for one in sends if one.ended is None]
    # What a page sends by itself as it loads is told, but opening it has not failed by that.
    ok = outcome.ok and (not scene.did or all(one.ok for one in own))
    if not scene.did:
        ok = ok and all(one.ok for one in own if one.kind == "download")
    own.sort(key=lambda one: one.ok)
    sentences = [
        scene.did,
        _told([one for one in own if one.text not in scene.did]),
        *(f"“{one.name}” is still downloading." for one in tabs.downloads.running_since(scene.began)),
        outcome.text,
        f"Meanwhile: {_told(earlier)}" if earlier else "",
    ]
    text = " ".join(filter(None, sentences))
    observed = tuple(concealed(one, secrets) for one in (*earlier, *outcome.observed, *own))
    return replace(outcome, ok=ok, text=secrets.hide(text), observed=observed)


def concealed(observation: Observation, secrets: Concealer) -> Observation:
    parts = {name: secrets.hide(getattr(observation, name)) for name in ("text", "subject", "value")}
    return observation.model_copy(update=parts)


def _told(observations: list[Observation]) -> str:
    more = len(observations) - _MOST_NEWS_TOLD
    return " ".join(one.text for one in observations[:_MOST_NEWS_TOLD]) + (f" ({more} more.)" * (more > 0))
