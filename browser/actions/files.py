"""Giving a page files, and saving what it shows."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urldefrag

from deepthink.browser.actions.pointing import press_on
from deepthink.browser.actions.scene import Scene, call_on
from deepthink.browser.actions.watch import Patience, Watch
from deepthink.browser.actions.writing import READING_BACK, Field
from deepthink.browser.channel import answer
from deepthink.browser.outcome import Outcome, PageError
from deepthink.engine.evidence.observations import Observation

if TYPE_CHECKING:
    from playwright.async_api import FileChooser

_GIVING_SECONDS = 30


async def upload(scene: Scene, ref: int, paths: Sequence[Path]) -> Outcome:
    files = await asyncio.to_thread(_readable, paths)
    target = await scene.usable(ref, "give files to")
    name, field = scene.name(target.element), await Field.of(target)
    give: Callable[[], Awaitable[object]]
    if field is not None and field.kind == "file":
        takes_several = field.multiple
        handle = await target.handle()
        box = (await call_on(handle, "fileInput"))["objectId"]
        give = partial(handle[0].send, "DOM.setFileInputFiles", files=files, objectId=box)
    elif target.element.submits or target.element.url:
        raise PageError(f"{name} takes no files; choose a file field, or the button that opens one.")
    else:
        effects = await press_on(scene, target, f"Clicked {name}.")
        if (chooser := scene.tabs.chooser_since(scene.began)) is None:
            return Outcome(False, "It opened no file chooser.").joined(effects.outcome(Outcome(True, "")))
        takes_several = chooser.is_multiple()
        give = partial(_give, chooser, files)
    if len(files) > 1 and not takes_several:
        raise PageError(f"{name} takes only one file.")
    watch = await Watch.begin(scene, scene.surface.call_focused if field is None else target)
    scene.did = f"Gave {', '.join(scene.quoted(Path(file).name) for file in files)} to {name}."
    effects = await watch.over(give, patience=READING_BACK)
    given = tuple(
        Observation(
            kind="upload", text=f"Gave “{Path(file).name}” to {name}.", subject=file, value=Path(file).name
        )
        for file in files
    )
    rest = effects.outcome(Outcome(True, ""), apart_from=ref, minding_validity=False)
    return Outcome(True, "", observed=given).joined(rest)


async def download(scene: Scene, ref: int | None) -> Outcome:
    gate, surface = scene.tabs.gate, scene.surface
    if not gate.traffic.saves_files:
        raise PageError("Downloads are refused in this browser.")
    target = await surface.target(ref) if ref is not None else None
    url = await target.call("sourceAddress") if target else surface.navigator.url
    if url is None or url == "about:blank":
        raise PageError("There is no file to save there; choose a link or an image, or click the button.")
    if url.startswith("http"):
        gate.policy.check(url)
    watch = await Watch.begin(scene, target)
    with gate.traffic.saving(urldefrag(url).url):
        save = partial(target.call if target else surface.scripts.call, "save", url)
        effects = await watch.over(save, patience=Patience(for_effect=3))
    outcome = effects.outcome(Outcome(True, ""))
    return outcome if effects.is_downloading else outcome.joined(Outcome(False, "No download began."))


async def _give(chooser: "FileChooser", files: list[str]) -> None:
    await answer(chooser.set_files(files), _GIVING_SECONDS)


def _readable(paths: Sequence[Path]) -> list[str]:
    if not paths:
        raise PageError("Name the file to upload.")
    for path in paths:
        if not (os.access(path, os.R_OK) and path.is_file()):
            raise PageError(f"{path} is not a file that can be read; check its path.")
    return [str(path.absolute()) for path in paths]
