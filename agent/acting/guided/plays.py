"""What is done for one order. Code reports what tools did; the model only writes content and reads."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from deepthink.agent.acting.guided.aims import Aim
from deepthink.agent.acting.guided.testing import Tests
from deepthink.agent.code.sources import is_test
from deepthink.engine.documents.attachments import Attachment, excerpts
from deepthink.engine.documents.document import Document
from deepthink.engine.documents.markdown import code_block
from deepthink.engine.documents.parse import PACKED_SUFFIXES
from deepthink.engine.errors import ToolError
from deepthink.engine.progress import Progress
from deepthink.engine.prompts import prompt
from deepthink.engine.reasoning.replies import fenced_blocks
from deepthink.engine.reasoning.transcript import abridged
from deepthink.engine.registry import ToolResult

if TYPE_CHECKING:
    from deepthink.agent.acting.guided.policy import Guided

_PASSAGE_TOKENS = 600
_ANSWER_TOKENS = 250
_FILE_TOKENS = 900
_LONGEST_REWRITTEN = 2500
_MOST_PARTS = 6
_MOST_LINES = 8
_ATTEMPTS = 2
_MORE = re.compile(r"\[There is more: go on with line=(\d+)\.\]\Z|\[There is more: [^\n]*\Z")
_TELLS_WHY = re.compile(r"E |\w*Error|    assert ")
_EMPTY = "[The file is empty.]"


@dataclass(frozen=True)
class Told:
    """`text` is for the user, and `value` for a later order that says “save it”."""

    ok: bool
    text: str
    value: str = ""


class Plays:
    """`path` is where its own steps are stored. Each play raises `ToolError` if it cannot go on."""

    def __init__(self, work: "Guided", path: str, order: str, known: list[str]) -> None:
        self._work = work
        self._path = path
        self._order = order
        self._known = known
        self._tests = Tests(work, known)

    async def call(self, aim: Aim) -> Told:
        result = await self._work.do(aim.tool, **aim.arguments)
        return Told(result.ok, _shown(result.text), result.text)

    async def answer(self, aim: Aim, source: str = "") -> Told:
        thinking = self._work.thinking
        asking = prompt("agent/consult", order=self._order, source=source)
        if not source:
            asking = [
                *thinking.conversation[:-1],
                *prompt("agent/plain", order=self._order, facts=thinking.facts),
            ]
        thinking.report(Progress("Answering"))
        limit: dict[str, Any] = {"max_tokens": _ANSWER_TOKENS} if source else {}
        text = (await thinking.say(f"{self._path}/answer", asking, streams="draft", **limit)).text.strip()
        return Told(bool(text), text, text)

    async def consult(self, aim: Aim) -> Told:
        text = (await self._needed(aim.tool, **aim.arguments)).text
        for _ in range(_MOST_PARTS - 1):
            if aim.tool == "read_file" and (more := _MORE.search(text)) and more[1]:
                text = (
                    text[: more.start()]
                    + (await self._needed(aim.tool, **aim.arguments, line=int(more[1]))).text
                )
        if aim.tool == "grep" and not re.search(r"(?m)^\S.*:\d+:", text):
            return await self.answer(aim)
        source = await self._work.thinking.run.step(
            f"{self._path}/source", None, partial(self._passages, text), str
        )
        told = await self.answer(aim, source)
        if aim.tool != "grep":
            return told
        # The model tends to name the file, and leave out what it says.
        lines = "\n".join(source.splitlines()[:_MOST_LINES])
        return Told(told.ok, f"{told.text}\n\n{code_block(lines)}", told.value)

    async def compose(self, aim: Aim) -> Told:
        path = aim.arguments["path"]
        if path in self._known:
            return await self.change(aim)
        content = await self._written("compose", "compose", path=path)
        told = await self.call(
            Aim(play="call", tool="write_file", arguments={"path": path, "content": content})
        )
        return Told(
            told.ok, f"{told.text}\n\n{code_block(content.rstrip())}" if told.ok else told.text, content
        )

    async def append(self, aim: Aim) -> Told:
        path = aim.arguments["path"]
        before = await self._whole(path)
        gap = "\n" * bool(before and not before.endswith("\n"))
        return await self._saved(path, f"{before}{gap}{aim.arguments['content']}\n")

    async def change(self, aim: Aim) -> Told:
        path = aim.arguments["path"]
        before = await self._whole(path)
        after = await self._written("change", "change", path=path, content=before)
        if after.strip() == before.strip():
            raise ToolError(f"The model found nothing to change in {path}; say exactly what to replace.")
        return await self._saved(path, after)

    async def test(self, aim: Aim) -> Told:
        result = await self._tests.run()
        said = f"The tests {'pass' if result.ok else 'did not pass'}."
        return Told(result.ok, f"{said}\n\n{code_block(abridged(result.text, 1500))}", result.text)

    async def mend(self, aim: Aim) -> Told:
        """A change that does not make the tests pass is taken back."""
        if (failing := await self.test(aim)).ok:
            return Told(True, "The tests already pass, so nothing was changed.")
        path, test = await self._suspect(failing.value)
        before = await self._whole(path)
        for attempt in range(_ATTEMPTS):
            failure = "\n".join(line for line in failing.value.splitlines() if _TELLS_WHY.match(line))
            values = {"path": path, "content": before, "test": test, "failure": abridged(failure, 400)}
            after = await self._written(f"mend{attempt}", "mend", temperature=0.7 * attempt, **values)
            if after.strip() == before.strip():
                continue
            saved = await self._saved(path, after)
            try:
                passes = (await self.test(aim)).ok
            except ToolError:
                await self._needed("rollback", path=path)
                raise
            if passes:
                return Told(True, f"{saved.text}\n\nThe tests pass now.")
            await self._needed("rollback", path=path)
        return Told(False, f"I could not fix it, and {path} is as it was. {failing.text}")

    async def _suspect(self, output: str) -> tuple[str, str]:
        """The source file that the failing test names, and that test."""
        code = [path for path in self._known if PurePosixPath(path).suffix in (".py", ".js", ".mjs")]
        tests = [path for path in code if is_test(path.split("/")) and PurePosixPath(path).name in output]
        test = (await self._needed("read_file", path=tests[0])).text if tests else ""
        named = [
            path
            for text in (output, test)
            for path in code
            if not is_test(path.split("/")) and re.search(rf"\b{re.escape(PurePosixPath(path).stem)}\b", text)
        ]
        if not named:
            raise ToolError(
                f"The tests fail, and it is not plain which file is at fault.\n\n{code_block(output)}"
            )
        return named[0], abridged(test, 1200)

    async def _needed(self, tool: str, /, **arguments: Any) -> ToolResult:
        if not (result := await self._work.do(tool, **arguments)).ok:
            raise ToolError(result.text)
        return result

    async def _whole(self, path: str) -> str:
        """A part, or a document's Markdown, must never be written back as the file."""
        if PurePosixPath(path).suffix.lower() in PACKED_SUFFIXES:
            raise ToolError(f"{path} is not a text file, so it cannot be changed.")
        text = (await self._needed("read_file", path=path)).text
        if _MORE.search(text) or len(text) > _LONGEST_REWRITTEN:
            raise ToolError(f"{path} is too long for this model to rewrite; say what to replace with what.")
        if "\ufffd" in text:
            raise ToolError(f"{path} has bytes that a rewrite would lose; say what to replace with what.")
        return "" if text == _EMPTY else text

    async def _saved(self, path: str, content: str) -> Told:
        result = await self._needed("write_file", path=path, content=content)
        return Told(True, _shown(result.text), content)

    async def _written(self, step: str, name: str, /, temperature: float = 0, **values: str) -> str:
        if "```" in values.get("content", ""):
            raise ToolError(
                f"{values['path']} has a code block that a rewrite would cut; say what to replace with what."
            )
        thinking, asking = self._work.thinking, prompt(f"agent/{name}", order=self._order, **values)
        thinking.report(Progress(f"Writing {values['path']}"))
        reply = await thinking.say(
            f"{self._path}/{step}", asking, streams="draft", max_tokens=_FILE_TOKENS, temperature=temperature
        )
        blocks, is_partial = fenced_blocks(reply.text), reply.cut_off and reply.text.count("```") < 2
        if is_partial or not (content := next(iter(blocks), reply.text).strip("\n")):
            raise ToolError(f"The model did not write the whole of {values['path']}, so nothing was changed.")
        return f"{content}\n"

    async def _passages(self, text: str) -> str:
        attached = Attachment("result", Document("", text, "text"))
        found = await excerpts(self._work.thinking.engine, [attached], [self._order], "en", _PASSAGE_TOKENS)
        return "\n".join(found.texts.values())


def _shown(text: str) -> str:
    """Its first line is a sentence where a diff follows."""
    head, _, rest = text.strip().partition("\n")
    if rest.startswith("--- "):
        return f"{head}\n\n{code_block(rest, 'diff')}"
    return code_block(text.rstrip()) if rest else head
