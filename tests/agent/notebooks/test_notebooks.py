"""Keeping, revising, branching, finding and deleting thoughts, also as an agent's tools do."""

import asyncio
import json
from datetime import datetime, timedelta

import pytest

from deepthink.agent.notebooks.events import Thought
from deepthink.agent.notebooks.index import Query
from deepthink.agent.notebooks.notebook import Place
from deepthink.agent.notebooks.notebooks import Notebooks
from deepthink.agent.notebooks.summary import Summary
from deepthink.agent.notebooks.tool import think_tools
from deepthink.engine.errors import InputError
from deepthink.engine.registry import Call, Registry
from deepthink.engine.runs.budget import Budget


def notes(*texts):
    return [Thought(text=text) for text in texts]


async def test_revisions_and_branches_keep_their_places(engine):
    notebooks = Notebooks(engine)
    id = (await notebooks.new("Plan", mode="causal", drafts=notes("one", "two", "three"))).run
    await notebooks.add(id, notes("two again"), Place(revises=2))
    await notebooks.add(id, notes("aside"), Place("other", forks=1))
    await notebooks.switch(id, "Bayesian", "There are numbers now.")
    await notebooks.add(id, notes("four"))
    await notebooks.add("plan", notes("further aside"), Place("other"))
    notebook = await notebooks.get(id[:6])
    assert [(each.after, each.branch, each.mode) for each in notebook.thoughts[3:]] == [
        (1, "main", "causal"),
        (1, "other", "causal"),
        (3, "main", "bayesian"),
        (5, "other", "bayesian"),
    ]
    summary = Summary.of(notebook)
    assert summary.stale == [3, 6] and summary.revisions == 1
    assert {name: end.text for name, end in summary.ends.items()} == {
        "main": "four",
        "other": "further aside",
    }
    for place, remedy in [
        (Place(revises=2), "revise thought 4"),
        (Place(revises=99), "from 1 to 7"),
        (Place("typo"), "main, other"),
        (Place("other", forks=2), "already a branch"),
    ]:
        with pytest.raises(InputError, match=remedy):
            await notebooks.add(id, notes("refused"), place)
    assert (await engine.runs.find(id)).status == "done"


async def test_two_engines_that_add_at_once_lose_nothing(engine, open_engine):
    both = [Notebooks(engine), Notebooks(await open_engine())]
    id = (await both[0].new("Shared")).run
    added = await asyncio.gather(*(both[at % 2].add(id, notes(str(at))) for at in range(8)))
    thoughts = (await both[1].get(id)).thoughts
    assert [(each.number, each.after or 0) for each in thoughts] == [(at + 1, at) for at in range(8)]
    assert all(thoughts[each.number - 1].text == str(at) for at, (each,) in enumerate(added))


async def test_search_by_words_mode_tag_and_date(engine):
    notebooks, today = Notebooks(engine), datetime.now().astimezone().date()

    async def titles(*words, **only):
        return [each.title for each in await notebooks.search(Query(*words, **only))]

    await notebooks.new("Bridges", mode="causal", tags=["Work/civil"], drafts=notes("The café floods."))
    await notebooks.new("Tests", mode="bayesian", tags=["workshop"], drafts=notes("Of bridges and 检验结果."))
    assert await titles() == ["Tests", "Bridges"]
    assert await titles("bridge") == ["Bridges", "Tests"]
    assert await titles("cafe flooding") == await titles(tags=["#work"]) == ["Bridges"]
    assert await titles("结果") == await titles(modes=["Bayesian"]) == ["Tests"]
    assert await titles('" OR NEAR(') == await titles("*") == await titles(since=today + timedelta(2)) == []
    assert len(await titles(since=today - timedelta(1), until=today + timedelta(1))) == 2
    await notebooks.add("Tests", notes("Added after the index was made."))
    await notebooks.tag("Tests", add=["late"], remove=["WORKSHOP"])
    assert await titles("index", tags=["late"]) == ["Tests"] and await titles(tags=["workshop"]) == []


async def test_a_deleted_notebook_leaves_no_word_in_the_database(engine):
    notebooks = Notebooks(engine)
    await notebooks.new("Stays", drafts=notes("quagga"))
    await notebooks.new("Goes", drafts=notes("zyzzyvxq"))
    assert await notebooks.search(Query("zyzzyvxq"))
    await notebooks.delete("Goes")
    stored = b"".join(each.read_bytes() for each in engine.home.data.glob(f"{engine.home.database.name}*"))
    assert b"yzzyvxq" not in stored and b"quagga" in stored
    assert [each.title for each in await notebooks.search(Query("quagga"))] == ["Stays"]


async def test_an_agent_finds_a_mode_learns_its_input_and_keeps_a_notebook(engine):
    registry = Registry(tools := think_tools(engine, engine.runs.new(Budget())))

    async def call(tool, **arguments):
        result = await registry.call_for_user(Call(tool, arguments))
        return json.loads(result.text) if result.text.startswith(("{", "[")) else result.text

    assert len(json.dumps([[each.description, each.json_schema] for each in tools])) < 2200
    assert "\nbayesian: " in await call("think")
    usage = await call("think", mode="bayesian")
    assert "priors" in usage["schema"]["properties"]
    given = {"priors": {"A": 0.5, "B": 0.5}, "evidence": [{"likelihoods": {"A": 0.9, "B": 0.1}}]}
    wrong = await call("think", mode="bayesian", input=json.dumps(given | {"stated": {"posteriors.A": 0.5}}))
    assert wrong["result"]["posteriors"]["A"] == pytest.approx(0.9) and "stated" in wrong["warnings"][0]
    assert (await call("think", mode="bayesian", input={"priors": 3})).endswith("mode bayesian and no input.")
    id = (await call("notebook", operation="new", text="Agent's", mode="bayesian"))["id"]
    assert (await call("notebook", operation="add", id=id, input=usage["example"]))["thought"] == 1
    assert "give the number" in await call("notebook", operation="revise", id=id, input=given)
    assert (await call("notebook", operation="revise", id=id, thought=1, input=given))["result"] == wrong[
        "result"
    ]
    assert "as the agent stated it" in await call("notebook", operation="show", id=id)
    assert [each["id"] for each in await call("notebook", operation="search", mode="bayesian")] == [id]
