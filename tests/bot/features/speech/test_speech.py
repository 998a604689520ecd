import asyncio
import io
import re

import av
import numpy as np
import pytest

from bot.features.speech import script, sound
from bot.support.languages.guess import language_of
from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import HUB_CACHE, tick


def samples(data):
    with av.open(io.BytesIO(data)) as file:
        return np.concatenate([frame.to_ndarray().ravel() for frame in file.decode(audio=0)])


def test_markup_is_not_read_aloud():
    text = "## Plan 🎯\n- **Walk** to [the park](https://a.example)\n"
    text += "```\nrm x\n```\nAsk /finance | `soon`"
    assert script.words_of(text) == "Plan.\nWalk to the park.\nAsk finance soon."
    assert script.with_pauses("Sit. [pause 2 min] [Pause] Rise") == ["Sit.", 120, 10, "Rise."]


@pytest.mark.parametrize(
    ("text", "home", "language"),
    [
        ("Zkuste dnes večer krátkou procházku.", "en", "cs"),
        ("Spróbuj dziś pójść na krótki spacer.", "cs", "pl"),
        ("Ano.", "cs", "cs"),
        (
            "Take a short walk to the old bridge this evening, and tell me what you saw there.",
            "cs",
            "en",
        ),
        (
            "Попробуйте сегодня вечером немного прогуляться, а потом расскажите, что вы видели.",
            "en",
            "",
        ),
    ],
)
def test_the_voice_follows_the_answers_language(text, home, language):
    assert language_of(text, home) == language


async def test_the_text_never_waits_and_each_advisor_has_its_voice(
    app, parts, rada, phone, telegram, model
):
    gate, ogg = asyncio.Event(), sound.record([0.5], None, 0, 1)

    async def speech():
        await gate.wait()
        return ogg

    model.speech, model.transcript = speech, "Hello"
    rada.configure(speech={"base_url": f"{model.url}/v1"}, voice={"base_url": f"{model.url}/v1"})
    await phone.choose(await phone.ask("/speak"), "After a voice note", "Voices", "Coach", "onyx")
    await phone.ask("Typed")
    model.script("**Good** morning")
    phone.send(voice=telegram.upload(ogg, duration=1))
    await phone.unread()
    recording = asyncio.create_task(tick(app, parts))
    await until(lambda: model.spoken)
    assert (await phone.ask("Typed again")).body == "Fine."
    gate.set()
    await recording
    voice = await phone.next()
    assert voice.is_voice and voice.document[1] == ogg
    await tick(app, parts)
    assert [(one["input"], one["voice"]) for one in model.spoken] == [("Good morning.", "onyx")]


async def test_a_language_with_no_voice_gets_text_and_one_note(app, parts, phone, model):
    await phone.ask("/speak always")
    model.otherwise["chat"] = "Попробуйте сегодня вечером немного прогуляться по парку. " * 2
    for _ in range(2):
        phone.send("Привет")
        await phone.unread()
        await tick(app, parts)
    await phone.unread()
    assert sum("no voice for this language" in message.body for message in phone.messages) == 1


@pytest.mark.hub
async def test_whisper_reads_a_sitting_back_and_its_silences_are_real(
    app, parts, attempt, rada, phone, monkeypatch
):
    from bot.models.voice.transcribe import transcribe

    monkeypatch.setenv("XDG_CACHE_HOME", str(HUB_CACHE))
    rada.configure(voice={"name": "tiny", "language": "en"})
    rada.bound("coach", "tools: [speak]")
    text = "Sit down and close your eyes. [pause 30s] Now **open** your eyes, and have a good day."
    await attempt(call("speak", text=text, minutes=10))
    await tick(app, parts)
    sitting = await phone.next()
    assert sitting.is_voice, sitting.body
    heard = samples(sitting.document[1])
    assert (
        len(heard) / 48_000 == pytest.approx(600, abs=1)
        and np.abs(heard[48_000 * 10 : 48_000 * 590]).max() < 0.001
    )
    words = re.sub(
        r"[^a-z ]", "", (await transcribe(parts.home, sitting.document[1], "a.ogg")).lower()
    )
    # The voice varies from run to run, and the smallest Whisper mishears a word now and then.
    for part in ("sit down and close", "now open eyes", "have a good day"):
        assert len(set(part.split()) - set(words.split())) <= 1, words


async def test_a_sitting_that_cannot_be_recorded_comes_as_text(app, parts, rada, phone, model):
    rada.bound("coach", "tools: [speak]")
    rada.configure(speech={"base_url": f"{model.url}/v1"})
    model.script(call("speak", text="Lie down. [pause 30s] Feel your heels."), "It is coming.")
    await phone.ask("Help me sleep")
    await tick(app, parts)
    (text,) = await phone.unread()
    assert "text only" in text.body and text.body.endswith("Lie down.\n\nFeel your heels.")
