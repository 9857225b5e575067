"""Looking at pictures, drawing them, and making prose plain."""

import asyncio
from statistics import mean
from typing import TYPE_CHECKING, Literal

from deepthink.agent.tools.bench import Bench
from deepthink.engine.errors import ReplyError, ToolError
from deepthink.engine.prompts import prompt
from deepthink.engine.reasoning.messages import Image, image_url
from deepthink.engine.registry import Tool, ToolResult

if TYPE_CHECKING:
    from deepthink.engine.models.model import Model

_DRAWING_TOKENS = {True: 800, False: 4096}
_LONGEST_PROSE = 20_000
_MOST_REWRITTEN = 20
_PLAIN = 85


def tools(bench: Bench) -> list[Tool]:
    return [Tool(_Media(bench).compose, "read")]


def chosen_to_see(bench: Bench) -> "Model | None":
    """The tool's own model, else the one for the role “vision”. The user's choice is taken at their word."""
    engine = bench.engine
    return bench.routed or (engine.model_for("vision") if engine.settings.roles.vision else None)


async def answer_about(bench: Bench, picture: Image, question: str) -> ToolResult:
    messages = prompt("tools/image", question=question)
    messages[-1]["images"] = [await asyncio.to_thread(image_url, picture)]
    model = chosen_to_see(bench) or bench.model
    reply = await model.say(bench.run, f"{bench.path}/look", messages)
    return ToolResult(ok=bool(reply.text.strip()), text=reply.text.strip() or "The model said nothing.")


class _Media:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    async def compose(self, operation: Literal["svg", "plain_prose", "prose_score"], text: str) -> ToolResult:
        """Draw an SVG, or rewrite prose plainly and score it. svg: `text` describes the drawing; gives its
        source, with no script or outside link. plain_prose: keeps every number and name. prose_score: 0 to
        100, by stiff words and long sentences.
        """
        return await (
            self._drawn(text) if operation == "svg" else self._prose(text, operation == "plain_prose")
        )

    async def _drawn(self, description: str) -> ToolResult:
        from deepthink.agent.tools.drawings import safe_svg

        bench, model = self._bench, self._bench.model
        messages, problem = prompt("tools/svg", description=description), ""
        for attempt in ("try1", "try2"):
            limit = _DRAWING_TOKENS[model.is_small]
            reply = await model.say(bench.run, f"{bench.path}/{attempt}", messages, max_tokens=limit)
            try:
                return ToolResult(ok=True, text=await asyncio.to_thread(safe_svg, reply.text))
            except ToolError as error:
                problem = str(error)
            messages = messages + prompt("tools/svg_again", reply=reply.text[:2000], problem=problem)
        raise ToolError(f"The model drew nothing usable. {problem}")

    async def _prose(self, text: str, rewrite: bool) -> ToolResult:
        from deepthink.agent.researching.prose import stiffness, style_score
        from deepthink.engine.evidence.sentences import sentences

        if not 0 < len(text.strip()) <= _LONGEST_PROSE:
            raise ToolError(f"Give a text of 1 to {_LONGEST_PROSE:,} characters.")
        language = await self._bench.engine.language_for(None, text)
        spans = await asyncio.to_thread(sentences, text, language)
        said = [text[start:end] for start, end in spans]
        if not said:
            raise ToolError("The text has no sentence; give some prose.")
        scores = [style_score(each, language) for each in said]
        if not rewrite:
            faults = ", ".join(dict.fromkeys(fault for each in said for fault in stiffness(each, language)))
            return ToolResult(
                ok=True, text=f"Score {int(mean(scores))}." + f" Stiff: {faults}." * bool(faults)
            )
        stiffest = sorted(range(len(said)), key=scores.__getitem__)[:_MOST_REWRITTEN]
        for index in sorted((each for each in stiffest if scores[each] < _PLAIN), reverse=True):
            said[index] = await self._plainer(f"sentence{index}", said[index], language)
            text = text[: spans[index][0]] + said[index] + text[spans[index][1] :]
        after = mean(style_score(each, language) for each in said)
        return ToolResult(ok=True, text=f"{text}\n\nScore {int(mean(scores))} before, {int(after)} after.")

    async def _plainer(self, name: str, sentence: str, language: str) -> str:
        """The sentence stays as it is unless the rewrite is plainer, with the same numbers and names."""
        from deepthink.agent.researching.prose import Plainer, holds, stiffness, style_score

        bench, faults = self._bench, list(stiffness(sentence, language))
        asking = prompt("research/plainer", sentence=sentence, faults=faults, language=language)
        try:
            plain = (
                await bench.model.decide(bench.run, f"{bench.path}/{name}", asking, Plainer)
            ).plain.strip()
        except ReplyError:
            return sentence
        is_plainer = plain and style_score(plain, language) > style_score(sentence, language)
        return plain if is_plainer and holds(sentence, plain, language) else sentence
