"""Claude's export comes as a manifest, and parts that its links lead to."""

import json

import pytest

from bot.features.past import exports
from tests.bot.features.past.made_exports import claude, zipped
from tests.fakes.model import call
from tests.harness import tick

PARTS = ("light_metadata-000.zip", "conversations-000.zip", "conversations-001.zip")
MANIFEST = json.dumps(
    {
        "data_files": [
            {"export_url": f"https://example.org/TOKEN{at}", "filename": name}
            for at, name in enumerate(PARTS)
        ]
    }
)
MEMORIES = {
    "conversations_memory": "**Work**\n\nIva repairs organs.",
    "memory_files": [
        {"path": "/topics/food.md", "content": "---\nname: food\n---\n- [stated] Eats no fish"}
    ],
}


@pytest.mark.parametrize("is_unpacked", [False, True])
async def test_a_folder_of_parts_gives_chats_and_offers_the_memories(rada, is_unpacked):
    parts = {
        "conversations-000": {"conversations.json": [claude("a", "The bellows leak")]},
        "memories-000": {"memories/7f.json": MEMORIES},
        "light_metadata-000": {"users.json": [{"email": "PRIVATE"}]},
    }
    for part, files in parts.items():
        if is_unpacked:
            for name, content in files.items():
                rada.write(f"../got/{part}/{name}", json.dumps(content))
        else:
            rada.write(f"../got/{part}.zip", zipped(files))
    rada.write("../got/manifest-1.json", MANIFEST)
    said = (await rada.run("import", str(rada.user / "got"))).out
    assert "imported: 1" in said and "still to download: conversations-001.zip." in said
    assert "1. Work: Iva repairs organs." in said and "2. food: Eats no fish" in said
    assert not rada.read("state/profile.md") and "PRIVATE" not in rada.read("state/**/*.md")


@pytest.mark.parametrize("flags", [(), ("--as", "profile")])
async def test_the_shell_says_what_a_manifest_lists(rada, flags):
    done = await rada.run("import", str(rada.write("../manifest-1.json", MANIFEST)), *flags)
    assert done.code == 2 and "TOKEN" not in done.out + done.err
    assert "download conversations-000.zip, conversations-001.zip by" in done.err


async def test_from_the_phone_a_manifests_links_reach_no_model(
    rada, app, parts, phone, telegram, model
):
    async def send(data, name, **more):
        phone.send(document=telegram.upload(data, file_name=name), **more)
        first = await phone.unread()
        await tick(app, parts)
        return "".join(message.body for message in [*first, *await phone.unread()])

    said = await send(MANIFEST.encode(), "manifest-1.json", caption="What is this?")
    assert "download conversations-000.zip" in said and not list(rada.home.glob("run/incoming/*"))
    assert "does not use" in await send(zipped({"users.json": []}), PARTS[0])
    assert "Eats no fish" in await send(zipped({"memories/7f.json": MEMORIES}), "memories-000.zip")
    assert model.requests and "TOKEN" not in str(model.requests)


async def test_a_manifest_that_is_pasted_reaches_the_model_without_its_links(app, phone, model):
    one = "“export_url”: “https://example.org/TOKEN9”, “filename”: “memories-000.zip”"
    for text in (MANIFEST, f"{one} or https://claude.ai/export/1/download?key=TOKEN"):
        await phone.ask(f"What is this? {text}")
    sent = "".join(request.everything for request in model.requests)
    assert "memories-000.zip" in sent and "TOKEN" not in sent


async def test_a_persona_that_opens_a_manifest_sees_no_link(rada, attempt):
    rada.bound("coach", "tools: [read_file]")
    rada.write("workspaces/coach/artifacts/manifest.json", MANIFEST)
    told, _ = await attempt(call("read_file", path="artifacts/manifest.json"))
    assert "conversations-000.zip" in told and "TOKEN" not in told


@pytest.mark.parametrize("key", ["transcript", "text"])
def test_a_voice_note_is_what_the_person_said(tmp_path, key):
    chat = claude("a", "")
    chat["chat_messages"][0]["content"] = [
        {"type": "voice_note", key: "The roof drips."},
        {"type": "tool_result", "text": "TOOL"},
    ]
    (path := tmp_path / "a.json").write_text(json.dumps([chat]))
    (read,) = exports.chats_in(path)
    assert [message.text for message in read.messages] == ["The roof drips."]
