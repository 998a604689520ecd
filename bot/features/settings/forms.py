"""The settings on the page: a row each, which opens to its form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import time

from bot.core.menus import Menus
from bot.core.pages import Field, Form, Item, Panel, Query
from bot.core.screens import Screen, Step
from bot.features.settings.general import SHARED, SHARING
from bot.home.home import Home
from bot.support import languages
from bot.support.languages import local_number, tr

OR_OFF = "set-or-off"


@dataclass(eq=False, repr=False)
class Forms:
    home: Home
    menus: Menus

    def panels(self, query: Query) -> list[Panel]:
        return [
            Panel(tr("Your day"), self._day()),
            Panel(tr("Answers"), self._advisors()),
        ]

    def checks(self, query: Query) -> list[Panel]:
        return [Panel(items=[Item("", choices=[(tr("Check that everything works"), ("status",))])])]

    async def or_off(self, chat: str, *step: str) -> Screen:
        """An empty field turns its setting off."""
        return await self.menus.registry.menus[step[0]](
            chat, *step[1:-1], step[-1].strip() or "none"
        )

    def _day(self) -> list[Item]:
        own = self.home.settings
        names = [(one, languages.name_of(one)) for one in languages.available()]
        zone = tr("A city in English is enough, like Prague.")
        quiet = tr("Nobody writes first then, but reminders still come. Leave it empty for none.")
        hours = str(own.quiet_hours or "")
        return [
            setting(("language",), Field(tr("🌍 Language"), own.language, options=names)),
            setting(("timezone",), Field(tr("🕰 Time zone"), str(own.timezone), hint=zone)),
            _optional(("quiet",), Field(tr("🌙 Quiet hours"), hours, hint=quiet)),
            _brief("morning", tr("☀️ Morning brief"), own.briefs.morning),
            _brief("review", tr("📋 Sunday review"), own.briefs.review),
        ]

    def _advisors(self) -> list[Item]:
        own = self.home.settings
        keys = [own.memory.share_my_words, own.memory.share_my_files]
        shared = next(name for name, (_, *values) in SHARED.items() if values == keys)
        ways = [(name, words()) for name, (words, _, _) in SHARED.items()]
        tried = tr("It is kept only once it has answered.")
        others = [(tr("Choose from a list"), ("model",)), (tr("Another server"), ("servers",))]
        tokens = local_number(f"{own.limits.daily_tokens:,}")
        switch = [("on", tr("on")), ("off", tr("off"))]
        notes = "on" if own.memory.show_remembered else "off"
        items = [
            setting(("use-model", ""), Field(tr("🧠 Model"), own.model.name, hint=tried), others),
            setting(("spend",), Field(tr("💳 Tokens a day"), tokens, "number")),
            setting(("sharing",), Field(tr("🤝 Sharing"), shared, options=ways, hint=SHARING())),
            setting(("remembered",), Field(tr("Show what is remembered"), notes, options=switch)),
        ]
        if self.home.host:
            items = items[2:]
        return items


def setting(step: Step, field: Field, choices: Sequence[tuple[str, Step]] = ()) -> Item:
    value = dict(field.options).get(field.value, field.value) or tr("off")
    form = Form(step, [field])
    return Item(_bare(field.label), choices=choices, form=form, value=value, key=" ".join(step))


def _optional(step: Step, field: Field) -> Item:
    return setting((OR_OFF, *step), replace(field, is_optional=True))


def _brief(which: str, label: str, at: time | None) -> Item:
    hint = tr("Leave it empty for none.")
    return _optional(("times", which), Field(label, f"{at:%H:%M}" if at else "", hint=hint))


def _bare(label: str) -> str:
    """Leaves out the emoji that it has in the chat."""
    return label if label[:1].isalpha() else label.partition(" ")[2]
