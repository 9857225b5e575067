"""A host of MCP: the official client, joined to the server in this process."""

import json
import re
from contextlib import asynccontextmanager

import mcp_types as types
from mcp import Client

from deepthink.agent.mcp.sessions import Sessions
from deepthink.agent.mcp.setup import Setup
from deepthink.app.server.mcp.server import Handlers, title_of

# The client's names for the protocol with a handshake, and for that of 2026.
ERAS = ("legacy", "auto")


class Host:
    def __init__(self, client, sessions=None):
        self.client = client
        self.sessions = sessions

    async def __call__(self, tool, /, **arguments):
        """The data of a call that works, or else its text."""
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, text_of(result)
        return result.structured_content or text_of(result)

    async def refused(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, text_of(result)
        return text_of(result)

    async def approval(self, tool, /, **arguments):
        """The id that the call waits for."""
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error and result.structured_content, text_of(result)
        id = result.structured_content["approval"]["id"]
        assert id in text_of(result)
        return id

    async def names(self):
        return [tool.name for tool in (await self.client.list_tools()).tools]

    async def read(self, uri):
        (content,) = (await self.client.read_resource(uri)).contents
        return json.loads(content.text) if content.mime_type == "application/json" else content.text


def text_of(result):
    return "".join(block.text for block in result.content)


@asynccontextmanager
async def hosted(engine, *folders, mode="legacy", sampler=None, **granted):
    sessions, setup = Sessions(engine), Setup(folders=tuple(map(str, folders)), **granted)
    handlers = Handlers(lambda _: setup, lambda context: sessions.of(None, setup, title_of(context)))
    try:
        async with Client(handlers.server(), mode=mode, sampling_callback=sampler) as client:
            yield Host(client, sessions)
    finally:
        await sessions.close()


def sampler(answer, asked):
    """A host's model, which gives `answer` of the last message's text, and notes its requests in `asked`."""

    async def sample(_context, params):
        asked.append(params)
        text = types.TextContent(text=answer(params.messages[-1].content.text))
        return types.CreateMessageResult(role="assistant", content=text, model="the host's own")

    return sample


def larger_wins(prompt):
    """As a judge of candidates such as "Worth 3"; as anyone else, a candidate."""
    worths = [int(each) for each in re.findall(r"Worth (\d+)", prompt)]
    if len(worths) != 2:
        return f"Worth {max(worths, default=0) + 1}"
    return json.dumps({"critique_a": "Fine.", "critique_b": "Fine.", "winner": "AB"[worths[1] > worths[0]]})
