"""Keeping an eye on a field after its action has ended, since a page may still change it."""

from deepthink.browser.actions.effects import holding
from deepthink.browser.actions.scene import Scene, call_on
from deepthink.browser.meaning import means_the_same
from deepthink.browser.target import Target

# The script gives up by itself before this.
_LONGEST_SECONDS = 150


def follow_value(scene: Scene, target: Target, meant: str | None = None, decimal_mark: str = ".") -> None:
    """A change is told as news, unless the field still means `meant`."""
    element = target.element

    async def follow() -> None:
        held = (await call_on(await target.handle(), "laterValue", _LONGEST_SECONDS)).get("value")
        if held is None or scene.tabs.gate.user_in_control:
            return
        if meant is None or not means_the_same(meant, held, decimal_mark):
            seen = holding(scene, element.name, held, scene.name(element))
            text = f"The page has since changed a field: {seen.text}"
            scene.tabs.news_feed.add(seen.model_copy(update={"ok": False, "text": text}), scene.began)

    if not element.secret:
        scene.tabs.tasks.start(follow())
