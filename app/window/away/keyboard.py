"""The command to which a desktop's own shortcut can be bound."""

from deepthink.engine.program import command_line, own_command


def quick_command() -> str:
    words = [*own_command(), "quick"]
    return command_line(words)
