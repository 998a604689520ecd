"""Choosing a model from the phone. It is kept only once it has answered."""

from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs

from bot.conversation.spend import Spend
from bot.core.screens import Screen, Step, back
from bot.features.settings.general import ROOT, General
from bot.home import edit
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.models import discovery
from bot.models.pool import ModelPool, weakness
from bot.support.languages import retold, tr
from bot.support.markup import code
from workspaces.text import read_text

_PAGE = 12


@dataclass(eq=False, repr=False)
class Models:
    home: Home
    pool: ModelPool
    general: General
    spend: Spend

    async def for_all(self, chat: str, name: str = "") -> Screen:
        return await (self.choose(chat, "", name) if name else self.listed(chat, ""))

    async def listed(self, chat: str, persona: str, first: str = "0") -> Screen:
        now = self._of(persona)
        names = await discovery.names_at(now, self.home.secret(now.key_env))
        start = int(first)
        choices: list[tuple[str, Step]] = [
            (f"✓ {name[:50]}" if name == now.name else name[:50], ("use-model", persona, name))
            for name in names[start:][:_PAGE]
        ]
        if rest := len(names[start + _PAGE :]):
            choices.append(
                (tr("More ({count})", count=rest), ("models", persona, str(start + _PAGE)))
            )
        if persona:
            choices += [(tr("As the others"), ("use-model", persona, "")), back("advisor", persona)]
        else:
            choices += [
                (tr("Another server"), ("servers",)),
                (tr("For one advisor"), ("advisors",)),
                back(*ROOT),
            ]
        text = tr(
            "The model is {name}. Choose another, or write its name.", name=code(now.name or "auto")
        )
        return Screen(text, choices, ("use-model", persona))

    async def choose(self, chat: str, persona: str, name: str) -> Screen:
        """Raises ModelError if it does not answer."""
        now = self._of(persona)
        values = dict[str, object](model={})
        if now.api == "local" and name:
            return await self.servers(chat)
        if name:
            values = await self._checked(structs.replace(now, name=name), now)
        if not persona:
            return await self.general.set(
                chat, values, retold(weakness(structs.replace(now, name=name)))
            )
        done = self.general.editor.set_in(persona, "AGENTS.md", values)
        screen = await self.listed(chat, persona)
        return replace(screen, text=f"{tr('✅ Saved.')}\n\n{screen.text}", asks=(), done=done)

    async def servers(self, chat: str, address: str = "") -> Screen:
        """Lists the servers that need no new secret: those with a key in .env, and local ones."""
        found = [
            one
            for one in await discovery.discover(self.home.secret)
            if one is not discovery.EMBEDDED
        ]
        for one in found:
            new = one.settings
            if new.base_url == address:
                context = (await self._checked(new, new)).get("model.context")
                keys = {
                    "api": new.api,
                    "base_url": new.base_url,
                    "name": new.name,
                    "key_env": new.key_env,
                }
                model = keys | ({"context": context} if context else {}) | self._fallback()
                return await self.general.set(chat, {"model": model})
        text = tr(
            "These servers are at hand. A new key goes into .env on the machine, never into a chat."
        )
        return Screen(
            text,
            [
                *((one.label[:50], ("servers", one.settings.base_url)) for one in found),
                back("model"),
            ],
        )

    async def _checked(self, new: ModelSettings, old: ModelSettings) -> dict[str, object]:
        # The prices in the settings are those of the old model.
        priced = new if new.name == old.name else structs.replace(new, prices=None, fallback=None)
        await discovery.check(self.pool.single(new), partial(self.spend.record_check, priced))
        values: dict[str, object] = {"model.name": new.name}
        if old.prices and new.name != old.name:
            values["model.prices"] = {}
        if new.base_url.startswith("http:") and (context := (await discovery.measure(new)).context):
            values["model.context"] = max(context, 1024)
        return values

    def _fallback(self) -> dict[str, object]:
        """Returns `fallback` as it is written.

        The model's other keys are of no use on another server.
        """
        for path in (self.home.local_file, self.home.settings_file):
            if found := edit.value_at(read_text(path), path, ("model", "fallback")):
                return {"fallback": found}
        return {}

    def _of(self, persona: str) -> ModelSettings:
        return self.home.model_for(self.home.role(persona)) if persona else self.home.settings.model
