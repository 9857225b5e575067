"""What stands in a conversation that has no message yet."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from deepthink.agent.chat.messages import Setup
from deepthink.app.window.widgets.basics import column, frame, label, refill
from deepthink.app.window.widgets.states import examples

# A sentence on the way in which the reply would be made, and three messages that suit it.
_ASKING = (
    "Think and Deep check an answer where they can, and a badge says how.",
    "A train covers 210 km in 1 h 45 min. What is its average speed in km/h?",
    "What have I read lately?",
    "/explore How animals find their way",
)
_ACTING = (
    "The agent uses tools, and works in the folders that you grant. You see what it changes.",
    "Explain what the project in this folder does",
    "Run the tests, and fix the first one that fails",
    "Search the web for how tides are predicted, and write me a summary",
)
_SEARCHING = (
    "A deep search makes many answers and improves on the best. You see what it takes before it starts.",
    "How should a cache of limited size decide what to drop?",
    "Write a Python function that merges overlapping intervals",
    "Prove that the square root of 2 is irrational",
)


class Greeting(QFrame):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__()
        self.lead = label(look="lead", wrap=True)
        self._write = write
        self._list = column()
        self.examples = frame(column(16, label("For example", "heading"), self._list))
        self.setLayout(column(None, label("What is on your mind?", "title"), self.lead, self.examples, None))

    def show_setup(self, setup: Setup) -> None:
        lead, *texts = _ACTING if setup.agent else _SEARCHING if setup.searches else _ASKING
        if lead != self.lead.text():
            self.lead.setText(lead)
            refill(self._list, [frame(examples(self._write, texts))])
