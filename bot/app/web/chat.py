"""The chat's routes. It works as a plain form, and a script adds streaming and sending again."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)

from bot.app.parts import Parts
from bot.app.web.guard import cookie_name
from bot.app.web.html_pages import markdown, render, respond
from bot.app.web.sessions import Sessions
from bot.app.web.site import Site
from bot.home.home import COUNCIL
from bot.runtime.addressee import Addressees
from bot.runtime.attachments import safe_name
from bot.runtime.commands import COMMAND
from bot.support.languages import phrase, tr
from channels.base import Attachment, Incoming
from channels.web.channel import CHAT, OWNER, Shown, Web
from workspaces.persona import command_for

_SHOWN = 60
_LONGEST = 100_000
_ADVISOR_GONE = phrase("That was not sent: its advisor has been renamed or removed. Pick another.")
# Only what cannot hold a script is shown in place.
_IN_PLACE = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".ogg": "audio/ogg"}


@dataclass(eq=False, repr=False)
class Chat:
    parts: Parts
    channel: Web
    site: Site
    sessions: Sessions

    async def show(self, request: Request) -> Response:
        return self._page(self._chosen() or command_for(self.parts.personas.chosen(CHAT)))

    async def write(self, request: Request) -> Response:
        async with request.form(max_files=10) as form:
            key = str(form.get("key") or secrets.token_hex(8))[:64]
            text = str(form.get("text", "")).replace("\r\n", "\n").strip()
            to = str(form.get("to", ""))
            reply_to = str(form.get("reply_to", ""))
            data = str(form.get("data", ""))
            uploads = [
                one for one in form.getlist("files") if isinstance(one, UploadFile) and one.filename
            ]
            files = [await self._keep(one) for one in uploads]
        is_scripted = request.headers.get("accept") == "application/json"
        if len(text) > _LONGEST:
            return PlainTextResponse(tr("That is too long."), 413)
        if data:
            await self.channel.tap(key, data[:64])
        elif text or files:
            # One that is only sent again was taken before its advisor went.
            if to and not self._can_read(to) and not self.channel.has_taken(key):
                if is_scripted:
                    return JSONResponse({"problem": _ADVISOR_GONE(), "people": self._people()}, 409)
                return self._page("", 409, text, _ADVISOR_GONE())
            number = int(reply_to) if reply_to.isdecimal() and len(reply_to) < 15 else 0
            if to == COUNCIL and not COMMAND.fullmatch(text):
                text = f"/{COUNCIL} {text}"
            await self.channel.write(key, text, files, number, to[:64])
        return Response(status_code=204) if is_scripted else RedirectResponse("/chat#write", 303)

    async def events(self, request: Request) -> Response:
        since = request.query_params.get("since", "")
        cookie = request.cookies[cookie_name(self.parts.home)]
        stream = self._changes(int(since[:15]) if since.isdecimal() else 0, cookie)
        return StreamingResponse(
            stream, media_type="text/event-stream", headers={"x-accel-buffering": "no"}
        )

    async def file(self, request: Request) -> Response:
        sent = {one.number: one.message.file for one in self.channel.transcript.all()}
        name = sent.get(request.path_params["number"])
        path = Path(name) if name else None
        if path is None or not path.is_file():
            return PlainTextResponse(tr("That file is no longer kept here."), 404)
        kind = _IN_PLACE.get(path.suffix.lower())
        how = "inline" if kind else "attachment"
        return FileResponse(
            path,
            media_type=kind or "application/octet-stream",
            filename=path.name,
            content_disposition_type=how,
        )

    def _page(self, chosen: str, status: int = 200, typed: str = "", problem: str = "") -> Response:
        shown = self.channel.transcript.all()
        titles = self.parts.home.titles()
        return respond(
            "chat.html",
            status,
            **self.site.frame("chat"),
            messages=[self._html(one, titles) for one in shown[-_SHOWN:]],
            version=max((one.version for one in shown), default=0),
            people=self._people(),
            chosen=chosen,
            typed=typed,
            problem=problem,
            key=secrets.token_hex(8),
        )

    def _people(self) -> list[tuple[str, str]]:
        """Gives the picker's options, each as its command and its label."""
        people = [(command_for(name), title) for name, title in self.parts.home.titles().items()]
        if self.parts.registry.command(COUNCIL):
            people.append((COUNCIL, tr("🏛 Council")))
        return people

    def _can_read(self, to: str) -> bool:
        if to == COUNCIL:
            return self.parts.registry.command(COUNCIL) is not None
        return self.parts.home.find_persona(to) is not None

    async def _changes(self, since: int, cookie: str) -> AsyncIterator[str]:
        sent: dict[str, object] = {}
        seen = None
        while self.sessions.is_open(cookie):
            changed = self.channel.changed
            coming = self.channel.coming
            new = []
            if changed is not seen:
                new = [one for one in self.channel.transcript.all() if one.version > since]
                since = max([since, *(one.version for one in new)])
                seen = changed
            chosen = self._chosen()
            state: dict[str, object] = {"version": since, "chosen": chosen}
            if coming:
                speaker, text = coming
                state |= {"speaker": speaker, "draft": markdown.__wrapped__(text() or "…")}
            is_settled = bool(chosen) and not coming
            if new or state != sent:
                titles = self.parts.home.titles() if new else {}
                change = {**state, "messages": [self._html(one, titles) for one in new]}
                if is_settled:
                    change["people"] = self._people()
                yield f"data: {json.dumps(change)}\n\n"
            elif is_settled:
                yield ": still here\n\n"
            sent = state
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), 10 if is_settled else 0.1)

    async def _keep(self, upload: UploadFile) -> Attachment:
        name = safe_name(upload.filename or "")
        data = await upload.read()
        copy = await asyncio.to_thread(self.parts.home.keep_incoming, data, name)
        is_sound = (upload.content_type or "").startswith("audio/")
        return Attachment("audio" if is_sound else "document", copy.name, name, len(data))

    def _chosen(self) -> str:
        """Says whom a message would go to. It is empty while some wait, which may change that."""
        p = self.parts
        if p.store.inbox.oldest(CHAT):
            return ""
        addressees = Addressees(p.store, p.personas, p.questions, p.announcer, p.registry)
        return command_for(addressees.unpicked(Incoming("", CHAT, OWNER, p.clock.time(), "")))

    def _html(self, shown: Shown, titles: dict[str, str]) -> str:
        file = Path(shown.message.file)
        at = datetime.fromtimestamp(shown.at, self.parts.home.settings.timezone)
        kind = _IN_PLACE.get(file.suffix.lower(), "").partition("/")[0]
        author = next((n for n, title in titles.items() if title == shown.message.speaker), "")
        return render(
            "message.html",
            author=command_for(author) if author else "",
            shown=shown,
            message=shown.message,
            file=file.name,
            kind=kind,
            at=at,
        )
