"""Sets the desk up with one card: its sources, its day, what it may read, and a channel."""

import re
from dataclasses import dataclass
from pathlib import Path

import httpx

from bot.core import phrases, time_words
from bot.core.edits import Edit, Editor
from bot.core.menus import Menus
from bot.core.tools import Action, Refused, ToolContext, ToolError, Trace
from bot.features.desk.reader import TEXTS, Reader
from bot.features.desk.sources import JOURNAL, in_words, is_feed
from bot.features.publish.telegram import TELEGRAM
from bot.features.settings import schedule_change
from bot.features.settings.boundaries import as_listed
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import code
from bot.support.net import host_of
from bot.support.wording import listed, paragraphs
from common.folders import named
from common.front_matter import page_with
from common.text import Text
from workspaces import cron as rules
from workspaces.boundaries import Level
from workspaces.schedule import parse_heartbeat
from workspaces.text import read_text

_JOB = "content desk"
_USUAL = "0 9 * * MON"
_MOST_SOURCES = 20
_CHANNEL = re.compile(r"@[A-Za-z]\w{3,31}")


@dataclass(eq=False, repr=False)
class Setup:
    editor: Editor
    menus: Menus
    reader: Reader

    def follow_sources(
        self,
        context: ToolContext,
        add: tuple[str, ...] = (),
        remove: tuple[str, ...] = (),
        cron: str = "",
        channel: str = "",
    ) -> Action:
        """Set up a weekly brief with drafts. add: folders, repositories, feed URLs, "journal".
        channel: a Telegram @name to post in.
        """
        if context.conversation.background:
            raise ToolError("Only the person may ask for that.")
        persona = context.persona
        path = named(persona.folder, "HEARTBEAT.md")
        before = read_text(path)
        old = next((job for job in parse_heartbeat(before, path).jobs if job.sources), None)
        known = old.sources if old else ()
        added = [_source(context, one) for one in add]
        gone = [_among(one, known) for one in remove]
        sources = [one for one in dict.fromkeys([*known, *added]) if one not in gone]
        if len(sources) > _MOST_SOURCES or (channel and not _CHANNEL.fullmatch(channel)):
            raise ToolError(f"Give up to {_MOST_SOURCES} sources, and a `channel` like @my_notes.")
        name = old.name if old else _JOB
        rule = cron.strip() or (old.cron if old else _USUAL)
        job = {
            "name": name,
            "cron": rule,
            "do": old.do if old else TEXTS["job"],
            "sources": sources,
        }
        text = before
        if sources or old:
            additions = page_with({"jobs": [job]}, "") if sources else ""
            text = schedule_change.changed(before, path, additions, [] if sources else [name])
        parse_heartbeat(text, path)
        opened = _to_open(context, added)
        is_new_channel = channel not in ("", *self.editor.home.setting(TELEGRAM).channels.values())
        if text == before and not (opened or is_new_channel):
            raise ToolError("That changes nothing.")
        schedule = self.editor.plan({path: text})
        trace = Trace()

        def run() -> str:
            if not self.editor.apply(schedule, f"Set up the desk in {context.conversation.id}"):
                raise ToolError(Text("The file was edited just now. Propose it again."))
            done = Edit(dict(schedule.files))
            if opened:
                done.files |= self._open(context, opened).files
            if is_new_channel:
                done.files |= self.editor.set(
                    {f"telegram.channels.{channel[1:].lower()}": channel}
                ).files
            for source in set(sources).difference(known):
                self.reader.begin(context, source)
            trace.buttons = (self.menus.undo_button(context.chat, done),)
            return TEXTS["set up"]

        wording = paragraphs(
            phrases.AFTER_UNTRUSTED() if context.conversation.has_opened_untrusted else "",
            _plan_in_words(context, sources, rule),
            _opened_in_words(opened),
            _channel_in_words(channel) if is_new_channel else "",
        )
        return Action(
            Effects(Level.WRITE, asks_because=tr("an advisor changes only with your approval")),
            tr("set up your content desk like this"),
            run,
            "\n".join([wording, *map(code, sources)]),
            touches=(path,),
            is_internal=True,
            trace=trace,
            wording=wording,
        )

    def _open(self, context: ToolContext, opened: list[tuple[str, str]]) -> Edit:
        persona = context.persona
        values: dict[str, object] = {}
        for key in dict(opened):
            values[key] = [*as_listed(persona, key), *(what for own, what in opened if own == key)]
        if "network" in values and not persona.boundaries.network.asks_for_others:
            values["network_only"] = True  # Listing a host must not make all others ask.
        return self.editor.set_in(persona.name, "BOUNDARIES.md", values)


def _source(context: ToolContext, written: str) -> str:
    """Returns it as it is stored. A bare folder's name may be one of the wiki's."""
    written = written.strip()
    if written.lower() == JOURNAL:
        return JOURNAL
    if is_feed(written):
        try:
            url = httpx.URL(written)
        except httpx.InvalidURL:
            url = httpx.URL()
        if not url.host or url.userinfo or len(written.split()) > 1:
            raise ToolError(f"{written} is no address of a feed.")
        return written
    is_whole = written.startswith(("/", "~"))
    tops = [Path()] if is_whole else [*map(Path, context.paths.home.vaults), Path.home()]
    folders = [context.paths.locate(str(top / written)) for top in tops]
    for folder in folders:
        is_open = not context.paths.refusal(folder, writes=False)
        if folder.is_dir() and (is_open or context.paths.folder_to_open(folder, False) == folder):
            return context.paths.shown(folder)
    raise ToolError(f"{written} is no folder that the chat can open. Ask for its whole path.")


def _among(written: str, known: tuple[str, ...]) -> str:
    fitting = [one for one in known if one == written] or [one for one in known if written in one]
    if len(fitting) != 1:
        raise ToolError(f"`remove` must name one of: {', '.join(known) or 'none'}.")
    return fitting[0]


def _to_open(context: ToolContext, sources: list[str]) -> list[tuple[str, str]]:
    """Returns each key of BOUNDARIES.md with what it lacks."""
    opened = []
    for source in sources:
        if is_feed(source):
            host = host_of(httpx.URL(source))
            if context.persona.boundaries.network.for_host(host) == "allow":
                continue
            if host.address or host.has_local_name:
                file = context.paths.rules_file
                why = Text("{host} is not listed", host=host)
                raise Refused(
                    Text("{why} in `network` in {file}; the person can add it.", why=why, file=file)
                )
            opened.append(("network", str(host)))
        elif source != JOURNAL and context.paths.refusal(context.paths.locate(source), False):
            opened.append(("read", source))
    return list(dict.fromkeys(opened))


def _plan_in_words(context: ToolContext, sources: list[str], rule: str) -> str:
    first = rules.following(rule, context.now) if sources else None
    if first is None:
        return tr("I will send no weekly brief.")
    return tr(
        "I will send you a brief with drafts {when}, from {sources}.",
        when=time_words.series(first, rule, context.now.date()),
        sources=listed(map(in_words, sources)),
    )


def _opened_in_words(opened: list[tuple[str, str]]) -> str:
    places = [code(what) for _, what in opened]
    return tr("For that, I may read {places} from now on.", places=listed(places)) if places else ""


def _channel_in_words(channel: str) -> str:
    return tr(
        "Posts that you approve can go to {channel}, once this bot is an admin there.",
        channel=code(channel),
    )
