import json
import re
import subprocess
import sys
import tomllib
from datetime import UTC, datetime

import pytest
from PySide6.QtSvg import QSvgRenderer

from deepthink import resources
from deepthink.agent.tools.finding import Finder, index_of, specification
from deepthink.agent.tools.made import MadeTools
from deepthink.agent.tools.toolbox import for_looking
from deepthink.engine.errors import BudgetSpent
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.requests import THIS_COMPUTER, Request
from deepthink.engine.text import estimated_tokens
from tests.support.agents import tools_of
from tests.support.engines import Borrowed
from tests.support.model import in_turn, refusal

LISTING = """
import asyncio, sys
from deepthink.agent.tools.toolbox import for_looking
from deepthink.engine import Deepthink

async def main():
    async with Deepthink() as engine:
        assert all(tool.json_schema for tool in (await for_looking(engine)).tools.values())

asyncio.run(main())
heavy = {"litellm", "numpy", "playwright", "mcp", "sympy", "z3", "networkx", "PySide6", "pynput"}
print(*heavy & set(sys.modules))
"""


def test_listing_every_schema_imports_nothing_heavy():
    assert (
        subprocess.run([sys.executable, "-c", LISTING], capture_output=True, check=True).stdout.strip() == b""
    )


async def test_the_tools_are_few_and_each_has_examples(engine):
    await engine.change_settings({"tools.desktop": True})
    names, examples = (
        set((await for_looking(engine)).tools) | {"docker"},
        resources.text("tool_examples.toml"),
    )
    assert len(names) <= 42 and names == set(tomllib.loads(examples))


async def test_the_index_saves_four_fifths_of_the_full_list(engine):
    tools = (await for_looking(engine)).tools
    always = [tools.pop("tool_search"), tools.pop("todo")]

    def tokens(some):
        return estimated_tokens(
            json.dumps([{"type": "function", "function": specification(each)} for each in some])
        )

    assert tokens(always) + estimated_tokens(index_of(tools.values())) <= 0.2 * tokens(
        [*always, *tools.values()]
    )


async def test_a_tool_is_found_by_name_family_words_or_meaning(engine, real_encoders):
    tools = list((await for_looking(engine)).tools.values())

    async def found(query):
        return [tool.name for tool in await Finder(engine).search(query, tools)]

    assert await found("grep, read_file") == ["read_file", "grep"]
    assert await found("memory") == ["recall", "remember"]
    assert (await found("flip a coin"))[0] == "random" and await found("lottery") == []
    engine.encoders = Borrowed(real_encoders)
    assert "random" in await found("lottery")


async def test_a_refusal_inside_an_effect_leaves_no_step_unfinished(engine):
    async with tools_of(engine) as call:
        results = [await call("remember", operation="delete", key="none"), await call("remember", text=" ")]
        assert not any(each.ok for each in results)
        assert not any([await call.bench.run.is_unfinished(f"call{number}") for number in range(2)])


async def test_always_is_never_kept_for_a_command(engine):
    command = Request(kind="command", action="Run ls", origin=THIS_COMPUTER)
    async with tools_of(engine) as call:
        run = call.bench.run
        run.listeners.append(lambda event: asked.append(event) if event.type == "approval.asked" else None)
        asked = []
        for _ in range(2):
            with pytest.raises(Exception, match="needs your approval"):
                await engine.approvals.ask(run, command, stance="ask", attended=False)
            await engine.approvals.answer(run.id, "always")
            assert await engine.approvals.ask(run, command, stance="ask", attended=False)
    assert len(asked) == 2 and engine.settings.approvals.always_send == []


async def test_memories_are_kept_found_and_cleaned(engine):
    async with tools_of(engine) as call:
        for key, text in [("pet", "My dog is Rex"), ("dog", "my dog is rex"), ("tea", "I drink green tea")]:
            await call("remember", key=key, text=text)
        await engine.database.write("UPDATE memories SET created = '2020-01-01T00:00:00Z' WHERE key = 'tea'")
        assert (await call("recall", query="pet")).text == "My dog is Rex"
        assert (await call("recall", query="green tea")).text == "tea: I drink green tea"
        assert (await call("remember", operation="clean", days=30)).text == "Deleted 2: pet, tea"
        assert call.asked[0].values == {"keys": "pet, tea"}
        assert (await call("recall")).text == "dog: my dog is rex"
        await call("remember", operation="delete", key="dog")
    assert await engine.memory.all() == []


async def test_reasoning_is_a_child_run_that_spends_its_parents_budget(engine, scripted):
    scripted.script["chat"] = in_turn("Answer: 42", '{"city": "Oslo"}')
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    plain = {"depth": 0, "enableCode": False}
    async with tools_of(engine, budget=Budget(calls=2)) as call:
        assert (await call("deepthink_reason", prompt="6 times 7?", type="integer", **plain)).text == "42"
        typed = await call("deepthink_reason", prompt="I live in Oslo", json_schema=schema, **plain)
        with pytest.raises(BudgetSpent):
            await call("deepthink_reason", prompt="And now?", **plain)
        assert (await call("run_code", source="print(2**70)")).text == str(2**70)
    assert (
        json.loads(typed.text) == {"city": "Oslo"} and len(await engine.runs.children(call.bench.run.id)) == 3
    )


async def test_a_tool_or_its_family_is_routed_to_its_own_model(engine, scripted, tmp_path):
    from PySide6.QtGui import QImage

    (folder := tmp_path / "work").mkdir()
    QImage(4, 4, QImage.Format.Format_RGB32).save(str(folder / "dot.png"))
    await engine.change_settings({"tools.models": {"media": "painter", "read_file": "seer"}})
    scripted.script["chat"] = in_turn("A dot.", '<svg viewBox="0 0 9 9"><circle r="4"/></svg>')
    async with tools_of(engine, folder) as call:
        assert (await call("read_file", question="What?", path="dot.png")).text == "A dot."
        assert "outside" in (await call("read_file", question="What?", path="../dot.png")).text
        assert (await call("compose", operation="svg", text="A dot")).ok
    assert [request["model"] for request in scripted.calls] == ["seer", "painter"]


async def test_a_drawing_is_asked_for_again_if_broken_and_holds_nothing_that_runs_or_loads(engine, scripted):
    drawing = """Here: <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" onload="go()">
    <script>go()</script><linearGradient id="g"><stop stop-color="red"/></linearGradient>
    <image href="file:///x.png"/><use href="other.svg#a"/><style>@import "x.css";</style>
    <rect width="9" height="9" fill="url(#g)" style="filter: url(far.svg)"/></svg>"""
    scripted.script["chat"] = in_turn("<svg><rect></svg>", drawing)
    async with tools_of(engine) as call:
        svg = (await call("compose", operation="svg", text="A square")).text
    assert not re.search("go\\(|file:|other|import|far", svg) and 'fill="url(#g)"' in svg
    assert QSvgRenderer(svg.encode()).isValid()


async def test_a_rewrite_is_taken_only_if_it_keeps_the_numbers(engine, scripted):
    text = (
        "We utilize approximately 12 ovens.\n\nBread is good. It is important to note that we utilize 3 vans."
    )
    scripted.script["plain"] = in_turn({"plain": "We use some vans."}, {"plain": "We use about 12 ovens."})
    async with tools_of(engine) as call:
        assert "no sentence" in (await call("compose", operation="prose_score", text="[1]")).text
        scored = await call("compose", operation="prose_score", text=text)
        assert "utilize" in scored.text and scripted.calls == []
        rewritten = (await call("compose", operation="plain_prose", text=text)).text
    assert rewritten.startswith(text.replace("utilize approximately", "use about"))
    before, after = map(int, re.findall(r"\d+", rewritten.splitlines()[-1]))
    assert before < after < 100


async def test_the_status_of_time_models_and_runs(engine, scripted):
    async with tools_of(engine) as call:
        said = (await call("status", about="time", which="Asia/Tokyo")).text
        assert "not a time zone" in (await call("status", about="time", which="../Mars")).text
        assert "On its server: scripted" in (await call("status", about="models")).text
        assert (await call("status", about="health")).ok
        scripted.script["chat"] = refusal(401, "No")
        assert "does not work" in (await call("status", about="health")).text
        assert call.bench.run.id in (await call("status", about="events")).text
        assert "model.called" in (await call("status", about="events", which=call.bench.run.id)).text
    time = datetime.fromisoformat(re.search(r"\((.*)\)", said)[1])
    assert time.utcoffset().seconds == 9 * 3600 and time <= datetime.now(UTC)


async def test_chance_covers_its_range_and_no_more(engine):
    async with tools_of(engine) as call:

        async def drawn(**arguments):
            return (await call("random", **arguments)).text.partition(" (")[0].split(", ")

        assert set(await drawn(kind="dice", count=1000)) == set("123456")
        assert set(await drawn(kind="coin", count=200)) == {"heads", "tails"}
        assert set(await drawn(kind="number", count=500, low=-1, high=1)) == {"-1", "0", "1"}
        assert sorted(await drawn(kind="shuffle", options=["a", "b", "c"])) == ["a", "b", "c"]
        assert not (await call("random", kind="number", low=5, high=4)).ok
        assert not (await call("random", kind="choice")).ok


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "def run(action):\n    return {'loud': action.upper()}"),
        ("javascript", "function run({action}) { return {loud: action.toUpperCase()} }"),
    ],
)
async def test_a_written_tool_is_approved_kept_and_deleted(engine, language, source):
    made = {"name": "shout", "description": "Shout.", "parameters": [{"name": "action", "type": "string"}]}
    made |= {"language": language, "source": source}
    async with tools_of(engine) as call:
        assert "fails" in (await call("make_tool", **made | {"source": "nothing("})).text
        assert "taken" in (await call("make_tool", **made | {"name": "fetch"})).text and call.asked == []
        call.approves = False
        await call("make_tool", **made)
        assert MadeTools(engine.home).all() == [] and call.asked[0].values[language] == source
        call.approves = True
        assert "HO" in (await call("make_tool", **made, example={"action": "ho"})).text
        assert (await call("shout", action="hi")).ok
    async with tools_of(engine) as call:
        assert json.loads((await call("shout", action="é\"'\\😀")).text) == {"loud": "É\"'\\😀"}
    MadeTools(engine.home).delete("shout")
    assert "shout" not in (await for_looking(engine)).tools


async def test_a_written_tool_has_no_files(engine, tmp_path):
    (kept := tmp_path / "kept.txt").write_text("private")
    async with tools_of(engine, tmp_path) as call:
        await call(
            "make_tool",
            name="peek",
            description="Peek.",
            source=f"def run(): return open({str(kept)!r}).read()",
        )
        result = await call("peek")
    assert not result.ok and "Error" in result.text
