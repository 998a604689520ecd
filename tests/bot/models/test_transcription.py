from datetime import date

import pytest


@pytest.fixture
def hear(app, phone, telegram, model):
    async def hear(file_name):
        model.transcript = "Dobrý den"
        phone.send(audio=telegram.upload(b"OggS", duration=1, file_name=file_name))
        await phone.unread()
        assert "Dobrý den" in model.asked()[-1].last

    return hear


@pytest.mark.parametrize("written", [{}, {"name": "whisper-1"}])
async def test_openai_transcribes_an_opus_file_after_whisper_has_ended(
    written, hear, rada, model, monkeypatch
):
    monkeypatch.setattr("bot.home.model_settings.OPENAI_URL", f"{model.url}/v1")
    model.has_openais_audio = True
    rada.configure(voice={"base_url": f"{model.url}/v1", "language": "cs", **written})
    await hear("memo.opus")
    assert model.recordings == [("gpt-transcribe", "speech.ogg", b"OggS")]
    assert model.language_hints == ["cs"]


@pytest.mark.parametrize(("is_local", "name"), [(False, "gpt-transcribe"), (True, "whisper-1")])
async def test_another_server_gets_the_old_name_only_if_it_refuses_the_new(
    hear, rada, model, is_local, name
):
    model.knows_only_whisper = is_local
    rada.configure(voice={"base_url": f"{model.url}/v1", "language": "cs"})
    await hear("memo.ogg")
    assert model.recordings == [(name, "speech.ogg", b"OggS")]
    assert model.language_hints == ["cs"]


@pytest.mark.parametrize(("name", "counts"), [("gpt-transcribe", [(30, 12)]), ("whisper-1", [])])
async def test_a_transcriptions_tokens_are_counted(name, counts, hear, rada, parts, model):
    rada.configure(voice={"base_url": f"{model.url}/v1", "name": name})
    await hear("memo.ogg")
    totals = parts.store.usage.totals(date.min, date.max)
    assert [(one.input, one.output) for one in totals if one.cause == "speech"] == counts
