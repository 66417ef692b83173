"""Calls a read-only tool, for the host or for a command. A command with no server runs this same code."""

from typing import Any

from orgbrief.context.workspace import Workspace
from orgbrief.library.library import Library
from orgbrief.tools.answer import Answer
from orgbrief.tools.toolbox import Toolbox, traced


def call_tool(library: Library, name: str, arguments: dict[str, Any]) -> Answer:
    answer: Answer = library.call(lambda view: getattr(Toolbox(view), name.removeprefix("org_"))(**arguments))
    return answer


def answer_command(request: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    name, arguments = request["tool"], request["arguments"]

    def work() -> Answer:
        return call_tool(workspace.library(request["org"], request["project"]), name, arguments)

    answer = traced("cli", name, arguments.get("path") or arguments.get("folder"), work)
    return {"data": answer.data} if request["json"] else {"text": answer.text}
