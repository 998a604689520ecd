import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.models.cleaning import clean, draft


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("`NO_REPLY`", ""),
        ("```\nHEARTBEAT_OK\n```", ""),
        ("_NO\\_UPDATE_", ""),
        ("no_reply.", ""),
        ("NO_REPLY NO_REPLY", ""),
        ("Sleep well.\n\n**NO_REPLY**", "Sleep well."),
        (
            "Mail NO_REPLY@example.org or set NO_UPDATE_CHECK",
            "Mail NO_REPLY@example.org or set NO_UPDATE_CHECK",
        ),
        ("weighing it up</think>\n\nYes.", "Yes."),
        ("<THINKING>a ``` fence</THINKING>Yes.", "Yes."),
        ("Write `<think>` first.", "Write `<think>` first."),
        ('```json\n{"name": "Ana", "age": 3}\n```', '```json\n{"name": "Ana", "age": 3}\n```'),
        ("half \ud83e a pair\0", "half \ufffd a pair"),
    ],
    ids=ascii,
)
def test_what_is_for_the_person(raw, text):
    cleaned = clean(raw, ["forget"])
    assert (cleaned.text, cleaned.calls) == (text, ())


@pytest.mark.parametrize(
    "raw",
    [
        '<tool_call>[{"name": "forget", "arguments": {"topic": "a"}}]</tool_call>',
        'Done.\n<tool_call>\n{"name": "forget", "arguments": "{\\"topic\\": \\"a\\"}"}',
        '[TOOL_CALLS][{"name": "forget", "arguments": {"topic": "a"}}]',
        '{"name": "forget", "parameters": {"topic": "a"}}',
        '```json\n{"name": "forget", "arguments": {"topic": "a"}}\n```',
    ],
)
def test_a_written_call_is_found_and_never_drafted(raw):
    cleaned = clean(raw, ["forget"])
    assert [(c.name, c.valid_arguments()) for c in cleaned.calls] == [("forget", {"topic": "a"})]
    assert cleaned.text == ""
    assert all("Done.".startswith(draft(raw[:end])) for end in range(len(raw) + 1))


HIDDEN = [
    "<think>zz</think>",
    " **NO_REPLY**. ",
    " HEARTBEAT_OK ",
    "\nNO_UPDATE\n",
    "<tool_call>zz</tool_call>",
]


@given(st.lists(st.sampled_from([*HIDDEN, "fine ", "\n", "ok, ", "1 "]), max_size=6).map("".join))
def test_nothing_hidden_shows_wherever_the_stream_is_cut(raw):
    for text in (clean(raw).text, *(draft(raw[:end]) for end in range(len(raw) + 1))):
        assert set(text) <= set("fine ok,1\n")


@given(
    st.lists(st.sampled_from([*HIDDEN, *'`{}[]":', "```\n", "<tool_call>", '"name"']) | st.text())
)
def test_any_reply_is_text_or_calls_and_can_be_stored(pieces):
    cleaned = clean("".join(pieces))
    assert not (cleaned.text and cleaned.calls)
    assert b"\0" not in (cleaned.text + draft("".join(pieces))).encode()
