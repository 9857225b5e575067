"""What a plugin's mode or tool is made of. The names in `__all__` are public."""

from deepthink.engine.errors import ToolError
from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong

__all__ = [
    "Diagram",
    "Edge",
    "Mode",
    "ModeInput",
    "Node",
    "Part",
    "Solution",
    "Table",
    "ToolError",
    "wrong",
]
