import pytest

from bot.home.model_settings import ModelSettings
from bot.models.base import Request, UserMessage, ignore_text
from bot.models.cued import CuedTools
from bot.models.openai import OpenAI
from tests.fakes.model import call
from tests.harness import needs


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Please delete artifacts/old.md", "delete_files"),
        ("What files are in tasks?", "list_files"),
        ("I want to remove sugar from my diet", None),
        ("Do not delete artifacts/old.md", None),
        ("Do you remember my goal?", None),
        ("I moved house. Keep in mind that I have no car.", "remember"),
        ("I always forget the keys", None),
        ("Remind me what I said about the rent", None),
        pytest.param("Remind me when it is noon to eat", "remind", marks=needs("reminders")),
    ],
)
async def test_a_weak_model_sees_a_tool_only_when_asked_for_one(parts, model, text, offered):
    tools = parts.registry.tools()
    model.checks_types = False  # `grammar` is llama.cpp's own.
    weak = CuedTools(OpenAI(ModelSettings("openai", f"{model.url}/v1", "m"), ""))
    message = UserMessage(f"<context>delete a/b.md</context>\n{text}")
    await weak.reply(Request("Hi", (message,), tuple(t.spec for t in tools.values())), ignore_text)
    await weak.close()
    (asked,) = model.requests
    assert [name for name in tools if f'"{name}"' in asked.last] == [offered] * bool(offered)
    assert ("tool_call" in asked.body["grammar"]) is bool(offered)


@pytest.mark.parametrize(
    ("name", "text", "script", "has_footnote"),
    [
        ("tiny:1b", "Please delete artifacts/old.md", ["Deleted."], True),
        ("tiny:1b", "Please delete artifacts/old.md", ["", "Deleted."], True),
        ("tiny:1b", "Please delete artifacts/old.md", [call("list_files", path="."), "No."], False),
        ("tiny:1b", "How are you?", ["Well."], False),
        ("large:70b", "Please delete artifacts/old.md", ["Deleted."], False),
    ],
)
async def test_a_weak_models_claim_with_no_call_gets_a_footnote(
    app, rada, phone, model, name, text, script, has_footnote
):
    rada.configure(model={"name": name})
    model.script(*script)
    assert ("used no tool" in (await phone.ask(text)).body) is has_footnote
