import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.journal.editing import new_note, set_notes, set_tags
from deepthink.agent.journal.filters import Filter
from deepthink.agent.journal.query import Query, places, window
from deepthink.agent.journal.topics import topic_map
from tests.support.engines import Borrowed
from tests.support.journals import BREAD, OWLS, explored


@pytest.fixture
def with_meaning(engine, real_encoders):
    engine.encoders = Borrowed(real_encoders)


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.marks]


async def test_any_text_is_a_query(journal):
    await new_note(
        journal, "Owls", "They hunt in C++ AND at the café, by os.path. 猫头鹰在夜里捕猎。Große Eulen."
    )
    await new_note(journal, "Mice", "They fear owls, and write C. C is their language, and C# is not.")
    assert [hit.title for hit in await journal.search("owl")] == ["Owls", "Mice"]
    found = {
        "C++": ["C++"],
        "c++ AND": ["C++"],
        '"hunting': ["hunt"],
        "CAFE\u0301": ["café"],
        "eul": ["Eulen"],
        "夜里": ["夜里"],
        "鹰": ["鹰"],
        "猫头鹰捕猎": ["猫头鹰", "捕猎"],
        "grosse": ["Große"],
        "os.path()": ["os.path"],
        "where do they hunt?": ["hunt"],
    }
    for query, words in found.items():
        assert [(hit.title, marked(hit)) for hit in await journal.search(query)] == [("Owls", words)], query
    assert [hit.title for hit in await journal.search("C#")] == ["Mice"]
    assert len(await journal.search("AND")) == 2
    for query in (
        "",
        "*",
        "NEAR(",
        "里夜",
        '"',
        "title:",
        "^-",
        "\0\ud800",
        "🦉",
        "owls zebras",
        "a'b\"c " * 999,
    ):
        assert await journal.search(query) == [], query


@given(st.text('ab é猫+#.\n"*', max_size=12), st.text("ab é猫+#.\n", max_size=400))
def test_a_snippets_marks_lie_inside_it_in_order(asked, text):
    marks = Query(asked).marks(text)
    start, end = window(text, marks, 80)
    edges = [edge for place in places(marks, start, end) for edge in place]
    assert 0 <= start <= end <= len(text) and end - start <= 80 and bool(edges) == bool(marks)
    assert edges == sorted(set(edges)) and all(0 <= edge <= end - start for edge in edges)


async def test_marks_are_ignored_in_other_scripts_too(journal):
    written = {"ελληνικα": "Ελληνικά", "елка": "Ёлка", "مدرسة": "مَدْرَسَة", "שלום": "שָׁלוֹם", "fine": "\ufb01ne"}
    (journal.folder / "a.md").write_text(" ".join(written.values()), "utf-8")
    await journal.refresh()
    for asked, word in written.items():
        (hit,) = await journal.search(asked)
        assert [hit.snippet[start:end] for start, end in hit.marks] == [word] and await journal.search(word)


async def test_entries_discoveries_and_pages_with_filters(journal, engine):
    owls = await explored(engine, "owls", OWLS)
    note = await new_note(journal, "Garden", "The voles ate my tulips.")
    await set_tags(journal, note, add=["home"])
    hits = await journal.search("vole")
    assert {(hit.kind, hit.entry.id) for hit in hits} == {
        ("entry", note.id),
        *((kind, owls.id) for kind in ("entry", "discovery", "page")),
    }
    (page,) = await journal.search("feathers")
    assert await engine.archive.quote(page.span) == page.snippet and page.url == next(iter(OWLS))
    for only in (Filter(tags=["home"]), Filter(kinds=["note"])):
        assert [hit.entry.id for hit in await journal.search("vole", only)] == [note.id]
    assert len(await journal.search("vole", Filter(kinds=["explore"]))) == 3
    await set_notes(journal, owls, "I saw one hunt near the barn.", was="")
    (own,) = await journal.passages("Where did I see it hunt near a barn?", among=["entry"])
    assert own.snippet == "I saw one hunt near the barn."
    (found,) = await journal.nearest("When do barn owls hunt?")
    assert found.cited.quote == "Barn owls hunt voles at dusk." and found.likeness is None


async def test_meaning_finds_other_words_and_nonsense_finds_nothing(journal, engine, with_meaning):
    owls, bread = await explored(engine, "owls", OWLS), await explored(engine, "bread", BREAD)
    asked = "what makes dough expand"
    assert await journal.search(asked) == []
    await new_note(journal, "zlib, bz2, lzma")
    assert await journal.catch_up()
    hits = await journal.search(asked)
    assert {(hit.entry.id, hit.by) for hit in hits} == {(bread.id, "meaning")}
    assert await journal.search(asked, meaning=False) == []
    for nonsense in ("xqzzyv plorth", "zzyzx123", "income tax deadlines", "量子力学"):
        assert await journal.search(nonsense) == [] == await journal.nearest(nonsense)
    vectors = await engine.database.read("SELECT number FROM vectors WHERE kind != 'entry'")
    await set_tags(journal, owls, add=["birds"])
    await journal.catch_up()
    assert await engine.database.read("SELECT number FROM vectors WHERE kind != 'entry'") == vectors


@pytest.mark.parametrize("by_meaning", [False, True])
async def test_related_entries_and_topics(journal, engine, request, by_meaning):
    if by_meaning:
        request.getfixturevalue("with_meaning")
    owls, bread = await explored(engine, "owls", OWLS), await explored(engine, "sourdough bread", BREAD)
    owls.path = owls.path.rename(owls.path.with_name("Owls #1 (old).md"))
    await journal.refresh()
    more = await explored(engine, "snowy owls", {"https://b.example/": "*Snowy owls hunt lemmings by day.*"})
    assert "## Related entries\n\n- [Owls](Owls%20%231%20%28old%29.md)\n" in more.path.read_text()
    assert "Related" not in bread.path.read_text() + (await journal.open(more)).text
    await journal.catch_up()
    assert await journal.related(owls) == [more] and await journal.related(bread) == []
    birds, baking = (await topic_map(journal)).topics
    assert (sorted(birds.entries), birds.words[0]) == (sorted([owls.id, more.id]), "owls")
    assert baking.label == "Sourdough, bread" and (birds.x, birds.y) != (baking.x, baking.y)


async def test_a_heading_that_is_not_the_title_is_found(journal):
    (journal.folder / "a.md").write_text("---\ntitle: Trip\n---\n# Lisbon tramways\n\nThey are yellow.\n")
    await journal.refresh()
    assert [marked(hit) for hit in await journal.search("tramways")] == [["tramways"]]


async def test_a_note_is_found_by_its_files_name_and_dated_despite_an_empty_field(journal):
    (journal.folder / "Portugal.md").write_text("---\ncreated:\ndate: 2019-05-04\n---\n# Day one\n\nRain.\n")
    await journal.refresh()
    assert [(hit.entry.title, hit.entry.created.year) for hit in await journal.search("Portugal")] == [
        ("Day one", 2019)
    ]


async def test_a_note_with_a_kind_of_the_users_own_is_still_a_note(journal):
    (journal.folder / "a.md").write_text("---\nkind: book\n---\n# Dune\n\nSandworms make spice.\n")
    await journal.refresh()
    assert [hit.entry.kind for hit in await journal.passages("sandworms", among=["entry"])] == ["note"]
