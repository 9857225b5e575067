"""What is on screen, in few words, for a model."""

from dataclasses import dataclass

from deepthink.browser.scripts import Scripts


@dataclass(frozen=True)
class Element:
    """`ref` stays the same for as long as the element lives. `url` is where a link leads."""

    ref: int
    role: str
    name: str
    value: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class View:
    """`text` is the viewport in reading order, with each element as `[ref role: name]`."""

    url: str
    title: str
    text: str
    elements: list[Element]


async def look(scripts: Scripts) -> View:
    seen = await scripts.view()
    text = "\n".join(
        filter(None, [_beyond(seen["above"], "above"), seen["text"], _beyond(seen["below"], "below")])
    )
    if not seen["below"]:
        text += "\n(End of the page.)"
    return View(seen["url"], seen["title"], text, [Element(**element) for element in seen["elements"]])


def _beyond(screens: float, where: str) -> str:
    if not screens:
        return ""
    if screens < 1.5:
        return f"({'Less than a' if screens < 1 else 'About one'} screen {where}.)"
    return f"({round(screens)} screens {where}.)"
