"""A refusal's remedy names a command. Chat and a model have no command line, and get their own."""

import re

from deepthink.agent.journal.markup import escape
from deepthink.agent.notebooks.documents.blocks import pretty
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.modes.modes import mode_named

_EXAMPLE = re.compile(r"see `deepthink think (\S+) --example`\.$")
_MODES = "`deepthink think --list`"
_CALLS = {
    _MODES: "think with no mode",
    "`deepthink notebook list`": "a search",
    "--format": "`format`",
}


def for_a_model(error: DeepthinkError) -> str:
    message = _EXAMPLE.sub(r"see think with the mode \1 and no input.", str(error))
    for command, call in _CALLS.items():
        message = message.replace(command, call)
    return message


def for_chat(error: DeepthinkError) -> str:
    """In Markdown."""
    message = str(error).replace(_MODES, "the modes under Notebooks")
    if not (named := _EXAMPLE.search(message)):
        return escape(message)
    example = pretty(mode_named(named[1]).example)
    return f"{escape(message[: named.start()] + 'write it like this example.')}\n\n```json\n{example}\n```"
