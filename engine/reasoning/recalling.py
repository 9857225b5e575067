"""Bringing lasting memories into a run."""

from pydantic import RootModel

from deepthink.engine.reasoning.memory import MemoryKind
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.text import shorten

_RECALLED = 3
_TITLES = {"note": "Recalled from memory", "lesson": "Lessons recalled"}


class _Texts(RootModel[list[str]]):
    pass


async def recall(thinking: Thinking, kind: MemoryKind) -> list[str]:
    """A step, since memory changes and a replay must not."""

    async def search() -> _Texts:
        memory = thinking.engine.memory
        found = await memory.search(thinking.question, kind=kind, limit=_RECALLED, report=thinking.report)
        return _Texts([shorten(each.text if kind == "lesson" else each.in_words, 1000) for each in found])

    path = f"recall/{kind}"
    texts = (await thinking.run.step(path, None, search, _Texts)).root
    if texts:
        await thinking.stage(path, "note", _TITLES[kind], "\n".join(f"- {text}" for text in texts))
    return texts
