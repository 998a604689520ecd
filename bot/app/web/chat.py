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
from bot.runtime.attachments import safe_name
from bot.runtime.commands import COMMAND
from bot.support.languages import tr
from channels.base import Attachment
from channels.web.channel import CHAT, Shown, Web
from workspaces.persona import command_for

_SHOWN, _LONGEST = 60, 100_000
# Only what cannot hold a script is shown in place.
_IN_PLACE = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".ogg": "audio/ogg"}


@dataclass(frozen=True)
class Chat:
    parts: Parts
    channel: Web
    site: Site
    sessions: Sessions

    async def show(self, request: Request) -> Response:
        home, shown = self.parts.home, self.channel.transcript.all()
        titles = home.titles()
        people = {command_for(name): title for name, title in titles.items()}
        people |= {COUNCIL: tr("🏛 Council")} if COUNCIL in self.parts.registry.commands else {}
        return respond(
            "chat.html",
            200,
            **self.site.frame("chat"),
            messages=[self._html(one, titles) for one in shown[-_SHOWN:]],
            version=max((one.version for one in shown), default=0),
            people=people,
            chosen=self._chosen() or command_for(self.parts.personas.chosen(CHAT)),
            key=secrets.token_hex(8),
        )

    async def write(self, request: Request) -> Response:
        async with request.form(max_files=10) as form:
            key, text = str(form.get("key") or secrets.token_hex(8))[:64], str(form.get("text", ""))
            to, reply_to, data = (str(form.get(name, "")) for name in ("to", "reply_to", "data"))
            uploads = [
                one for one in form.getlist("files") if isinstance(one, UploadFile) and one.filename
            ]
            files = [await self._keep(one) for one in uploads]
        text = text.replace("\r\n", "\n").strip()
        if len(text) > _LONGEST:
            return PlainTextResponse(tr("That is too long."), 413)
        if data:
            await self.channel.tap(key, data[:64])
        elif text or files:
            number = int(reply_to) if reply_to.isdecimal() and len(reply_to) < 15 else 0
            if to == COUNCIL and not COMMAND.fullmatch(text):
                text = f"/{COUNCIL} {text}"
            await self.channel.write(key, text, files, number, to[:64])
        is_scripted = request.headers.get("accept") == "application/json"
        return Response(status_code=204) if is_scripted else RedirectResponse("/chat#write", 303)

    async def events(self, request: Request) -> Response:
        since = request.query_params.get("since", "")
        cookie = request.cookies[cookie_name(self.parts.home)]
        stream = self._changes(int(since[:15]) if since.isdecimal() else 0, cookie)
        return StreamingResponse(
            stream, media_type="text/event-stream", headers={"x-accel-buffering": "no"}
        )

    async def file(self, request: Request) -> Response:
        found = (
            one.message
            for one in self.channel.transcript.all()
            if one.number == request.path_params["number"]
        )
        path = Path(message.file) if (message := next(found, None)) and message.file else None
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

    async def _changes(self, since: int, cookie: str) -> AsyncIterator[str]:
        sent, seen = dict[str, object](), None
        while self.sessions.is_open(cookie):
            changed, coming, new = self.channel.changed, self.channel.coming, []
            if changed is not seen:
                new = [one for one in self.channel.transcript.all() if one.version > since]
                since, seen = max([since, *(one.version for one in new)]), changed
            state: dict[str, object] = {"version": since, "chosen": self._chosen()}
            state |= (
                {"speaker": coming[0], "draft": markdown.__wrapped__(coming[1]() or "…")}
                if coming
                else {}
            )
            if new or state != sent:
                titles = self.parts.home.titles() if new else {}
                messages = [self._html(one, titles) for one in new]
                yield f"data: {json.dumps({**state, 'messages': messages})}\n\n"
            elif state["chosen"] and not coming:
                yield ": still here\n\n"
            sent = state
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), 0.1 if coming or not state["chosen"] else 10)

    async def _keep(self, upload: UploadFile) -> Attachment:
        name, data = safe_name(upload.filename or ""), await upload.read()
        copy = await asyncio.to_thread(self.parts.home.keep_incoming, data, name)
        is_sound = (upload.content_type or "").startswith("audio/")
        return Attachment("audio" if is_sound else "document", copy.name, name, len(data))

    def _chosen(self) -> str:
        """Whom a message would go to now. Empty while some wait, which may yet change that."""
        p = self.parts
        if p.store.inbox.oldest(CHAT):
            return ""
        awaited = p.announcer.answered_persona(CHAT, p.clock.time())
        is_known = awaited and p.home.has_persona(awaited)
        return command_for(awaited if awaited and is_known else p.personas.chosen(CHAT))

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
