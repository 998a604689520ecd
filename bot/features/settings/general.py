"""The screens of /settings that are about the whole home."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, time, tzinfo
from pathlib import Path
from zoneinfo import available_timezones

from bot.core.edits import Edit, Editor
from bot.core.menus import Menus
from bot.core.screens import Screen, Step, back
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.travel import TRAVELS
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support import children, languages
from bot.support.clock import Clock
from bot.support.languages import local_number, phrase, tr
from bot.support.markup import code
from channels.base import Incoming
from workspaces.boundaries import Level
from workspaces.fields import Fields, find_zone
from workspaces.text import FileError, fold

ROOT = ("settings",)
_REMINDERS = phrase(
    "A reminder for one time keeps its moment. Repeating ones, promises, briefs and quiet hours "
    "follow the new clock."
)
_IS_QUIET_THEN = phrase(
    "⚠️ That is in your quiet hours, so it waits for their end. /quiet moves them."
)
SHARING = phrase(
    "All advisors read your profile and the journal's short entries. They can also search the very "
    "words that you wrote to another, and the files that you sent it. A private advisor is never "
    "included."
)
SHARED = {
    "all": (phrase("words and files"), True, True),
    "on": (phrase("words only"), True, False),
    "files": (phrase("files only"), False, True),
    "off": (phrase("off"), False, False),
}


@dataclass(eq=False, repr=False)
class General:
    home: Home
    clock: Clock
    editor: Editor
    menus: Menus

    async def root(self, chat: str, *_: str) -> Screen:
        own = self.home.settings
        quiet = self.home.settings.quiet_hours
        briefs = " · ".join(_clock(at) for at in (own.briefs.morning, own.briefs.review))
        keys = [own.memory.share_my_words, own.memory.share_my_files]
        shared = next(words for words, *values in SHARED.values() if values == keys)
        rows = [
            (tr("🧠 Model"), code(own.model.name or "auto"), "model"),
            (tr("🌍 Language"), languages.name_of(own.language), "language"),
            (tr("🕰 Time zone"), code(own.timezone), "timezone"),
            (
                tr("🌙 Quiet hours"),
                str(quiet) if quiet else tr("off"),
                "quiet",
            ),
            (tr("💳 Tokens a day"), local_number(f"{own.limits.daily_tokens:,}"), "spend"),
            (tr("☀️ Briefs"), briefs, "times"),
            (tr("🤝 Sharing"), shared(), "sharing"),
            (tr("👥 Advisors"), "", "advisors"),
            (tr("🔊 Spoken replies"), "", "speak"),
            (tr("🩺 Status"), "", "status"),
        ]
        text = "\n".join(
            [f"**{tr('Settings')}**", *(f"{name}: {value}" for name, value, _ in rows if value)]
        )
        return Screen(
            text, [(name, (menu,)) for name, _, menu in rows if menu in self.menus.registry.menus]
        )

    async def language(self, chat: str, typed: str = "") -> Screen:
        names = {one: languages.name_of(one) for one in languages.available()}
        if chosen := next((c for c, name in names.items() if fold(typed) in (c, fold(name))), ""):
            done = self.editor.set({"language": chosen})
            return _saved(f"{tr('🌍 Language')}: {names[chosen]}", done)
        choices = [(name, ("language", one)) for one, name in names.items()]
        return Screen(
            tr("Which language should Rada's own messages be in?"), [*choices, back(*ROOT)]
        )

    async def timezone(self, chat: str, typed: str = "") -> Screen:
        if zone := _zone_named(typed):
            done = self.editor.set({"timezone": str(zone)})
            return _saved(f"{tr('🕰 Time zone')}: {code(zone)}. {_REMINDERS()}", done)
        text = tr(
            "Write your time zone or its city in English, like Europe/Prague, or share your "
            "location."
        )
        if typed:
            return replace(_refused(typed, text, *ROOT), asks=("timezone",))
        return Screen(f"{text} {_REMINDERS()}", [back(*ROOT)], ("timezone",))

    async def quiet(self, chat: str, typed: str = "") -> Screen:
        if typed:
            is_off = fold(typed) in ("off", "none", fold(tr("off")))
            hours = "none" if is_off else _in_24_hours(typed)
            if not _can_read(Fields.hours, hours):
                fix = tr("Write when they begin and end, like 22:00-07:00.")
                return _refused(typed, fix, "quiet")
            done = self.editor.set({"quiet_hours": hours})
            span = self.home.settings.quiet_hours or tr("off")
            return _saved(f"{tr('🌙 Quiet hours')}: {span}", done)
        usual = [(span, ("quiet", span)) for span in ("21:00-07:00", "22:00-08:00", "23:00-09:00")]
        text = tr(
            "When should nobody write first? Reminders still come. Choose, or write it like "
            "22:30-07:00."
        )
        return Screen(text, [*usual, (tr("off"), ("quiet", "none")), back(*ROOT)], ("quiet",))

    async def spend(self, chat: str, typed: str = "") -> Screen:
        if typed:
            digits = re.sub(r"(?<=\d)[\s,.](?=\d{3}\b)", "", typed.strip())
            if not _can_read(Fields.number, digits):
                return _refused(typed, tr("Write a whole number, like 500000."), "spend")
            value = int(digits) if digits.isdecimal() else digits
            return await self.set(chat, {"limits.daily_tokens": value})
        usual = [
            (local_number(f"{count:,}"), ("spend", str(count)))
            for count in (250_000, 500_000, 2_000_000, 5_000_000)
        ]
        text = tr(
            "How many tokens may a day take? Choose, or write a number. /usage shows what you use."
        )
        return Screen(text, [*usual, back(*ROOT)], ("spend",))

    async def times(self, chat: str, which: str = "", typed: str = "") -> Screen:
        names = {"morning": tr("☀️ Morning brief"), "review": tr("📋 Sunday review")}
        if which not in names:
            lines = (
                f"{name}: {_clock(getattr(self.home.settings.briefs, key))}"
                for key, name in names.items()
            )
            return Screen(
                "\n".join(lines),
                [*((name, ("times", key)) for key, name in names.items()), back(*ROOT)],
            )
        if typed:
            at = "none" if typed.lower() in ("off", tr("off")) else _in_24_hours(typed)
            if not _can_read(Fields.clock, at):
                return _refused(typed, tr("Write a time like 07:30."), "times", which)
            return self._set_time(names[which], which, at)
        hours = ("07:00", "08:00", "09:00") if which == "morning" else ("10:00", "17:00", "19:00")
        choices = [
            *((at, ("times", which, at)) for at in hours),
            (tr("off"), ("times", which, "none")),
        ]
        return Screen(
            f"{names[which]}: {tr('choose a time, or write one.')}",
            [*choices, back("times")],
            ("times", which),
        )

    def _set_time(self, name: str, which: str, typed: str) -> Screen:
        """Sets a brief's time.

        Whoever wants it at 6:30 is awake by then, so the quiet hours may move.
        """
        done = self.editor.set({f"briefs.{which}": typed})
        own = self.home.settings
        at = getattr(own.briefs, which)
        quiet = own.quiet_hours
        now = self.clock.now()
        text = f"{name}: {_clock(at)}"
        if at and quiet and datetime.combine(now, at, now.tzinfo) in quiet:
            minute = at.hour * 60 + at.minute
            if which == "morning" and 0 < quiet.end - minute <= 240:
                span = str(replace(quiet, end=minute))
                moved = self.editor.set({"quiet_hours": span})
                done = Edit({k: (done.files.get(k, v)[0], v[1]) for k, v in moved.files.items()})
                text += f"\n{tr('🌙 Quiet hours')}: {span}"
            else:
                text += f"\n{_IS_QUIET_THEN()}"
        return _saved(text, done)

    async def sharing(self, chat: str, state: str = "") -> Screen:
        if state in SHARED:
            _, words, files = SHARED[state]
            return await self.set(
                chat, {"memory.share_my_words": words, "memory.share_my_files": files}
            )
        choices = [(label(), ("sharing", key)) for key, (label, _, _) in SHARED.items()]
        return Screen(SHARING(), [*choices, back(*ROOT)])

    async def remembered(self, chat: str, state: str = "") -> Screen:
        text = tr(
            "Show each new fact that is remembered? One that replaces another, or follows a "
            "file, is always shown. /memory has them all."
        )
        state = state.lower()
        if state in ("on", "off"):
            done = self.editor.set({"memory.show_remembered": state == "on"})
            screen = _saved(f"{text}\n→ {tr('on') if state == 'on' else tr('off')}", done)
            return replace(screen, brief=tr("✅ Saved."))
        choices = [(tr("on"), ("remembered", "on")), (tr("off"), ("remembered", "off"))]
        return Screen(text, [*choices, back(*ROOT)])

    async def set(self, chat: str, values: dict[str, object], note: str = "") -> Screen:
        done = self.editor.set(values)
        screen = await self.root(chat)
        return replace(
            screen,
            text=f"{tr('✅ Saved.')} {note}".strip() + f"\n\n{screen.text}",
            done=done,
            after_undo=ROOT,
        )

    async def on_message(self, message: Incoming) -> None:
        """Offers the time zone of a shared location, which is looked up on this machine."""
        if message.location is None:
            return
        try:
            zone = find_zone(await children.call(_zone_at, *message.location))
        except children.ChildError:
            return
        now = self.clock.now()
        moments = [now.replace(month=month, day=1) for month in (1, 7)] + [now]
        if zone and any(one.astimezone(zone).utcoffset() != one.utcoffset() for one in moments):
            self._offer_zone(message.chat, zone)

    def offer_time_zone(self, context: ToolContext, zone: str) -> Action:
        """Offer to move Rada's clock when they travel."""
        found = _zone_named(zone)
        if found is None or context.conversation.background:
            raise ToolError("It is for a chat, and `zone` is a name like Europe/Prague.")

        def run() -> str:
            self.menus.messenger.store.notes.set(TRAVELS, True)
            self._offer_zone(context.chat, found)
            return "Offered. After the tap, repeating reminders ring at their hour on that clock."

        return Action(Effects(Level.READ), tr("🕰 Use this time zone"), run, is_internal=True)

    def _offer_zone(self, chat: str, zone: tzinfo) -> None:
        step: Step = ("timezone", str(zone))
        there = self.clock.now().astimezone(zone)
        text = tr("It is {time} there, in {zone}.", time=f"{there:%H:%M}", zone=code(zone))
        button = self.menus.button(chat, tr("🕰 Use this time zone"), step)
        self.menus.messenger.say(chat, f"{text} {_REMINDERS()}", buttons=[button], quiet=True)


def _zone_named(typed: str) -> tzinfo | None:
    """Takes a zone's whole name, or its city."""
    if not typed:
        return None
    ending = f"/{fold(typed).replace(' ', '_')}"
    zones = (one for one in sorted(available_timezones()) if one.lower().endswith(ending))
    return find_zone(typed) or next(map(find_zone, zones), None)


def _saved(text: str, done: Edit) -> Screen:
    """Confirms in one line a setting that has a command of its own."""
    return Screen(f"{tr('✅ Saved.')} {text}", [back(*ROOT)], done=done, after_undo=ROOT)


def _zone_at(latitude: float, longitude: float) -> str:
    import tzfpy

    return str(tzfpy.get_tz(longitude, latitude))


def _clock(at: time | None) -> str:
    return f"{at:%H:%M}" if at else tr("off")


def _refused(typed: str, fix: str, *step: str) -> Screen:
    text = f"{tr('I do not know {what}.', what=code(typed[:60]))} {fix}"
    return Screen(text, [back(*step)], has_failed=True)


def _can_read(read: Callable[[Fields, str], object], typed: str) -> bool:
    """Tries the settings' own reader, whose error would name a line that the person never saw."""
    try:
        read(Fields.parse(json.dumps({"value": typed}), Path()), "value")
    except FileError:
        return False
    return True


def _in_24_hours(typed: str) -> str:
    """Makes "22:00-07:00" of "from 10pm to 7am", or of "od 22 do 7"."""

    def clock(found: re.Match[str]) -> str:
        return f"{int(found[1]) % 12 + (12 if found[3] == 'p' else 0):02}:{found[2] or '00'}"

    text = re.sub(r"^(from|od) ", "", typed.strip().lower()).replace("midnight", "00:00")
    text = re.sub(r"\b(0?\d|1[0-2])(?:[:.](\d\d))? ?([ap])\.?m\b\.?", clock, text)
    return re.sub(r" (to|until|till|do) ", "-", text)
