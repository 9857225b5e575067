"""The links of Markdown and HTML files: to files and anchors, which are checked here, and to the web."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from deepthink.agent.code.markup import Markup
from deepthink.agent.code.sources import existing, files_at, text_in
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError

_MARKDOWN = (".md", ".markdown", ".mdx")
_PAGES = (*_MARKDOWN, ".html", ".htm")
_LARGEST_PAGE = 10_000_000
# Another scheme, or what a template fills in.
_ELSEWHERE = re.compile(r"^[a-zA-Z][\w+.-]*:|\{[{%]|<[%?]|\$\{")


@dataclass
class Links:
    """`web` has each address with the first place that links to it."""

    pages: int = 0
    local: int = 0
    broken: list[str] = field(default_factory=list)
    web: dict[str, str] = field(default_factory=dict)


class _Page(Markup):
    def __init__(self, place: Path) -> None:
        super().__init__()
        self.links: list[tuple[int, str]] = []
        self.anchors = {"", "top"}
        self._first_line = 1
        text = text_in(place, _LARGEST_PAGE) or ""
        if place.suffix.lower() in _MARKDOWN:
            self._markdown(text)
        else:
            self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name in ("href", "src", "poster") and tag != "base":
                self.links.append((self._first_line + self.getpos()[0] - 1, value.strip()))
            elif value and (name == "id" or (name, tag) == ("name", "a")):
                self.anchors.add(value)

    def _markdown(self, text: str) -> None:
        parser = MarkdownIt("commonmark").enable("table").use(front_matter_plugin).use(footnote_plugin)
        tokens, slugs, line = parser.parse(text), Counter[str](), 1
        for before, token in zip([None, *tokens], tokens, strict=False):
            line = token.map[0] + 1 if token.map else line
            if before and before.type == "heading_open":
                self.anchors.update(_anchors(token, slugs))
            for part in token.children or [token]:
                if part.type in ("html_block", "html_inline"):
                    self.reset()
                    self._first_line = line
                    self.feed(part.content)
                elif target := part.attrs.get("href") or part.attrs.get("src"):
                    self.links.append((line, str(target)))
                line += part.type in ("softbreak", "hardbreak")


def _anchors(heading: Token, slugs: Counter[str]) -> Iterator[str]:
    """As GitHub makes them, or as `{#name}` sets one."""
    text = "".join(part.content for part in heading.children or () if part.type in ("text", "code_inline"))
    slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
    yield f"{slug}-{slugs[slug]}" if slugs[slug] else slug
    yield from re.findall(r"\{#([\w-]+)\}", text)
    slugs[slug] += 1


def links_at(workspace: Workspace, path: str) -> Links:
    places = [
        each for each in files_at(workspace, existing(workspace, path)) if each.suffix.lower() in _PAGES
    ]
    if not places:
        raise ToolError("There is no Markdown or HTML file there; name a page, or a folder that has some.")
    checker, links = _Checker(workspace), Links(len(places))
    for place in places:
        for line, target in checker.page(place).links:
            where = f"{workspace.shown(place)}:{line}"
            if re.match(r"(?i)(https?:)?//", target):
                links.web.setdefault(re.sub("^//", "https://", target).partition("#")[0], where)
            elif not _ELSEWHERE.search(unquote(target)):
                links.local += 1
                if fault := checker.fault(place, target):
                    links.broken.append(f"{where} {unquote(target)}: {fault}")
    return links


class _Checker:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.page = cache(_Page)

    def fault(self, page: Path, target: str) -> str | None:
        address, _, anchor = target.partition("#")
        name, anchor = unquote(address.partition("?")[0]), unquote(anchor)
        try:
            place = self._file(page, name) if name else page
        except ToolError:
            return "it leads out of the granted folders, and was not checked"
        if place is None:
            wanted = Path(os.path.normpath(page.parent / name))
            near = self._workspace.entries(wanted.parent, depth=1) if self._is_open(wanted.parent) else ()
            spelled = next((each.name for each in near if each.name.lower() == wanted.name.lower()), None)
            return f"no such file{f'; there is {spelled}' if spelled else ''}"
        if place.suffix.lower() not in _PAGES or re.match(r"[/!]|:~:|L\d+", anchor):
            return None
        anchors = self.page(place).anchors
        is_there = anchor in anchors or (place.suffix.lower() in _MARKDOWN and anchor.lower() in anchors)
        return None if is_there else "no such heading or anchor"

    def _file(self, page: Path, name: str) -> Path | None:
        """A site's root is unknown, so `/a` is tried from each folder above. Sites also leave endings out."""
        starts = filter(self._workspace.holds, page.parents) if name.startswith("/") else [page.parent]
        for start in starts:
            for ending in ("",) if Path(name).suffix else ("", ".md", ".html"):
                if os.path.exists(place := self._workspace.resolve(start / f"{name.lstrip('/')}{ending}")):  # noqa: PTH110
                    return place
        return None

    def _is_open(self, folder: Path) -> bool:
        try:
            return self._workspace.resolve(folder) == folder
        except ToolError:
            return False
