"""Which session and project a call comes from. Each host has its own way to say so."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from orgbrief.context.session import Session
from orgbrief.sources.first_folder import working_project

_CODEX_SANDBOX = "codex/sandbox-state-meta"
_CODEX_TURN = "x-codex-turn-metadata"
CAPABILITIES: dict[str, dict[str, Any]] = {_CODEX_SANDBOX: {}}
"""Asks Codex to send the session's folder with each call."""

_SESSION_VARIABLES = {"copilot": "COPILOT_AGENT_SESSION_ID", "claude": "CLAUDE_CODE_SESSION_ID"}


def session_of(host: str | None, meta: Mapping[str, Any]) -> str:
    # One assistant started from another inherits the other's variable, so the host's name decides.
    variables = [variable for name, variable in _SESSION_VARIABLES.items() if host in (name, None)]
    named = [_table(meta, _CODEX_TURN).get("session_id"), *map(os.environ.get, variables)]
    return str(next(filter(None, named), f"mcp-{os.getpid()}"))


def project_of(session: str, meta: Mapping[str, Any]) -> str | None:
    if isinstance(folder := _table(meta, _CODEX_SANDBOX).get("sandboxCwd"), str):
        return url2pathname(urlsplit(folder).path) if folder.startswith("file:") else folder
    if workspaces := _table(_table(meta, _CODEX_TURN), "workspaces"):
        return next(iter(workspaces))
    if os.path.isdir(named := os.environ.get("ORGBRIEF_PROJECT", "")):
        return named
    # The start hook was told the project, and left it under the session's id.
    return Session(session).project() or working_project()


def _table(table: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    value = table.get(key)
    return value if isinstance(value, Mapping) else {}
