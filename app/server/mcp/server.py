"""The protocol's handlers. Nothing of the engine is imported before the first request that needs it."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from deepthink import resources
from deepthink.agent.mcp.setup import Setup
from deepthink.engine.errors import DeepthinkError, InputError

if TYPE_CHECKING:
    from deepthink.agent.mcp.session import Session
    from deepthink.app.server.mcp.calls import Calls
    from deepthink.engine.registry import Tool

Context = ServerRequestContext[Any, Any]
Page = types.PaginatedRequestParams | None


class Handlers:
    """`setup_of` and `session_of` tell whose request it is."""

    def __init__(
        self, setup_of: Callable[[Context], Setup], session_of: Callable[[Context], Awaitable["Session"]]
    ) -> None:
        self._setup_of = setup_of
        self._session_of = session_of
        self._calls: Calls | None = None

    def server(self) -> Server[Any]:
        return Server(
            "deepthink",
            title="Deepthink",
            version=version("deepthink-desktop"),
            instructions=resources.text("mcp/instructions.txt").strip(),
            # No tool takes an argument from a header, so the SDK need not list them all before each call.
            get_tool_input_schema=lambda _name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
        )

    async def _list_tools(self, context: Context, _page: Page) -> types.ListToolsResult:
        with _as_protocol_errors():
            menu = (await self._session_of(context)).menu
        tools = menu.listed(is_full=self._setup_of(context).tools == "full")
        return types.ListToolsResult(tools=[*map(_described, tools)])

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            session = await self._session_of(context)
        except DeepthinkError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        from deepthink.app.server.mcp.calls import Calls

        self._calls = self._calls or Calls()
        return await self._calls.answer(context, session, params)

    async def _list_resources(self, context: Context, page: Page) -> types.ListResourcesResult:
        with _as_protocol_errors():
            session = await self._session_of(context)
            from deepthink.app.server.mcp.library import listed

            return await listed(session, page.cursor if page else None)

    async def _list_templates(self, context: Context, _page: Page) -> types.ListResourceTemplatesResult:
        with _as_protocol_errors():
            await self._session_of(context)
        from deepthink.app.server.mcp.library import TEMPLATES

        return types.ListResourceTemplatesResult(resource_templates=TEMPLATES)

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        with _as_protocol_errors():
            session = await self._session_of(context)
            from deepthink.app.server.mcp.library import read

            return types.ReadResourceResult(contents=[await read(session, params.uri)])


def title_of(context: Context) -> str:
    """For the list of runs."""
    client = context.session.client_params
    return f"Calls from {client.client_info.name[:80] if client else 'an MCP client'}"


def _described(tool: "Tool") -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.effect == "read")
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.json_schema, annotations=hints
    )


@contextmanager
def _as_protocol_errors() -> Iterator[None]:
    """The SDK hides the text of any other error."""
    try:
        yield
    except DeepthinkError as error:
        code = types.INVALID_PARAMS if isinstance(error, InputError) else types.INTERNAL_ERROR
        raise MCPError(code=code, message=str(error)) from None
