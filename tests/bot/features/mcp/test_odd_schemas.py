"""A server's odd schema costs at most that one tool."""

import json
import sys

import pytest

from tests.fakes.model import Fail

# By hand, since the SDK's own server would refuse to list these.
SERVER = """
import json, sys
schemas = {"odd": json.loads(sys.argv[1]), "good": {}}
tools = [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]
about = {"name": "x", "version": "1"}
hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
for request in map(json.loads, sys.stdin):
    result = {"initialize": hello, "tools/list": {"tools": tools}}.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""
A = {"properties": {"a": {"type": "string"}}}


@pytest.fixture
def offered(rada, attempt, model):
    async def offered(schema):
        script = rada.write("../server.py", SERVER)
        rada.configure(mcp={"x": {"command": [sys.executable, str(script), json.dumps(schema)]}})
        rada.bound("coach", "tools: [x.*]")
        _, shown = await attempt()
        tools = (tool["function"] for tool in model.asked()[-1].body["tools"])
        return {tool["name"]: tool["parameters"]["properties"] for tool in tools}, shown

    return offered


@pytest.mark.parametrize(
    ("schema", "properties"),
    [
        ({"anyOf": [A]}, A["properties"]),
        ({**A, "anyOf": None}, A["properties"]),
        (
            {"anyOf": [A, {"properties": {"b": {"$ref": "#/anyOf/0/properties/a"}}}]},
            {"a": {"type": "string"}, "b": {"type": "string"}},
        ),
        ({"properties": {"a": {"type": "array"}}}, {"a": {"type": "array", "items": {}}}),
    ],
)
async def test_it_is_mended(offered, schema, properties):
    tools, _ = await offered(schema)
    assert (tools["x__odd"], tools["x__good"]) == (properties, {})


async def test_a_tool_that_the_model_refuses_is_left_out_and_named(offered, model):
    refusal = Fail(400, '{"error": {"message": "Invalid schema for function x__odd"}}')
    model.otherwise["chat"] = lambda asked: refusal if "x__odd" in asked.tools else "Fine."
    tools, (notice, answer) = await offered(A)
    assert "x__good" in tools and "x__odd" in notice.body and answer.body == "Fine."
