"""`rada model` chooses a model, and checks it as it is chosen."""

import asyncio
import getpass
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from bot.api.terminal import can_ask
from bot.app.features import build
from bot.home.edit import set_model
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.home.settings import load_settings
from bot.models import discovery
from bot.models.base import ModelError, Usage
from bot.models.discovery import describe
from bot.models.embedded import catalog
from bot.models.errors import wants_responses
from bot.models.pool import ModelPool, weakness
from workspaces.fields import is_address

OnCheck = Callable[[ModelSettings, str, Usage], None]
"""It is given the settings, the name and the tokens of a model that has been tried."""

_SMALL_CONTEXT = 8192
_warned: set[str] = set()
"""Set-up may go straight on to a chat, which need not say the same again."""


def run(home: Home, arguments: Namespace) -> int:
    spend = build(home).spend
    print(f"The model is now {describe(home.settings.model)}.")
    set_model(home.settings_file, choose(home, can_ask(), spend.record_check))
    if home.settings.model != load_settings(home.settings_file).model:
        print(f"On this machine, `model` in {home.local_file} still stands before it.")
    return 0


def prepare(home: Home, settings: ModelSettings) -> None:
    """Downloads the models that a chat needs, and warns of a weak one."""
    if home.settings.memory.embeddings:
        from bot.models.embedded import embeddings

        embeddings.obtain()
    if settings.api == "local":
        catalog.obtain(settings.name)
    warning = weakness(settings)
    if warning and warning not in _warned:
        print(f"Note: {warning}\n", file=sys.stderr)


def choose(home: Home, asks: bool, count: OnCheck) -> ModelSettings:
    """Without questions, it takes the first model that is found and works."""
    found = asyncio.run(discovery.discover(home.secret))
    while True:
        settings = _ask(home, found) if asks else found.pop(0).settings
        try:
            settings, size = asyncio.run(_checked(home, settings, count))
        except ModelError as error:
            problem = home.redact(str(error))
            print(f"{describe(settings)} does not work, because {problem}")
            home.unsaved_secrets.clear()
            continue
        for name in list(home.unsaved_secrets):
            home.save_secret(name, home.unsaved_secrets.pop(name))
        print(f"Model: {describe(settings)}.")
        if warning := weakness(settings, size):
            print(f"Note: {warning}")
            _warned.add(warning)
        return settings


async def _checked(
    home: Home, settings: ModelSettings, count: OnCheck
) -> tuple[ModelSettings, str]:
    """Gives the settings that work, and the model's size if its server tells."""
    if settings.api == "local":
        return settings, ""
    is_hosted = settings.base_url.startswith("https:") or settings.api == "anthropic"
    key = home.secret(settings.key_env) if settings.key_env else ""
    if not is_hosted:
        # A key for another server, by OPENAI_BASE_URL, comes with OpenAI's default name.
        names = await discovery.chat_models(settings.base_url, key)
        is_default = any(settings.name == known.settings.name for known in discovery.PROVIDERS)
        if names and is_default and settings.name not in names:
            settings = replace(settings, name=names[0])
    print(f"Checking {describe(settings)} …")
    pool = ModelPool(home)
    try:
        try:
            await discovery.check(pool.get(settings), partial(count, settings))
        except ModelError as error:
            if settings.api == "openai" and wants_responses(error.said):
                settings = replace(settings, api="responses")
            elif not is_hosted and "tool" in error.detail.lower():
                settings = replace(settings, tools="text")
            else:
                raise
            await discovery.check(pool.get(settings), partial(count, settings))
    finally:
        await pool.close()
    measured = discovery.Measured(0) if is_hosted else await discovery.measure(settings)
    context = measured.context
    if 0 < context < _SMALL_CONTEXT:
        fix = measured.context_fix
        print(f"Its context is only {context} tokens, so advisors will read little. {fix}")
    return replace(settings, context=max(context, 1024) if context else 0), measured.size


def _ask(home: Home, found: list[discovery.Found]) -> ModelSettings:
    labels = [
        option.label if option is discovery.EMBEDDED else f"{option.settings.name} ({option.label})"
        for option in found
    ]
    number = _pick("Which model?", [*labels, "I have an API key", "I have a server's address"])
    if number < len(found):
        return found[number].settings
    if number == len(found):
        providers = discovery.providers()
        settings = providers[_pick("Whose key?", [option.label for option in providers])].settings
        home.unsaved_secrets[settings.key_env] = getpass.getpass("The key (hidden): ").strip()
    else:
        settings = _ask_for_server(home)
    name = ""
    while not name:
        name = input(f"The model's name [{settings.name}]: ").strip() or settings.name
    return replace(settings, name=name)


def _ask_for_server(home: Home) -> ModelSettings:
    while not is_address(url := input("Its OpenAI-compatible address: ").strip().rstrip("/")):
        print("Write it like http://127.0.0.1:11434/v1")
    key = getpass.getpass("Its key, or Enter for none (hidden): ").strip()
    if key:
        home.unsaved_secrets["MODEL_API_KEY"] = key
    names = asyncio.run(discovery.chat_models(url, key))
    return ModelSettings("openai", url, names[0] if names else "", "MODEL_API_KEY" if key else "")


def _pick(question: str, labels: list[str]) -> int:
    print(f"\n{question}")
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    for number, label in zip(numbers, labels, strict=True):
        print(f"  {number}. {label}")
    while (answer := input("Number [1]: ").strip(" .") or "1") not in numbers:
        print(f"Write a number from 1 to {len(labels)}.")
    return int(answer) - 1
