"""The chat's routes. It works as a plain form, and a script adds streaming and sending again."""

import asyncio
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response

from bot.app.parts import Parts
from bot.app.web.frame import Frame
from bot.app.web.history import History, Stretch
from bot.app.web.html_pages import bare_text, render, respond
from bot.app.web.site import Site
from bot.core.pages import Item, link
from bot.core.time_words import date_of, full_date
from bot.home.home import COUNCIL
from bot.memory import recall
from bot.runtime.attachments import safe_name
from bot.runtime.commands import COMMAND
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Attachment
from channels.web.channel import Shown, Web
from state import logs
from state.pages import comparable
from workspaces.persona import command_for

_LONGEST = 100_000
_MOST_FILES = 10
_OLDEST = 366 * 86400
_MOST_FOUND = 25
_ADVISOR_GONE = phrase("That was not sent: its advisor has been renamed or removed. Pick another.")
_TOO_MANY = phrase("That was not sent: a message takes up to 10 files.")
_TOO_LONG = phrase("That was not sent: it is too long. Send it as a file.")
_NEAR_DAYS = {0: phrase("Today"), 1: phrase("Yesterday")}
# Only what cannot hold a script is shown in place.
_IN_PLACE = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".ogg": "audio/ogg",
}


@dataclass(eq=False, repr=False)
class Chat:
    parts: Parts
    channel: Web
    frame: Frame
    site: Site
    history: History

    async def show(self, request: Request) -> Response:
        query = request.query_params
        words = query.get("q", "").strip()[:500]
        if re.fullmatch(logs.ID_PATTERN, query.get("at", "")):
            return self._page(self.history.of(query["at"]), is_past=True, marked=words)
        if re.fullmatch(logs.ID_PATTERN, query.get("before", "")):
            return self._page(self.history.before(query["before"]), is_past=True)
        if "q" in query:
            found = await self._found(words) if words else []
            return respond("found.html", **self.frame.around("chat"), words=words, found=found)
        return self._page(self.history.before())

    async def offline(self, request: Request) -> Response:
        """A device keeps this for when Rada is out of reach, so it has nothing that was said."""
        news = {"today": 0, "chat": 0}
        return self._page(Stretch([], ""), is_offline=True, news=news)

    async def write(self, request: Request) -> Response:
        async with request.form(max_part_size=10 * _LONGEST) as form:
            key = str(form.get("key") or secrets.token_hex(8))[:64]
            text = str(form.get("text", "")).replace("\r\n", "\n").strip()
            to = str(form.get("to", ""))
            uploads = [(one, False) for one in _uploads(form, "files")]
            uploads += [(one, True) for one in _uploads(form, "voice")]
            # One that is only sent again was taken before its advisor went.
            problem = "" if self.channel.has_taken(key) else self._problem(text, to, len(uploads))
            files = [] if problem else [await self._keep(*one) for one in uploads]
        is_scripted = request.headers.get("accept") == "application/json"
        if problem and is_scripted:
            return JSONResponse({"problem": problem, "people": self.people()}, 409)
        if problem:
            return self._page(self.history.before(), 409, typed=text, problem=problem)
        if data := str(form.get("data", "")):
            await self.channel.tap(key, data[:64])
        elif text or files:
            if to == COUNCIL and not COMMAND.fullmatch(text):
                text = f"/{COUNCIL} {text}"
            age = min(_number(form, "age"), _OLDEST)
            await self.channel.write(key, text, files, _number(form, "reply_to"), to[:64], age)
        return Response(status_code=204) if is_scripted else RedirectResponse("/chat", 303)

    async def file(self, request: Request) -> Response:
        number = request.path_params["number"]
        shown = next((one for one in self.channel.transcript.all() if one.number == number), None)
        paths = self._files(shown) if shown else []
        place = request.path_params.get("place", 0)
        if place >= len(paths) or not paths[place].is_file():
            return self.site.problem(404, tr("That file is no longer kept here."))
        path = paths[place]
        kind = _IN_PLACE.get(path.suffix.lower())
        return FileResponse(
            path,
            media_type=kind or "application/octet-stream",
            filename=path.name,
            content_disposition_type="inline" if kind else "attachment",
        )

    def people(self) -> list[tuple[str, str]]:
        """Gives the picker's options, each as its command and its label."""
        people = [(command_for(name), title) for name, title in self.parts.home.titles().items()]
        if self.parts.registry.command(COUNCIL):
            people.append((COUNCIL, tr("The whole council")))
        return [("", tr("Whoever fits")), *people]

    def html(self, messages: Sequence[Shown], marked: Shown | None = None) -> list[str]:
        """Gives each as list items, with a heading before the first of each day."""
        now = self.parts.clock.now()
        titles = self.parts.home.titles() if messages else {}
        authors = {title: command_for(name) for name, title in titles.items()}
        last_day = None
        items = []
        for one in messages:
            at = datetime.fromtimestamp(one.at, now.tzinfo)
            file = Path(one.message.file)
            kept = [path.is_file() for path in self._files(one)]
            html = render(
                "message.html",
                shown=one,
                message=one.message,
                author=authors.get(one.message.speaker, ""),
                at=at,
                day="" if at.date() == last_day else _day(at.date(), now.date()),
                today=now.date(),
                file=file.name,
                kind=_IN_PLACE.get(file.suffix.lower(), "").partition("/")[0],
                kept=kept,
                is_marked=one is marked,
            )
            items.append(html)
            last_day = at.date()
        return items

    def _page(
        self, stretch: Stretch, status: int = 200, marked: str = "", **more: object
    ) -> Response:
        recent = self.channel.transcript.all()
        values: dict[str, object] = {
            "messages": self.html(stretch.messages, _likest(stretch.messages, marked)),
            "earlier": stretch.earlier and link("chat", before=stretch.earlier),
            "version": max((one.version for one in recent), default=0),
            "people": self.people(),
            "key": secrets.token_hex(8),
            "typed": "",
            "problem": "",
            "is_past": False,
            "is_offline": False,
        }
        return respond("chat.html", status, **(self.frame.around("chat") | values | more))

    async def _found(self, words: str) -> list[Item]:
        """The page's own messages come first, since no log has Rada's notices."""
        now = self.parts.clock.now()
        wanted = comparable(words).split()
        items = []
        texts = []
        for one in reversed(self.channel.transcript.all()):
            if all(word in comparable(one.message.text) for word in wanted):
                day = _day(datetime.fromtimestamp(one.at, now.tzinfo).date(), now.date())
                text = plain(_excerpt(_words(one.message.text, bool(one.key)), wanted[0]))
                address = link("chat", f"m{one.number}")
                items.append(Item(text, one.message.speaker or tr("You"), day, address=address))
                texts.append(comparable(one.message.text))
        self.parts.store.conversations.write_logs()
        hits = await asyncio.to_thread(
            self.parts.recall.search_all, recall.Query(words, now.date())
        )
        for hit in hits:
            name = Path(hit.path).stem
            is_new = not any(comparable(hit.text)[:60] in text for text in texts)
            if hit.path == logs.in_home(name) and hit.text and is_new:
                text = plain(_excerpt(_words(hit.text, hit.kind == "said"), wanted[0]))
                who = tr("You") if hit.kind == "said" else ""
                address = link("chat", "marked", at=name, q=hit.text[:80])
                items.append(Item(text, who, date_of(name, now.date()), address=address))
        return items[:_MOST_FOUND]

    def _problem(self, text: str, to: str, files: int) -> str:
        if len(text) > _LONGEST:
            return _TOO_LONG()
        if files > _MOST_FILES:
            return _TOO_MANY()
        return "" if self._can_read(to) else _ADVISOR_GONE()

    def _can_read(self, to: str) -> bool:
        if to == COUNCIL:
            return self.parts.registry.command(COUNCIL) is not None
        return not to or self.parts.home.find_persona(to) is not None

    def _files(self, shown: Shown) -> list[Path]:
        uploads = [self.parts.home.run / "incoming" / Path(one).name for one in shown.uploads]
        return [Path(shown.message.file)] if shown.message.file else uploads

    async def _keep(self, upload: UploadFile, is_voice: bool) -> Attachment:
        name = safe_name(upload.filename or "")
        data = await upload.read()
        copy = await asyncio.to_thread(self.parts.home.keep_incoming, data, name)
        if is_voice:
            return Attachment("voice", copy.name, name, len(data))
        is_sound = (upload.content_type or "").startswith("audio/")
        return Attachment("audio" if is_sound else "document", copy.name, name, len(data))


def _uploads(form: FormData, name: str) -> list[UploadFile]:
    return [one for one in form.getlist(name) if isinstance(one, UploadFile) and one.filename]


def _number(form: FormData, name: str) -> int:
    text = str(form.get(name, ""))
    return int(text) if text.isdecimal() and len(text) < 15 else 0


def _day(day: date, today: date) -> str:
    near = _NEAR_DAYS.get((today - day).days)
    return near() if near else full_date(day, today)


def _likest(messages: Sequence[Shown], words: str) -> Shown | None:
    wanted = comparable(words).split()
    if not wanted:
        return None

    def likeness(one: Shown) -> int:
        text = comparable(one.message.text)
        return sum(word in text for word in wanted)

    return max(messages, key=likeness, default=None)


def _words(text: str, is_persons: bool) -> str:
    """What the person types is no Markdown."""
    return text if is_persons else bare_text(text)


def _excerpt(text: str, word: str) -> str:
    start = max(text.casefold().find(word) - 60, 0)
    return ("…" if start else "") + text[start : start + 220] + ("…" if text[start + 220 :] else "")
