"""The user's marks go into the file, and nothing else in it changes."""

import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.journal import editing, marks
from deepthink.agent.journal.composing import write_entry
from deepthink.agent.journal.entry import parse_entry
from deepthink.agent.journal.filters import Filter
from deepthink.agent.journal.front import header_of, with_flag
from deepthink.agent.journal.rewriting import rewrite
from deepthink.agent.journal.writing import front_matter
from deepthink.engine.errors import InputError
from deepthink.engine.runs.budget import Budget
from tests.support.journals import OWLS, explored

OWN = "---\n# mine\ntitle:   'Café'\ntags:\n    - a  # first\nother: {x: 1}\n---\n\nText #b\n"
MARKED = OWN.replace("first\n", "first\n    - ü\n").replace("}\n", "}\nstarred: true\n").replace("#b", "b")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
async def test_encoding_line_ends_comments_and_unknown_keys_stay(journal, encoding, line_end):
    (path := journal.folder / "a.md").write_bytes(OWN.replace("\n", line_end).encode(encoding))
    path.chmod(0o600)
    listing = await editing.set_tags(journal, await journal.find("a.md"), add=["#ü", "A"], remove=["B"])
    listing = await editing.set_star(journal, listing, True)
    assert path.read_bytes() == MARKED.replace("\n", line_end).encode(encoding)
    assert listing.tags == ["a", "ü"] and await journal.page(Filter(starred=True)) == [listing]
    assert path.stat().st_mode & 0o777 == 0o600 and list(journal.folder.iterdir()) == [path]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"Plain\n", b"---\ntags: [new]\n---\nPlain\n"),
        (
            b"---\r\ntags: old, x # why\ntitle: [\r\n---\n",
            b"---\r\ntags: [x, new] # why\r\ntitle: [\r\n---\n",
        ),
        (b"---\ntags:\n- old\n- x\nid: 1\n---\n", b"---\ntags:\n- x\n- new\nid: 1\n---\n"),
        (b"---\ntags: [\n  old,\n  x\n]\n---\n", b"---\ntags: [x, new]\n---\n"),
        (b"---\ntags: #old #x\n---\n", b"---\ntags: [x, new]\n---\n"),
        (b"---\ntags: x #y # why\n---\n", b"---\ntags: [x, y, new] # why\n---\n"),
        (b"---\ntags: [C#, a b, [c], old] #why\n---\n", b"---\ntags: [C#, a b, [c], new] #why\n---\n"),
        (b"---\nid: 1\n\n# Unclosed\n", b"---\nid: 1\ntags: [new]\n\n# Unclosed\n"),
        (b"---\nA rule, and text.\n---\n", b"---\ntags: [new]\n---\n---\nA rule, and text.\n---\n"),
        ("ééééé".encode() + b"\xff", b"---\ntags: [new]\n---\n" + "ééééé".encode() + b"\xff"),
    ],
)
async def test_tags_in_any_form_and_in_broken_files(journal, before, after):
    (path := journal.folder / "a.md").write_bytes(before)
    listing = await editing.set_tags(journal, await journal.find("a.md"), add=["new"], remove=["old"])
    assert path.read_bytes() == after and "new" in listing.tags
    with pytest.raises(InputError, match="cannot be a tag"):
        await editing.set_tags(journal, listing, add=["a]: b"])


LINES = [
    "---",
    "",
    "tags: [a]",
    "tags:",
    "  - b",
    "title: [",
    "# Title",
    "Text",
    "starred: no",
    "kind: chat",
    "k: |",
]


@given(st.lists(st.sampled_from(LINES), max_size=7, unique_by=lambda line: line if ":" in line else object()))
def test_marks_read_back_from_any_file(lines):
    path, text = Path(__file__), "\n".join(["---", *lines])
    changed = with_flag(marks.with_tags(text, path, ["new"]), "starred", True)
    (old, old_body), (new, new_body) = parse_entry(text, path), parse_entry(changed, path)
    assert (
        new.starred and {*new.tags} >= {*old.tags, "new"} and (new.title, new_body) == (old.title, old_body)
    )


async def test_notes_keep_what_was_written_elsewhere_meanwhile(journal, engine):
    owls = await explored(engine, "owls", OWLS, questions=["Do owls sleep?"])
    written = owls.path.read_text()
    await editing.set_notes(journal, owls, "First.\n\n## Mine\n\n- [ ] Why?\n- [ ] Buy milk", was="")
    assert [each.text for each in await journal.questions()] == ["Do owls sleep?", "Why?"]
    await editing.set_notes(journal, owls, "", was=(await journal.open(owls)).notes)
    assert owls.path.read_text() == written
    await editing.set_notes(journal, owls, "First.", was="")
    owls.path.write_text(owls.path.read_text().replace("First.", "Theirs."))
    assert await editing.set_notes(journal, owls, "Ours.", was="First.") == "Theirs.\n\nOurs."
    assert owls.path.read_text() == f"{written}\n## My notes\n\nTheirs.\n\nOurs.\n"
    await editing.tick_question(journal, owls, "Do owls sleep?")
    assert await journal.questions() == []
    owls.path.unlink()
    with pytest.raises(InputError, match="is gone"):
        await editing.set_less(journal, owls, True)
    assert not owls.path.exists()


@pytest.mark.parametrize(
    "odd", ["\u202bשלום\u202c".encode(), b"a\x0cb", b"\x1b[1m", "ééééé".encode() + b"\xff"]
)
async def test_notes_with_odd_characters_are_not_taken_for_anothers_edit(journal, odd):
    (path := journal.folder / "a.md").write_bytes(b"One " + odd + b" two\n")
    listing = await journal.find("a.md")
    was = (await journal.open(listing)).notes
    was = await editing.set_notes(journal, listing, f"{was}s", was=was)
    assert path.read_bytes() == b"One " + odd + b" twos\n"
    await editing.set_notes(journal, listing, was.replace("One", "1"), was=was)
    assert path.read_bytes().startswith(b"1 ") and path.read_bytes().count(b"twos") == 1


async def test_a_plain_notes_notes_are_its_text(journal):
    first, second = [await editing.new_note(journal, "A/b: *c*", "One") for _ in range(2)]
    await editing.set_notes(journal, first, "Two", was="One")
    assert [(await journal.open(each)).notes for each in (first, second)] == ["Two", "One"]
    assert first.title == "A/b: *c*" and first.path.read_text().endswith("\\*c\\*\n\nTwo\n")


@pytest.mark.parametrize("moment", [(shutil, "copymode"), (Path, "replace")])
def test_an_edit_in_the_last_instant_is_not_lost(tmp_path, monkeypatch, moment):
    (path := tmp_path / "a.md").write_text("old\n")
    real, intruded = getattr(*moment), []

    def intruding(*arguments):
        if path in arguments and not intruded:
            intruded.append(path.write_text("old\ntheirs\n"))
        return real(*arguments)

    monkeypatch.setattr(*moment, intruding)
    rewrite(path, lambda text: f"ours\n{text}")
    assert path.read_text() == "ours\nold\ntheirs\n"


async def test_a_draft_that_was_only_marked_is_finished_in_place(journal, engine):
    draft = await explored(engine, "owls", OWLS, status="running")
    await editing.set_star(journal, await editing.set_tags(journal, draft, add=["birds"]), True)
    await editing.set_notes(journal, draft, "Mine.", was="")
    record = Record.of(draft.run, await engine.runs.events(draft.run))
    await write_entry(
        engine, await engine.runs.continuing(draft.run, Budget()), replace(record, status="done")
    )
    (done,) = await journal.entries()
    assert (done.status, done.starred, done.tags) == ("done", True, ["birds"])
    assert (await journal.open(done)).notes == "Mine."


@pytest.mark.parametrize("id", ["12e345678901", "089123456789", "123456789012"])
def test_an_id_that_another_yaml_would_take_for_a_number_is_quoted(id):
    header = front_matter(id, "0a1b2c3d4e5f", "note", datetime.now(), {"pages": 3})
    assert f"format: 1\nid: '{id}'\nrun: 0a1b2c3d4e5f\n" in header and "pages: 3\n" in header


async def test_a_tag_is_found_and_taken_away_as_it_was_typed(journal):
    note = await editing.set_tags(journal, await editing.new_note(journal, "A"), add=["to read"])
    assert note.tags == ["to-read"] and await journal.page(Filter(tags=["to read"])) == [note]
    assert (await editing.set_tags(journal, note, remove=["to read"])).tags == []


@pytest.mark.parametrize("keys", ['{"title": "A", "tags": ["a"]}', "  title: A\n  tags: [a]"])
async def test_front_matter_that_a_new_line_would_break_is_left_alone(journal, keys):
    (path := journal.folder / "a.md").write_text(text := f"---\n{keys}\n---\nText\n")
    with pytest.raises(InputError, match="front matter"):
        await editing.set_star(journal, await journal.find("a.md"), True)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#हिंदी। #ที่นี่ #cafe\u0301, #📚books #鸟，好 #12", ["हिंदी", "ที่นี่", "cafe\u0301", "📚books", "鸟"]),
        ("- Step\n\t```c\n\t#include <a.h>\n\t```\n#real", ["real"]),
        ("1. ```c\n   #include <a.h>\n   ```\n#real", ["real"]),
        ("> ```c\n> #include <a.h>\n> ```\n#real", ["real"]),
        ("````md\n```\n#inner\n```\n````\n#real", ["real"]),
        ("```ls``` lists #real", ["real"]),
    ],
)
def test_inline_tags_are_whole_and_not_in_code(text, tags):
    assert parse_entry(text, Path(__file__))[0].tags == tags


def test_brackets_nested_beyond_reason_are_text_and_cost_only_their_own_key():
    nested = "[" * 60 + "]" * 60
    assert header_of(f"---\ntags: [owls]\nmap: {nested}\n---\n").values == {"tags": ["owls"], "map": nested}
