"""No default names a hosted model that its maker's SDK announces to end."""

from typing import get_type_hints

import pytest
from anthropic.types import Model as AnthropicModel
from openai.types import AudioModel, ChatModel
from openai.types.realtime import RealtimeSessionCreateRequestParam

from bot.home.model_settings import ANTHROPIC_URL, OPENAI_URL
from bot.home.settings import Voice
from bot.models.discovery import PROVIDERS
from tests.fakes.sdks import ending, literals
from tests.harness import needs


def assert_lasts(name, listed):
    assert name not in ending(), f"{name} ends on {ending()[name]}"
    # An SDK drops a model some time after its end, and the announcement with it.
    assert name in literals(listed), f"the SDK does not list {name}"


def test_the_announcements_are_found_in_both_sdks():
    assert ending()["tts-1"] == "2027-01-06"
    assert ending()["whisper-1"] == "2027-02-26"
    assert {"gpt-4o-mini", "gpt-realtime-mini", "claude-opus-4-5"} <= ending().keys()


@pytest.mark.parametrize("provider", PROVIDERS, ids=lambda provider: provider.label)
def test_no_default_chat_model_is_ending(provider):
    listed = {OPENAI_URL: ChatModel, ANTHROPIC_URL: AnthropicModel}.get(provider.settings.base_url)
    if listed:
        assert_lasts(provider.settings.name, listed)
    else:
        # With no SDK to ask, the name must be one that its provider keeps current.
        assert provider.settings.name.endswith(("/auto", "-latest"))


@pytest.mark.parametrize("base_url", [OPENAI_URL, "https://eu.api.openai.com/v1"])
def test_the_default_for_transcription_is_not_ending(base_url):
    assert_lasts(Voice(base_url).name, AudioModel)


@pytest.mark.parametrize("written", sorted(literals(AudioModel)))
def test_an_ending_transcription_model_gives_way_only_at_openai(written):
    assert_lasts(Voice(OPENAI_URL, written).name, AudioModel)
    assert Voice("http://127.0.0.1:8000/v1", written).name == written


@needs("speech")
def test_speech_uses_no_ending_model_by_default_or_by_an_old_name():
    from openai.types.audio import SpeechModel

    from bot.features.speech.voices import Speech

    listed = get_type_hints(RealtimeSessionCreateRequestParam)["model"]
    assert_lasts(Speech(base_url=OPENAI_URL).model, listed)
    for written in literals(SpeechModel):
        assert_lasts(Speech(base_url=OPENAI_URL, name=written).model, listed)
