"""A reply is normalised once, in whichever dialect it streams."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.models.schemas import coerce, flattened
from tests.fakes.model import Raw, Say, data
from tests.harness import needs

DONE = b"data: [DONE]\n\n"
YES = {"content": "Yes."}
WHOLE = {"object": "chat.completion", "choices": [{"message": YES, "finish_reason": "stop"}]}
THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "hidden"}]}
STREAMS = {
    "parts": [data({"content": [THOUGHT, {"type": "text", "text": "Yes."}]}, "stop")],
    "one part": [data({"content": {"type": "text", "text": "Yes."}}, "stop")],
    "reasoning": [data({"reasoning": "hidden", "content": None}), data(YES, "stop")],
    "no finish reason": [data(YES), DONE],
    "a local server's word for the end": [data(YES, "eos_token")],
    "no space": [data(YES, "stop").replace(b"data: ", b"data:")],
    "a filter's chunks": [b'data: {"choices": []}\n\n', data(YES, "stop"), b'data: {"a": 1}\n\n'],
    "not streamed": [json.dumps(WHOLE, indent=2).encode()],
    "repeated whole": [data(YES), f"data: {json.dumps(WHOLE)}\n\n".encode()],
    "left open": [data(YES, "stop"), 60],
}


@pytest.mark.parametrize("name", STREAMS)
async def test_a_complete_answer_is_taken_at_the_first_try(app, phone, model, name):
    model.script(Raw(STREAMS[name]))
    assert (await phone.ask("Well?")).body == "Yes." and len(model.requests) == 1


def piece(arguments, name="send_file", **more):
    return {**more, "function": {"name": name, "arguments": arguments}}


A, B = '{"path": "artifacts/a.md"}', '{"path": "artifacts/b.md"}'
CALLS = {
    "twice under one ID": ([piece(A, id="x", index=0), piece(A, id="x", index=1)], "a"),
    "twice at one index": ([piece(A, id="x", index=0), piece(A, id="x", index=0)], "a"),
    "twice, spaced otherwise": ([piece(A, id="x"), piece(A.replace(" ", ""), id="y")], "a"),
    "two under one ID": ([piece(A, id="x", index=0), piece(B, id="x", index=1)], "ab"),
    "two with no ID": ([piece(A), piece(B)], "ab"),
    "two run together": ([piece(A + B, id="x")], "ab"),
    "an empty object first": ([piece("{}" + A, id="x")], "a"),
    "encoded twice": ([piece(json.dumps(A), id=7)], "a"),
    "a prefix": ([piece(A, "functions.send_file", id="functions.send_file:0")], "a"),
}


@pytest.mark.parametrize("name", CALLS)
async def test_each_call_runs_once(rada, attempt, name):
    rada.bound("coach", "tools: [send_file]")
    for letter in "ab":
        rada.write(f"workspaces/coach/artifacts/{letter}.md", "x")
    pieces, sent = CALLS[name]
    _, shown = await attempt(Raw([*(data({"tool_calls": [p]}) for p in pieces), DONE]))
    assert [m.document[0] for m in shown if m.document] == [f"{letter}.md" for letter in sent]


async def test_a_list_written_as_text_is_a_list_before_the_gate(rada, attempt):
    paths = [str(rada.write(f"workspaces/coach/artifacts/{name}", "x")) for name in "ab"]
    _, (card,) = await attempt(
        Say(calls=(("delete_files", json.dumps({"paths": json.dumps(paths)})),))
    )
    assert card.body.startswith("May I delete 2 files?")


@pytest.mark.parametrize(("when", "is_kept"), [("90s", True), ("whenever", False)])
@needs("reminders")
async def test_words_before_a_written_call_are_shown_if_it_works(attempt, when, is_kept):
    values = (("text", "Stretch"), ("when", when))
    inner = "".join(f'<｜DSML｜parameter name="{k}">{v}</｜DSML｜parameter>' for k, v in values)
    written = (
        f'Rest today. <｜DSML｜tool_calls><｜DSML｜invoke name="remind">{inner}</｜DSML｜invoke>'
    )
    _, shown = await attempt(written, "That is all.")
    text = "\n".join(message.body for message in shown)
    assert "DSML" not in text and ("Rest today.\n\nThat is all." in text) is is_kept
    assert ("Stretch" in text) is is_kept


@pytest.mark.parametrize(
    ("schema", "written", "meant"),
    [
        ({"type": "integer"}, "12", 12),
        ({"type": "integer"}, 12.0, 12),
        ({"type": "integer"}, "a dozen", "a dozen"),
        ({"type": "number"}, "NaN", "NaN"),
        ({"type": "boolean"}, "False", False),
        ({"type": "string"}, 12, "12"),
        ({"type": "string"}, "[1]", "[1]"),
        ({"type": ["string", "integer"]}, "007", "007"),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "null", None),
        ({"type": "array", "items": {"type": "integer"}}, '["1", 2]', [1, 2]),
        ({"type": "array", "items": {"type": "string"}}, "a.md", ["a.md"]),
        ({"$ref": "#/$defs/page"}, '{"n": "2", "title": null}', {"n": 2}),
    ],
)
def test_an_argument_takes_its_schemas_type_where_it_can_mean_one_thing(schema, written, meant):
    page = {"type": "object", "properties": {"n": {"type": "integer"}, "title": {"type": "string"}}}
    whole = {"type": "object", "properties": {"x": schema}, "$defs": {"page": page}}
    assert repr(coerce({"x": written}, whole)) == repr({"x": meant})


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
)
SCHEMAS = st.recursive(
    st.sampled_from(
        [True, {}, {"$ref": "#/properties/a"}, {"type": "string"}, {"type": "integer"}]
    ),
    lambda inner: (
        inner.map(lambda items: {"type": "array", "items": items})
        | inner.map(lambda a: {"type": "object", "properties": {"a": a}, "required": ["a"]})
        | st.dictionaries(st.sampled_from(["anyOf", "allOf"]), st.lists(inner, max_size=3))
    ),
).filter(lambda schema: schema is not True)


@given(VALUES, SCHEMAS)
def test_any_schema_becomes_a_plain_object_and_any_value_stays_json(value, schema):
    flat = flattened(schema)
    assert flat["type"] == "object" and flat.keys().isdisjoint({"anyOf", "allOf", "$ref"})
    assert set(flat.get("required", ())) <= flat["properties"].keys()
    json.dumps(coerce(value, schema), allow_nan=False)
