"""How each host's tool calls and transcripts are read."""

import json

import pytest

from orgbrief.hosts.adapters import HOST_NAMES, adapter_for
from orgbrief.hosts.transcript import last_requests

from hosts.calls import call

PATCH = """*** Begin Patch
*** Add File: a b.py
+one
+*** Add File: not-a-file
*** Update File: old.sql
*** Move to: new.sql
@@
 kept
-gone
+two
*** Delete File: dead.py
*** End Patch"""
PATCHED = {"a b.py": "one\n*** Add File: not-a-file", "old.sql": "", "new.sql": "two", "dead.py": ""}
EDITS = [{"old_string": "x", "new_string": "one"}, {"old_string": "y", "new_string": "two"}]


def step_of(host, tool, arguments):
    step = adapter_for(host)(call(host, tool, arguments)).step("/project")
    return step and (step.kind, step.files or step.command)


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "expected"),
    [
        ("claude", "Read", {"file_path": "a"}, ("read", {"a": ""})),
        ("claude", "Edit", {"file_path": "a", **EDITS[0]}, ("write", {"a": "one"})),
        ("claude", "MultiEdit", {"file_path": "a", "edits": EDITS}, ("write", {"a": "one\ntwo"})),
        ("claude", "NotebookEdit", {"notebook_path": "a", "new_source": "one"}, ("write", {"a": "one"})),
        ("claude", "PowerShell", {"command": "git push"}, ("shell", "git push")),
        ("codex", "apply_patch", {"command": PATCH}, ("write", PATCHED)),
        ("codex", "apply_patch", {"command": PATCH.replace("\n", "\r\n")}, ("write", PATCHED)),
        ("codex", "Bash", {"command": f"cd a && apply_patch <<'END'\n{PATCH}\nEND"}, None),
        ("codex", "Bash", {"command": "git commit -m apply_patch"}, ("shell", "git commit -m apply_patch")),
        ("copilot", "view", {"path": "a"}, ("read", {"a": ""})),
        ("copilot", "edit", {"path": "a", "old_str": "x", "new_str": "one"}, ("write", {"a": "one"})),
        ("copilot", "create", '{"path": "a", "file_text": "one"}', ("write", {"a": "one"})),
        ("copilot", "apply_patch", PATCH, ("write", PATCHED)),
        ("gemini", "read_file", {"file_path": "a"}, ("read", {"a": ""})),
        ("gemini", "replace", {"file_path": "a", **EDITS[0]}, ("write", {"a": "one"})),
        ("claude", "WebFetch", {"file_path": "a"}, None),
    ],
)
def test_tool_call_becomes_a_step(host, tool, arguments, expected):
    assert step_of(host, tool, arguments) == expected


@pytest.mark.parametrize("arguments", [None, 3, [], "text", {"file_path": [], "path": 1, "command": {}}])
def test_arguments_of_another_shape_make_no_step(arguments):
    tools = [(name, tool) for name in HOST_NAMES for tool in adapter_for(name).tools]
    assert len(tools) > 15
    assert [tool for tool in tools if step_of(*tool, arguments)] == []


def test_geminis_command_runs_in_the_folder_that_it_names():
    payload = call("gemini", "run_shell_command", {"command": "make", "dir_path": "web"})
    assert adapter_for("gemini")(payload).step("/project").folder == "/project/web"


def typed(host, text):
    return {
        "claude": {"type": "user", "message": {"role": "user", "content": text}},
        "codex": {"type": "response_item", "payload": {"role": "user", "content": [{"text": text}]}},
        "copilot": {"type": "user.message", "data": {"content": text}},
        "gemini": {"type": "user", "content": [{"text": f"<hook_context>Brief</hook_context>\n\n{text}"}]},
    }[host]


NOT_TYPED = [
    {"type": "user", "message": {"content": [{"type": "tool_result", "content": "A result " * 60_000}]}},
    {"type": "user", "isMeta": True, "message": {"content": "A skill's text"}},
    {"type": "assistant", "message": {"content": [{"type": "text", "text": 'Dear "user"'}]}},
    {"type": "user.message", "agentId": "other", "data": {"content": "A subagent's errand"}},
    {"payload": {"role": "user", "content": [{"text": "# AGENTS.md instructions for /project"}]}},
]


@pytest.mark.parametrize("host", ["claude", "codex", "copilot", "gemini"])
def test_last_requests_are_what_the_user_typed(host, tmp_path):
    prompts = ["Oldest", "First in Łódź", "<environment_context>x</environment_context>", "Second", "ok"]
    entries = [entry for prompt in prompts for entry in (typed(host, prompt), *NOT_TYPED)]
    path = tmp_path / "transcript.jsonl"
    path.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries) + '{"type": "user", "cut off')
    adapter = adapter_for(host)({"transcript_path": str(path)})
    assert last_requests(adapter, 2) == ["First in Łódź", "Second"]
    assert last_requests(adapter, 9) == ["Oldest", "First in Łódź", "Second"]
    path.unlink()
    assert last_requests(adapter, 2) == []
