"""`/build` in a conversation."""

import asyncio
import re
from functools import partial
from itertools import count
from pathlib import Path

from deepthink.agent.acting.acting import bench_for
from deepthink.agent.builder.design import Wish
from deepthink.agent.builder.job import build_within
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.journal.folder import slug_of
from deepthink.agent.tools.reach import note_private
from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.registry import ToolResult

_PATH = "build"
# Only at either end, since the project may have such a flag of its own.
_FOLDER = r"""--out[= ]\s*(?:"([^"]+)"|'([^']+)'|(\S+))"""
_OUT = re.compile(rf"^{_FOLDER}|\s{_FOLDER}$")
_WORDS_IN_A_NAME = 5


async def build_in_chat(thinking: Thinking, said: str, *, attended: bool) -> Candidate:
    """The reply is worded by code, so no model can call a failure a success."""
    result = await thinking.run.step(_PATH, None, partial(_built, thinking, said, attended), ToolResult)
    if not result.ok:
        return Candidate(result.text, how="")
    return Candidate(result.text, checked="checked", how="Its tests ran and passed.")


async def _built(thinking: Thinking, said: str, attended: bool) -> ToolResult:
    engine, run = thinking.engine, thinking.run
    grant = (await Conversations(engine).of_run(run.id)).setup.grant
    try:
        if not (description := _OUT.sub("", said, count=1).strip()):
            raise InputError("Say what to build after /build.")
        out = await asyncio.to_thread(_folder, said, description, grant.folders)
        bench = await bench_for(engine, run, grant, attended=attended, report=thinking.report)
        wish = Wish.checked(description=description, language=thinking.options.language)
        try:
            return await build_within(bench, thinking.model, wish, out, _PATH)
        finally:
            await asyncio.shield(bench.close())
            # Its reply may repeat what a command printed in the user's folder.
            await note_private(run)
    except InputError as error:
        return ToolResult(ok=False, text=str(error))


def _folder(said: str, description: str, granted: tuple[str, ...]) -> Path:
    """The one that the user names, which grants it; or else a new one in the first granted folder."""
    named = _OUT.search(said)
    out = Path(next(filter(None, named.groups()))) if named else None
    if out and (out.is_absolute() or out.parts[:1] == ("~",)):
        return out
    if not granted:
        raise InputError("Say where to build: add `--out` and a new folder's full path, or grant a folder.")
    name = slug_of(" ".join(description.split()[:_WORDS_IN_A_NAME]))
    places = (Path(granted[0], name + f"-{number}" * (number > 1)) for number in count(1))
    return Path(granted[0], out) if out else next(place for place in places if not place.exists())
