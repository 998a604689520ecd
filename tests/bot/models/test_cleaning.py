import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.models.base import well_formed
from bot.models.reply_text import clean, draft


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
        ("[THINK]zz[/THINK]Yes.<|im_end|>", "Yes."),
        (
            "<|channel|>analysis<|message|>zz<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
            "Yes.",
        ),
        ('I could <tool_call>{"name": "forget"}</tool_call>, but no.</think>\nYes.', "Yes."),
        ("<|im_start|>assistant\nYes.", "Yes."),
        ("<think>never closed", ""),
        ("<tool_call>[]</tool_call>Yes.", "Yes."),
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
        '<｜DSML｜tool_calls><｜DSML｜invoke name="forget">\n<｜DSML｜parameter name="topic" '
        'string="true">a</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>',
        'Done.<minimax:tool_call><invoke name="forget"><parameter name="topic">a</parameter>'
        "</invoke></minimax:tool_call> It worked!",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>forget\n"
        '```json\n{"topic": "a"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
        '<｜tool▁call▁begin｜>forget<｜tool▁sep｜>{"topic": "a"}<｜tool▁call▁end｜>',
        "<|tool_calls_section_begin|><|tool_call_begin|>forget:0<|tool_call_argument_begin|>"
        '{"topic": "a"}<|tool_call_end|><|tool_calls_section_end|>',
        "<tool_call>\n<function=forget>\n<parameter=topic>\na\n</parameter>\n</function></tool_call>",
        "<tool_call>forget\n<arg_key>topic</arg_key>\n<arg_value>a</arg_value>\n</tool_call>",
        "<|channel|>analysis<|message|>zz<|end|><|start|>assistant<|channel|>commentary "
        'to=forget <|constrain|>json<|message|>{"topic": "a"}<|call|>',
        '[TOOL_CALLS]forget[ARGS]{"topic": "a"}',
        '<function=forget>{"topic": "a"}</function>',
        '<function name="forget"><param name="topic">a</param></function>',
        '<tool_call name="forget">{"topic": "a"}</tool_call>',
        '<xai:function_call name="forget"><parameter name="topic">a</parameter>'
        "</xai:function_call>",
        '<tools>{"name": "forget", "arguments": {"topic": "a"}}</tools>',
        '<|START_ACTION|>[{"tool_name": "forget", "parameters": {"topic": "a"}}]<|END_ACTION|>',
    ],
)
def test_a_written_call_is_found_and_never_drafted(raw):
    cleaned = clean(raw, ["forget"])
    assert [(c.name, c.valid_arguments()) for c in cleaned.calls] == [("forget", {"topic": "a"})]
    assert cleaned.text == ("Done." if raw.startswith("Done") else "")
    assert all("Done.".startswith(draft(raw[:end])) for end in range(len(raw) + 1))


@pytest.mark.parametrize(
    "answer",
    [
        "Models write <think> before they reason, and more follows.",
        "Put it between <think> and </think> tags.",
        "Wrap it in <thinking>your notes</thinking> tags.",
        'It ends at "</think>", and a call is in <tool_call> tags.',
        "ChatML ends a turn with <|im_end|>.",
        "It answers HEARTBEAT_OK when nothing is due.",
        "`NO_REPLY` means silence.",
        "No update.",
        "Pay the card first.\n\nThe closing tag is **</think>** and it ends the block.",
        "模型用<think>标签包裹推理。建议先还信用卡。",
        "Status codes:\n- NO_REPLY: nobody answered\n- BUSY: the line is busy",
        "Hermes uses **<tool_call>** to start a call.",
        "Your diary:\n<situation>Meeting</situation>\n<thought>They hate me</thought>",
        "<think> is the tag that opens reasoning.",
        "| Maker | Tag |\n|---|---|\n| Qwen | <tool_call> |\n| Rada | NO_REPLY |",
        'Like this:\n\n    <tool_call>{"name": "forget", "arguments": {}}</tool_call>\n\nSee?',
        'Like this:\n> <tool_call>\n> {"name": "forget", "arguments": {}}\n> </tool_call>',
        'She sent:\n{"name": "Ana", "parameters": {"age": 3}}',
        "If a < b and c > d, use <b>bold</b> | <div> or Vec<Tool>.",
        "```\n<｜DSML｜tool_calls>\n```",
    ],
)
def test_cleaning_takes_no_word_of_an_answer(answer):
    cleaned = clean(answer, ["forget"])
    assert (cleaned.text, cleaned.calls, cleaned.has_broken_call) == (answer, (), False)


@pytest.mark.parametrize(
    "raw",
    [
        '<|tool_call>call:forget{topic:<|"|>a<|"|>}<tool_call|>',
        "<start_function_call>call:forget{topic:a}<end_function_call>",
        '<|tool_call_start|>[forget(topic="a")]<|tool_call_end|>',
        '[forget(topic="a")]',
        '```tool_code\nforget(topic="a")\n```',
        '<invoke name="forget"><parameter name="topic">a</invoke>',
    ],
)
def test_markup_that_cannot_be_read_is_a_broken_call(raw):
    cleaned = clean(raw, ["forget"])
    assert (cleaned.text, cleaned.calls, cleaned.has_broken_call) == ("", (), True)


@pytest.mark.parametrize(
    "raw",
    ['functools[{"name": "forget", "arguments": {"topic": "a"}}]', 'forget[ARGS]{"topic": "a"}'],
)
def test_a_call_may_begin_with_a_plain_word(raw):
    cleaned = clean(raw, ["forget"])
    assert (cleaned.text, [call.name for call in cleaned.calls]) == ("", ["forget"])


def test_bare_json_after_prose_is_neither_run_nor_shown():
    raw = 'Let me look.\n{"name": "forget", "arguments": {"topic": "a"}}'
    cleaned = clean(raw, ["forget"])
    assert (cleaned.text, cleaned.calls, cleaned.has_broken_call) == ("Let me look.", (), True)
    assert all("Let me look.".startswith(draft(raw[:end])) for end in range(len(raw) + 1))


@given(st.lists(st.text() | st.sampled_from(['<invoke name="x">', "</tool_call>"]), min_size=1))
def test_a_written_calls_text_stays_text(pieces):
    content = {"content": well_formed("".join(pieces))}
    written = f"<tool_call>{json.dumps({'name': 'write_file', 'arguments': content})}</tool_call>"
    assert [call.valid_arguments() for call in clean(written * 2).calls] == [content] * 2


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
def test_any_reply_can_be_stored(pieces):
    cleaned = clean("".join(pieces))
    assert b"\0" not in (cleaned.text + draft("".join(pieces))).encode()
