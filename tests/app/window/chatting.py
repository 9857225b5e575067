"""A user's hands on the Chat pane, and conversations to fill it with."""

import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import Outcome
from deepthink.engine.runs.budget import Usage
from tests.app.window.driver import CONTROL
from tests.support.loop import until
from tests.support.site import Response

SAMPLES = (
    "The sum of the first $n$ odd numbers is $n^2$. For NUMBER of them:\n\n"
    "$$\\sum_{k=1}^{NUMBER} (2k - 1) = NUMBER^2$$\n\nEach new odd number adds one more edge to the square.",
    "Sort them, and then **merge** as you go:\n\n```python\ndef merged(spans, most=NUMBER):\n    kept = []\n"
    "    for start, end in sorted(spans)[:most]:\n        if kept and start <= kept[-1][1]:  # they touch\n"
    "            kept[-1][1] = max(kept[-1][1], end)\n        else:\n            kept.append([start, end])\n"
    "    return kept\n```\n\nThe sort takes most of the time.",
    "### Plans for NUMBER people\n\n| Plan | Price | Storage |\n|---|---|---|\n| Basic | $5 | 10 GB |\n"
    "| Team | $10 | 100 GB |\n| Company | $25 | 1 TB |\n\n- Basic suits one person.\n- Team adds *sharing*.",
    "Reason NUMBER is that lime in the mortar takes up water and fills a crack as it forms. " * 5,
)


def sample(number):
    return SAMPLES[number % len(SAMPLES)].replace("NUMBER", str(number))


def trickle(deltas):
    """A streamed reply. Each of `deltas` is text or a dict, and is sent as soon as it is given."""

    def events():
        for delta in deltas:
            yield event({"content": delta} if isinstance(delta, str) else delta, None)
        yield event({}, "stop")
        yield b"data: [DONE]\n\n"

    def event(delta, ending):
        choices = [{"index": 0, "delta": delta, "finish_reason": ending}]
        chunk = {"id": "a", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
        return f"data: {json.dumps(chunk | {'choices': choices})}\n\n".encode()

    return Response(events(), headers={"Content-Type": "text/event-stream"})


async def stored_conversation(engine, messages):
    """With so many messages, written in one transaction."""
    conversations = Conversations(engine)
    id = (await conversations.create()).id
    first = await conversations.add(id, None, "user", f"A conversation of {messages:,} messages")
    usage = Usage(calls=1, input_tokens=900, output_tokens=120)
    outcome = Outcome(
        status="done", how="Nothing has checked it.", confidence=0.5, model="scripted", usage=usage
    )

    def write(connection):
        for number in range(1, messages):
            role, text = (
                ("assistant", sample(number // 2)) if number % 2 else ("user", f"And question{number}?")
            )
            ending = outcome.model_dump_json() if number % 2 else None
            values = (first + number, id, first + number - 1, role, text, "2026-01-01T00:00:00+00:00", ending)
            connection.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", values)
            connection.execute(
                "INSERT INTO message_words (rowid, text) VALUES (?, ?)", (first + number, text)
            )
        connection.execute("UPDATE conversations SET leaf = ? WHERE id = ?", (first + messages - 1, id))

    await engine.database.transaction(write)
    return id


class Chat:
    def __init__(self, window):
        window.press(Qt.Key.Key_2, CONTROL)
        self.window = window
        self.engine = window.panes.engine
        self.pane = window.shell.panes["chat"]
        self.view, self.sidebar = self.pane.view, self.pane.sidebar
        self.thread, self.composer = self.view.thread_view, self.view.composer

    @property
    def texts(self):
        return [each.text for each in self.thread.messages]

    @property
    def last(self):
        return self.thread.rows.get(len(self.thread.messages) - 1)

    def write(self, text):
        self.composer.setFocus()
        self.composer.box.setPlainText(text)
        self.window.press(Qt.Key.Key_Return)

    async def send(self, text):
        """Gives the reply's row, once that has ended."""
        self.write(text)
        return await self.replied()

    async def replied(self):
        await until(lambda: not self.pane.replies, 120)
        return self.last

    async def begun(self):
        return await until(lambda: getattr(self.last, "live", None) and self.last, 90)

    async def open(self, id):
        await click_on_conversation(self.sidebar, id)
        await until(lambda: self.thread.rows)


async def place_of(sidebar, id):
    listed = sidebar.list
    sidebar.refresh()
    ids = await until(lambda: id in (ids := [getattr(each, "id", None) for each in listed.rows]) and ids)
    return (await until(lambda: listed.visualRect(listed.model().index(ids.index(id))))).center()


async def click_on_conversation(sidebar, id):
    QTest.mouseClick(sidebar.list.viewport(), Qt.MouseButton.LeftButton, pos=await place_of(sidebar, id))
