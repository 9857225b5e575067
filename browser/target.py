"""One element of a page, as the goal of a gesture."""

from typing import TYPE_CHECKING, Any

from deepthink.browser.channel import Channel
from deepthink.browser.motion import Box
from deepthink.browser.outcome import PageError
from deepthink.browser.view import Element

if TYPE_CHECKING:
    from deepthink.browser.surface import Surface


class Target:
    def __init__(self, surface: "Surface", element: Element) -> None:
        self.element = element
        self._surface = surface

    @classmethod
    async def find(cls, surface: "Surface", ref: int) -> "Target":
        found = await surface.scripts.call("aim", ref)
        if found is None:
            raise PageError(f"There is no element {ref} on this page any more; look again.")
        element = Element(**{**found["element"], "options": tuple(found["element"]["options"])})
        if element.name != found["was"]:
            raise PageError(f"Element {ref} was “{found['was']}” and is now “{element.name}”; look again.")
        return cls(surface, element)

    async def call(self, name: str, *arguments: object) -> Any:
        await self._surface.scripts.call("aim", self.element.ref)
        return await self._surface.scripts.call(name, *arguments)

    async def reach(self, at: tuple[float, float] | None = None) -> None:
        await self.call("wholeBox")
        if not await self._surface.point_at_target():
            raise PageError(f"Element {self.element.ref} is hidden or covered; look again.")
        if at:
            box = await self.box()
            await self._surface.hands.move_to(
                Box(box.x + box.width * at[0], box.y + box.height * at[1], 1, 1)
            )

    async def confirm(self) -> None:
        await self.find(self._surface, self.element.ref)
        if not await self.call("isOnTarget", self._surface.hands.position):
            raise PageError(f"Element {self.element.ref} moved or is covered; look again.")

    async def box(self) -> Box:
        return Box(*await self.call("wholeBox"))

    async def handle(self) -> tuple[Channel, str]:
        await self.call("wholeBox")
        return self._surface.channel, await self._surface.scripts.handle()
