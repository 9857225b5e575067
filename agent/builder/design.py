"""What a project is to consist of."""

import re
import shlex
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, field_validator

from deepthink.agent.builder.paths import belongs_to_tests, checked_path, language_of, module_of
from deepthink.agent.workspace.toolchains import PYTHON
from deepthink.engine.errors import ToolError
from deepthink.engine.language import checked_code
from deepthink.engine.options import Options

Kind = Literal["python", "node", "web"]

MOST_REQUIREMENTS = 12
README = "README.md"
WEB_TESTS_PAGE = "tests/index.html"
MANIFESTS = {"python": "requirements.txt", "node": "package.json"}
LANGUAGE: dict[Kind, str] = {"python": "python", "node": "javascript", "web": "html"}

_MOST_FILES = 12
_ENTRIES = {"python": "main.py", "node": "main.js", "web": "index.html"}
_SIGNS: dict[Kind, str] = {
    "python": r"\bpython|\w\.py\b",
    "node": r"\b((?-i:Node)|node\.?js|(in|with) node|node (script|tool|cli)|npm)\b",
    "web": r"\bweb ?(page|site|app|seite)|\bhtml\b|\b(landing|static|home) ?(page|site)|\bbrowser\b|\bpage\b",
}
# Such a program may read or write pages, and is none itself.
_NO_PAGE = re.compile(
    r"\W*(?:\w+ ){0,4}?(?:command.line|CLI|(?:script|function|library) (?:that|which|to|for))\b",
    re.IGNORECASE,
)


class Wish(Options):
    """With no `kind`, the description decides. `language` is that of the project's texts."""

    description: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
    kind: Kind | None = None
    language: str | None = None

    @field_validator("language")
    @classmethod
    def _code(cls, language: str | None) -> str | None:
        return checked_code(language) if language else None


class Requirements(BaseModel):
    requirements: Annotated[list[str], Field(min_length=1)]


class Part(BaseModel):
    path: str
    purpose: str = ""


class Design(BaseModel):
    """`arguments` are those of a typical start, if known. One that `keeps_running` is a server."""

    kind: Kind
    files: list[Part]
    entry: str = ""
    arguments: list[str] | None = None
    packages: list[str] = []
    keeps_running: bool = False

    @property
    def start(self) -> list[str]:
        if self.kind == "web":
            return [PYTHON, "-m", "http.server", "--bind", "127.0.0.1"]
        if self.kind == "node":
            return ["node", self.entry, *(self.arguments or ())]
        # Only as a module does a file in a package find the rest of it.
        module = module_of(self.entry).removesuffix(".__main__")
        is_packaged = "/" in self.entry and not self.entry.startswith("src/")
        return [PYTHON, *(["-m", module] if is_packaged else [self.entry]), *(self.arguments or ())]

    @property
    def tests_path(self) -> str:
        return {"python": "test_main.py", "node": "main.test.js", "web": "tests/page.test.js"}[self.kind]


def kind_of(description: str) -> Kind:
    named = [kind for kind, sign in _SIGNS.items() if re.search(sign, description, re.IGNORECASE)]
    if (opening := _NO_PAGE.match(description)) and not re.search(_SIGNS["web"], opening[0], re.IGNORECASE):
        named = [kind for kind in named if kind != "web"]
    return next(
        iter(named), "node" if re.search(r"javascript|\w\.js\b", description, re.IGNORECASE) else "python"
    )


def plain_design(description: str, kind: Kind | None) -> Design:
    """One file, under the name that the description gives it, if it does."""
    kind = kind or kind_of(description)
    names = [
        name for name in re.findall(r"(?<![\w/.])\w[\w-]*\.\w+", description) if name.lower() != "node.js"
    ]
    fitting = (name for name in names if language_of(name) == LANGUAGE[kind] and not belongs_to_tests(name))
    entry = _ENTRIES[kind] if kind == "web" else next(fitting, _ENTRIES[kind])
    return Design(kind=kind, files=[Part(path=entry, purpose="The whole project.")], entry=entry)


def made_sound(design: Design, kind: Kind | None) -> Design | None:
    """Without what lies outside the project, or is for code to write. None if nothing could be started."""
    parts: dict[str, Part] = {}
    for part in design.files:
        with suppress(ToolError):
            path = checked_path(part.path)
            if language_of(path) and not (belongs_to_tests(path) or path in (README, *MANIFESTS.values())):
                parts.setdefault(path.casefold(), Part(path=path, purpose=part.purpose))
    files = list(parts.values())[:_MOST_FILES]
    startable = [part.path for part in files if language_of(part.path) == LANGUAGE[design.kind]]
    if not startable or kind not in (None, design.kind) or "\0" in "".join(design.arguments or ()):
        return None
    wanted = (design.entry.removeprefix("./"), _ENTRIES[design.kind])
    entry = next((path for path in wanted if path in startable), startable[-1])
    return design.model_copy(update={"files": files, "entry": entry, "arguments": _arguments(design, entry)})


def _arguments(design: Design, entry: str) -> list[str] | None:
    """A model may give the whole command."""
    if (words := design.arguments) is None:
        return None
    if len(words) == 1 and entry in words[0]:
        with suppress(ValueError):
            words = shlex.split(words[0])
    return words[words.index(entry) + 1 :] if entry in words[:2] else words
