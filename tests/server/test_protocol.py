import json

from hosts.calls import RULE, RULES


def test_unknown_tool_is_a_protocol_error(mcp):
    error = mcp.request("tools/call", {"name": "org_write", "arguments": {}})["error"]
    assert error["code"] == -32602 and "org_write" in error["message"] and "org_search" in error["message"]


def test_definitions_are_small_and_only_remember_writes(mcp):
    tools = mcp.request("tools/list")["result"]["tools"]
    assert len(json.dumps(tools)) <= 4_000
    assert [tool["name"] for tool in tools if not tool["annotations"]["readOnlyHint"]] == ["org_remember"]


def test_guidance_is_stable(mcp, snapshot):
    assert mcp.greeting["instructions"] == snapshot


def test_correction_is_kept_and_then_found(mcp):
    is_error, text = mcp.call("org_remember", text="Invoices are paid within nine days.")
    assert not is_error and "Saved" in text
    assert "nine days" in mcp.call("org_search", query="When are invoices paid?")[1]
    assert mcp.call("org_remember", text="Anything.", scope="everyone")[0]


def test_rules_are_given_for_one_path_or_a_list(mcp, write):
    write(RULES)
    for paths in ("api.containerfile", ["api.containerfile"]):
        is_error, text = mcp.call("org_rules", paths=paths)
        assert not is_error and RULE in text
