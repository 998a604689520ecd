"""Spoken replies from OpenAI's own server, once its Speech API has ended."""

import io
import sys
import wave
from datetime import date

import av
import pytest

from bot.features.speech import sound
from tests.fakes.audio import SAMPLES_A_CHARACTER
from tests.fakes.model import KEY, call
from tests.fakes.telegram import TOKEN
from tests.harness import tick


@pytest.fixture(autouse=True)
def openai(rada, model, monkeypatch):
    monkeypatch.setattr("bot.home.model_settings.OPENAI_URL", f"{model.url}/v1")
    model.has_openais_audio = True
    model.key = KEY
    rada.write(".env", f"TELEGRAM_BOT_TOKEN={TOKEN}\nTEST_KEY={KEY}\nOLD_KEY=sk-revoked\n")
    rada.configure(
        model={"key_env": "TEST_KEY"},
        speech={"when": "always", "base_url": f"{model.url}/v1", "key_env": "TEST_KEY"},
    )


@pytest.fixture
def after_answer(app, parts, phone, model):
    """Has the advisor answer with a text, and gives the one message that follows it."""

    async def after_answer(text):
        model.script(text)
        phone.send("Hello")
        await phone.unread()
        await tick(app, parts)
        (message,) = await phone.unread()
        return message

    return after_answer


def seconds_of(message):
    assert message.is_voice, message.text
    with av.open(io.BytesIO(message.document[1])) as file:
        assert (file.format.name, file.streams.audio[0].name) == ("ogg", "opus")
        return sum(frame.samples / frame.sample_rate for frame in file.decode(audio=0))


def seconds_to_read(text):
    return pytest.approx(len(text) * SAMPLES_A_CHARACTER / 24_000, abs=0.1)


@pytest.mark.parametrize(
    ("written", "voice"),
    [({"when": "always"}, "alloy"), ({"name": "tts-1", "voice": "nova"}, "marin")],
)
async def test_an_answer_is_spoken_also_with_the_settings_of_the_speech_api(
    written, voice, after_answer, rada, model
):
    rada.configure(speech=written)
    text = "Dobré ráno, jak jste se dnes vyspal?"
    assert seconds_of(await after_answer(text)) == seconds_to_read(text)
    assert model.realtime.read == [("gpt-realtime-2.1-mini", voice, text)]


async def test_a_long_answer_is_read_whole_and_cut_only_between_sentences(after_answer, model):
    text = " ".join(f"Walk {number}.5 km before lunch." for number in range(120))
    assert seconds_of(await after_answer(text)) == seconds_to_read(text)
    passages = [passage for _, _, passage in model.realtime.read]
    assert " ".join(passages) == text
    assert all(passage.endswith("lunch.") for passage in passages)


async def test_a_sitting_has_its_silences(app, parts, rada, phone, model):
    rada.configure(speech={"when": "off"})
    rada.bound("coach", "tools: [speak]")
    model.script(call("speak", text="Lie down. [pause 5s] Feel your heels."), "It is coming.")
    await phone.ask("Help me sleep")
    await tick(app, parts)
    assert seconds_of(await phone.next()) - 5 == seconds_to_read("Lie down.Feel your heels.")


async def test_with_no_speech_extra_the_answer_comes_as_a_wav_file(after_answer, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    message = await after_answer("Good morning.")
    name, data = message.document
    assert name == "voice.wav" and not message.is_voice
    with wave.open(io.BytesIO(data)) as file:
        assert file.getnframes() / file.getframerate() == seconds_to_read("Good morning.")


async def test_the_menu_offers_the_voices_that_openai_has(after_answer, phone, model):
    menu = await phone.choose(await phone.ask("/speak"), "Voices", "Coach")
    assert "onyx" not in menu.buttons
    await phone.choose(menu, "verse")
    assert (await after_answer("Good morning.")).is_voice
    assert model.realtime.read[0][1] == "verse"


@pytest.mark.parametrize(
    ("said", "is_sent"),
    [
        ("Can you save one thousand two hundred and fifty euros by May?", True),
        ("Yes, I think that I could.", False),
        ("Can you save 1,250 € by May? " + "Well, that depends on what you earn. " * 4, False),
    ],
)
async def test_only_a_reading_of_the_text_is_sent(said, is_sent, after_answer, model):
    model.realtime.says = said
    message = await after_answer("Can you save 1,250 € by May?")
    assert message.is_voice == is_sent
    assert is_sent or "did not keep to the text" in message.body


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (None, "broke off"),
        ({"status": "incomplete", "status_details": {"reason": "content_filter"}}, "broke off"),
        (
            {"status": "failed", "status_details": {"error": {"code": "insufficient_quota"}}},
            "run out of credit",
        ),
    ],
)
async def test_half_a_recording_is_not_sent(ending, reason, after_answer, model):
    model.realtime.ending = ending
    note = await after_answer("Good morning.")
    assert "text only" in note.body and reason in note.body


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ({"key_env": "OLD_KEY"}, "refused the key"),
        ({"voice": "bella"}, "Invalid value: 'bella'"),
        ({"name": "gpt-realtime-mini"}, "does not exist"),
    ],
)
async def test_a_refusal_is_told_with_its_reason(written, reason, after_answer, rada):
    rada.configure(speech=written)
    note = await after_answer("Good morning.")
    assert "text only" in note.body and reason in note.body


async def test_a_gateway_behind_a_proxy_speaks_if_the_model_is_named(
    after_answer, rada, model, proxy, monkeypatch
):
    monkeypatch.setenv("http_proxy", f"socks5://{proxy.address}")
    gateway = proxy.behind("gateway.test", model)
    rada.configure(speech={"base_url": f"{gateway}/v1", "name": "gpt-realtime-2.1"})
    assert (await after_answer("Good morning.")).is_voice
    assert model.realtime.read == [("gpt-realtime-2.1", "alloy", "Good morning.")]


async def test_a_compatible_server_keeps_the_speech_api(after_answer, rada, model, monkeypatch):
    async def speech():
        return sound.record([0.5], None, 0, 1)

    monkeypatch.undo()
    model.has_openais_audio = False
    model.speech = speech
    rada.configure(speech={"voice": "nova"})
    assert (await after_answer("Good morning.")).is_voice
    assert [(one["model"], one["voice"]) for one in model.spoken] == [("tts-1", "nova")]


async def test_a_recordings_tokens_are_counted(after_answer, parts):
    await after_answer("Good morning.")
    totals = parts.store.usage.totals(date.min, date.max)
    assert [(one.input, one.output) for one in totals if one.cause == "speech"] == [(30, 12)]
