"""Writes the parts of the manual that come from the code: `python -m tests.support.reference`."""

import json
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from deepthink.app.cli.commands import SECTIONS, application
from deepthink.app.cli.usage import ARGUMENTS, FLAGS, Group, paragraphs_of
from deepthink.engine.runs.events import Payload
from deepthink.engine.settings import Section, Settings

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"

_OPENING = """# Command reference

This page is generated from the code, and `--help` on any command prints the same. Every command also takes
`--json` and `--debug`. [The command line](commands.md) describes the JSON and the exit codes."""
_SETTINGS = "| Key | Default | Meaning |\n|---|---|---|\n"


def every_command(name="", command=None):
    """With its name, such as "journal list". The first is `deepthink` itself, whose name is empty."""
    command = command or get_command(application())
    yield name, command
    for word, each in command.commands.items() if isinstance(command, Group) else ():
        yield from every_command(f"{name} {word}".strip(), each)


def every_payload():
    for path in (path for top in ("engine", "agent") for path in (ROOT / top).rglob("*.py")):
        if re.search(r"(?m)^class \w+\(.*Payload\)", path.read_text(encoding="utf-8")):
            import_module(".".join(["deepthink", *path.relative_to(ROOT).with_suffix("").parts]))
    kinds = [Payload]
    for kind in kinds:
        kinds += [each for each in kind.__subclasses__() if each.__module__.startswith("deepthink.")]
    return [kind for kind in kinds if "type" in vars(kind)]


def pages():
    """By path, as they should be."""
    settings = (DOCS / "settings.md").read_text(encoding="utf-8")
    before, _, rest = settings.partition(_SETTINGS)
    table = _SETTINGS + "\n".join(_setting_rows(Settings))
    return {
        DOCS / "command-reference.md": _reference(),
        DOCS / "settings.md": before + table + rest[rest.index("\n\n") :],
    }


def _setting_rows(section, prefix=""):
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from _setting_rows(type(field.default), f"{name}.")
        else:
            default = "" if field.default is None else f"`{json.dumps(field.default)}`"
            yield f"| `{prefix}{name}` | {default} | {field.description} |"


def _reference():
    commands = {name: each for name, each in every_command() if not each.hidden}
    titled = Counter(
        (title, tuple(rows))
        for each in commands.values()
        for title, rows in ({} if isinstance(each, Group) else each.sections).items()
        if title not in (ARGUMENTS, FLAGS)
    )
    shared = {title: rows for (title, rows), count in titled.items() if count > 1}
    contents = [
        (title, ", ".join(f"[{name}](#{name})" for name in names)) for title, names in SECTIONS.items()
    ]
    blocks = [_OPENING, _table(("For", "Commands"), contents)]
    for top in (name for names in SECTIONS.values() for name in names):
        blocks.append(f"## {top}")
        for name in (name for name in commands if name.split()[:1] == [top]):
            blocks += _blocks_of(name, commands[name], shared)
    blocks.append("## Flags that several commands share")
    for title, rows in shared.items():
        blocks += [f"### {title}", _flags(rows)]
    return "\n\n".join(blocks) + "\n"


def _blocks_of(name, command, shared):
    about = _coded(" ".join(paragraphs_of(command)))
    if isinstance(command, Group):
        return [about] * (" " not in name)
    own = [row for title, rows in command.sections.items() if title not in shared for row in rows]
    links = [
        f"[{title}](#{title.lower().replace(' ', '-')})" for title in command.sections if title in shared
    ]
    about += f" It also takes the flags under {', '.join(links)}." * bool(links)
    return [f"**`{f'deepthink {name} {command.synopsis}'.strip()}`**", about, *[_flags(own)] * bool(own)]


def _flags(rows):
    return _table(("Argument or flag", "Meaning"), [(f"`{name}`", _coded(about)) for name, about in rows])


def _coded(text):
    """Flags and variables in help are plain, since a terminal has no markup."""
    parts = text.split("`")
    parts[::2] = [
        re.sub(r"(?<![\w-])--[a-z][a-z-]*|\b[A-Z]+_[A-Z_]+\b", r"`\g<0>`", each) for each in parts[::2]
    ]
    return "`".join(parts)


def _table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---|---|", *lines[1:]])


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8", newline="\n")
