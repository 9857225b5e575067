"""The manual ships with the app, so it is checked like the app."""

import re
from urllib.parse import unquote

import pytest

from deepthink import agent, engine
from deepthink.engine import plugins
from deepthink.engine.models.providers import PROVIDERS
from tests.support.reference import DOCS, ROOT, every_command, every_payload, pages

PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)$", text_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text_of(page))
    return [(page.parent / unquote(path) if path else page, anchor) for path, anchor in found]


def test_every_relative_link_leads_somewhere():
    dead = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert not dead, "\n".join(dead)


def test_every_path_in_the_source_that_is_named_exists():
    pattern = r"`((?:app|agent|browser|engine|resources|packaging|tests)/[\w./-]*)`"
    named = {(page.name, path) for page in PAGES for path in re.findall(pattern, text_of(page))}
    # The first must not exist, and the second is in a project that is built.
    others = ("packaging/__init__.py", "tests/index.html")
    assert [(page, path) for page, path in named if not ((ROOT / path).exists() or path in others)] == []


def test_the_front_page_leads_to_every_page():
    linked = {target.name for target, _ in links_of(DOCS / "index.md")}
    assert [page.name for page in DOCS.glob("*.md") if page.name not in linked] == []


@pytest.mark.parametrize("name", ["command-reference.md", "settings.md"])
def test_what_is_generated_is_current(name):
    is_current = text_of(DOCS / name) == pages()[DOCS / name]
    assert is_current, "Run `python -m tests.support.reference`."


def test_every_command_argument_and_flag_has_help():
    commands = list(every_command())
    assert [name for name, command in commands if not command.help] == []
    assert [(name, each.name) for name, command in commands for each in command.params if not each.help] == []


def test_every_provider_event_and_python_name_is_listed():
    listed = {
        "models.md": [
            name for each in PROVIDERS.values() for name in (each.name, each.key_variable, each.model)
        ],
        "commands.md": [name for each in every_payload() for name in (each.type, *each.model_fields)],
        "python.md": [*engine.__all__, *agent.__all__, *plugins.__all__],
    }
    for page, names in listed.items():
        assert [name for name in names if name and f"`{name}`" not in text_of(DOCS / page)] == []
