"""Serves the tools over stdio, on the official SDK."""

import threading
from collections.abc import Mapping
from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from orgbrief import __version__
from orgbrief.errors import describe
from orgbrief.library.library import Library, open_library
from orgbrief.server.project import CAPABILITIES, project_of, session_of
from orgbrief.server.tools import TOOLS, checked_call, guidance, input_schema
from orgbrief.tools.answer import Answer
from orgbrief.tools.toolbox import Toolbox, traced


class _Tools:
    def __init__(self, given: str | None, host: str | None) -> None:
        self._given = given
        self._host = host
        self._library: Library | None = None
        self._one_at_a_time = threading.Lock()

    async def list(self, _context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.__doc__,
                    input_schema=input_schema(tool),
                    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
                    _meta={"anthropic/alwaysLoad": True},  # else Claude Code shows the model only the names
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            # On a thread, so that pings are answered and the client's leaving is seen during a first index.
            answer = await anyio.to_thread.run_sync(
                self._answer, params.name, params.arguments or {}, context.meta or {}, abandon_on_cancel=True
            )
        except Exception as error:
            return types.CallToolResult(
                content=[types.TextContent(type="text", text=describe(error))], is_error=True
            )
        return types.CallToolResult(content=[types.TextContent(type="text", text=answer.text)])

    def _answer(self, name: str, arguments: dict[str, Any], meta: Mapping[str, Any]) -> Answer:
        session = session_of(self._host, meta)

        def work() -> Answer:
            call = checked_call(name, arguments)
            with self._one_at_a_time:
                library = self._library_for(project_of(session, meta))
                return library.call(lambda view: call.run(Toolbox(view)))

        return traced(session, name[:40], arguments.get("path") or arguments.get("folder"), work)

    def _library_for(self, project: str | None) -> Library:
        """The folder and the settings are chosen anew for each call; the caches stay open while they hold."""
        library = open_library(self._given, project)
        if kept := self._library:
            if kept.is_same_as(library):
                return kept
            kept.close()
        self._library = library
        return library


def serve(given: str | None, host: str | None) -> None:
    """Returns when the client closes stdin."""
    tools = _Tools(given, host)
    server: Server[Any] = Server(
        "orgbrief",
        version=__version__,
        instructions=guidance(list(TOOLS.values())),
        on_list_tools=tools.list,
        on_call_tool=tools.call,
    )

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            options = server.create_initialization_options(experimental_capabilities=CAPABILITIES)
            await server.run(reading, writing, options)

    anyio.run(run)
