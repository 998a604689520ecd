from datetime import timedelta
from pathlib import Path

import pytest

from bot.app.channel_host import setting_of
from bot.home.edit import add_owner, set_model
from bot.home.home import Home
from bot.home.model_settings import ModelSettings, override_model
from bot.home.settings import load_settings, parse_settings
from channels.telegram.connection import TELEGRAM
from workspaces.fields import Fields, Hours
from workspaces.text import FileError

SECTION = setting_of(TELEGRAM)


def owners_in(path):
    values = parse_settings(path.read_text(), path, more=[SECTION])[1]
    return values.get("telegram", SECTION.default).owners


def test_every_key_of_version_1_is_read():
    settings, values = parse_settings(
        "version: 1\ntimezone: europe/warsaw\nlanguage: pl\ndefault_persona: health\n"
        "quiet_hours: 23:00-07:30\n"
        "model: {api: openai, base_url: 'http://box:1/v1/', name: m:8b,\n"
        "  key_env: K, context: 9000}\n"
        "telegram: {owners: [5, 6], api_url: 'http://box:2'}\n"
        "memory: {read_budget: '12,000', conversation_gap: 2h}\n"
        "limits: {daily_tokens: 70, daily_background_tokens: 7}\n",
        Path("rada.yaml"),
        more=[SECTION],
    )
    assert (str(settings.timezone), settings.quiet_hours) == ("Europe/Warsaw", Hours(1380, 450))
    assert settings.model == ModelSettings("openai", "http://box:1/v1", "m:8b", "K", 9000)
    assert (values["telegram"].owners, values["telegram"].api_url) == (("5", "6"), "http://box:2")
    assert (settings.memory.read_budget, settings.memory.conversation_gap) == (
        12000,
        timedelta(hours=2),
    )
    assert (settings.limits.daily_tokens, settings.limits.daily_background_tokens) == (70, 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\nnew_key: 1", "line 1: version: this Rada reads version 1. Upgrade"),
        ("timezone: Europe/Prag", "Did you mean Europe/Prague?"),
        ("timezone: ../../etc/passwd", "is not a time zone"),
        ("memory:\n  read_buget: 1", "line 2: memory.read_buget: is not a known key"),
        ("memory: 5", "memory must be written as"),
        ("quiet_hours: 22:00", "Write 08:00-22:00"),
        ("telegram: {owners: [me]}", "rada pair"),
        ("model: {api: anthropic}", "model.name: is missing"),
        ("model: {base_url: localhost:1, name: m}", "is not an address"),
        ("model: {api: openai, name: m, key_env: sk-private}", "put the key itself in .env"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix(text, message):
    with pytest.raises(FileError) as caught:
        parse_settings(text, Path("rada.yaml"), more=[SECTION])
    assert message in str(caught.value) and "sk-private" not in str(caught.value)


def test_an_example_copied_with_its_fence_and_a_stray_tab_is_read():
    text = "```yaml\nmemory:\n\tread_budget: 5\n  conversation_gap: 1m\n```\n"
    assert parse_settings(text, Path("rada.yaml"))[0].memory.read_budget == 5


def test_a_personas_other_server_gets_neither_the_key_nor_the_fallback():
    home = ModelSettings("openai", "https://a.example", "m", "KEY", fallback=ModelSettings())

    def own(text):
        return override_model(home, Fields.parse(text, Path("AGENTS.md")))

    assert (own("name: n").key_env, own("name: n").fallback) == ("KEY", ModelSettings())
    assert own("base_url: http://b.example") == ModelSettings("openai", "http://b.example", "m")
    assert own("api: local") == ModelSettings()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "version: 1",
        "telegram:\nversion: 1",
        "telegram: {}",
        "telegram: {api_url: 'http://a'}",
        "Telegram:\n\tapi_url: http://a\nmodel:\n\tapi: local",
        "telegram:\n  owners:\n  api_url: http://a",
        "telegram:\n  owners: 5 # me",
        "telegram:\n  owners:\n  - 5\n  # more\n  api_url: http://a",
        "model:\n  api: local\n  fallback:\n    name: auto\n# more\nversion: 1",
        "{version: 1, telegram: {owners: [5]}}",
    ],
)
def test_pairing_edits_any_layout_and_keeps_the_comments(tmp_path, text):
    path = tmp_path / "rada.yaml"
    path.write_text(f"# first\n{text}\n# last\n")
    before = owners_in(path)
    add_owner(path, "telegram", "77")
    assert owners_in(path) == (*before, "77")
    if not text.startswith("{"):
        chosen = ModelSettings("openai", "http://a/v1", "q:8b", context=4096, tools="text")
        set_model(path, chosen)
        assert load_settings(path).model == chosen
    assert path.read_text().count("#") == text.count("#") + 2


def test_a_broken_edit_keeps_the_last_good_settings(tmp_path):
    home = Home(tmp_path)
    home.settings_file.write_text("telegram: {owners: [5]}")
    home.declare([SECTION])
    assert home.setting(SECTION).owners == ("5",)
    home.settings_file.write_text("telegram: {owners: [5, 6")
    assert home.setting(SECTION).owners == ("5",)


@pytest.mark.parametrize("line", ["MY_KEY=a$b", "export MY_KEY = 'a$b' # note", "my_key=“a$b”"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_secrets_read_as_typed_and_are_saved_privately(tmp_path, line, encoding):
    home = Home(tmp_path)
    home.env_file.write_bytes(f"# mine\r\n{line}\r\n".encode(encoding))
    home.save_secret("OTHER_KEY", "1:x")
    assert (home.secret("MY_KEY"), home.secret("OTHER_KEY")) == ("a$b", "1:x")
    assert home.env_file.stat().st_mode & 0o777 == 0o600


def test_a_broken_line_of_secrets_is_located_and_not_shown(tmp_path):
    (tmp_path / ".env").write_text("A=1\n\nMY_KEY: private\n")
    with pytest.raises(FileError, match=r"\.env, line 3: ") as caught:
        Home(tmp_path).secret("MY_KEY")
    assert "private" not in str(caught.value).partition(".env")[2]
