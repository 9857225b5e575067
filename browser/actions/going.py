"""Opening, scrolling and waiting: the actions that aim at no element."""

from collections.abc import Awaitable, Callable

from deepthink.browser.actions.differences import compare
from deepthink.browser.actions.effects import Effects
from deepthink.browser.actions.scene import Scene
from deepthink.browser.actions.watch import await_errands
from deepthink.browser.outcome import Outcome
from deepthink.browser.patience import Stopwatch
from deepthink.engine.evidence.observations import Observation

LONGEST_WAIT = 120.0

_STEP = 0.1


async def go(scene: Scene, navigate: Callable[[], Awaitable[Outcome]]) -> Outcome:
    outcome = await navigate()
    # The page that was asked for stays in front.
    scene.tabs.popups.announce(" behind this one")
    if scene.tabs.gate.traffic.latest_download >= scene.began:
        await await_errands(scene, scene.began)
    if scene.tabs.gate.options.conduct == "read_only":
        return outcome
    return Effects(
        scene, arrival=outcome, exchanges=scene.tabs.gate.traffic.exchanges.since(scene.began)
    ).outcome()


async def scroll(scene: Scene, direction: str, screens: float, ref: int | None) -> Outcome:
    surface, gate = scene.surface, scene.tabs.gate
    with gate.acting(surface.id):
        outcome = await surface.scroll(direction, screens, ref)
    # An endless page fetches its next part now.
    if gate.traffic.is_fetching(surface.id):
        await surface.navigator.settle()
    return outcome


async def wait(scene: Scene, seconds: float, text: str | None) -> Outcome:
    surface, tabs, stopwatch = scene.surface, scene.tabs, Stopwatch()
    navigator, pulse = surface.navigator, tabs.gate.traffic.pulse
    seconds, words = min(max(seconds, 0), LONGEST_WAIT), " ".join((text or "").lower().split())
    documents, before, arrival = navigator.documents, None, Outcome(True, "")
    while True:
        await tabs.gate.decided()
        if navigator.is_leaving() or navigator.documents != documents:
            arrival, documents = await navigator.arrive(), navigator.documents
            if not words:
                return arrival
        if (view := await pulse.unless(navigator.is_leaving, surface.peek())) is None:
            continue
        before = before or view
        if words and await _shows(scene, view.text, words):
            shown = f"The page shows {scene.quoted(text or '')}."
            return arrival.joined(Outcome.seen(Observation(kind="appeared", text=shown, value=text or "")))
        if not words and ((differences := compare(before, view)) or tabs.has_news()):
            effects = Effects(scene, differences=differences, has_news=tabs.has_news())
            return effects.outcome()
        if (left := seconds - stopwatch.read()) <= 0:
            missed = f"{scene.quoted(text or '')} did not appear" if words else "nothing changed"
            return arrival.joined(Outcome(False, f"Waited {seconds:g} seconds, and {missed}."))
        await pulse.until(navigator.is_leaving, min(left, _STEP))


async def _shows(scene: Scene, on_screen: str, words: str) -> bool:
    if words in " ".join(on_screen.lower().split()):
        return True
    asking = scene.surface.scripts.call("showsWords", words)
    return bool(await scene.tabs.gate.traffic.pulse.unless(scene.surface.navigator.is_leaving, asking))
