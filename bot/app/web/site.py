"""The features' pages, and the steps that their buttons take."""

import hmac
import inspect
import json
import re
import secrets
from dataclasses import dataclass, field
from functools import partial

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from bot.app.parts import Parts
from bot.app.web.guard import cookie_name
from bot.app.web.html_pages import respond
from bot.core import phrases
from bot.core.pages import TITLES, Item, Panel
from bot.core.screens import Screen, Step
from bot.support.languages import tr
from channels.web.channel import CHAT
from workspaces.text import FileError

_LONGEST = 400_000


class Result(Struct, frozen=True):
    screen: Screen
    step: Step
    typed: str | None
    """This was added to the step."""


@dataclass(eq=False, repr=False)
class Site:
    parts: Parts
    _results: dict[str, Result] = field(default_factory=dict)
    """It keeps the results of the last steps, for the page that follows."""

    def frame(self, name: str) -> dict[str, object]:
        pages = [page for feature in self.parts.registry.features for page in feature.pages]
        titles = {
            one: title()
            for one, title in TITLES.items()
            if one == "chat" or any(p.name == one for p in pages)
        }
        titles |= {page.name: page.title() for page in pages if page.title}
        return {"name": name, "titles": titles, "title": titles.get(name, "Rada")}

    async def show(self, request: Request) -> Response:
        name = request.path_params.get("name", "today")
        query = dict(request.query_params)
        own = [
            page
            for feature in self.parts.registry.features
            for page in feature.pages
            if page.name == name
        ]
        result = self._results.get(query.pop("result", ""))
        is_unsaved = result and result.screen.has_failed and result.typed is not None
        panels: list[Panel] = [] if own else [Panel(empty=tr("There is no such page."))]
        for page in sorted(own, key=lambda page: page.place):
            try:
                found = page.show(query)
                panels += await found if inspect.isawaitable(found) else found
            except FileError as error:
                panels.append(Panel(items=[Item(phrases.file_broken(error))]))
        return respond(
            "page.html",
            200 if own else 404,
            **self.frame(name),
            panels=panels,
            result=result.screen if result else None,
            # With its own step, which names the version that the edit began from.
            unsaved=result if is_unsaved else None,
            here=str(request.url.remove_query_params("result").replace(scheme="", netloc="")),
            signed=partial(_signed, self._secret(request)),
        )

    async def do(self, request: Request) -> Response:
        async with request.form(max_part_size=10 * _LONGEST) as form:
            given = str(form.get("overwrite") or form.get("step", ""))
            here = str(form.get("here", ""))
            typed = str(form["typed"]).replace("\r\n", "\n") if "typed" in form else None
        mark, _, payload = given.partition(":")
        if not hmac.compare_digest(mark.encode(), _mark(self._secret(request), payload).encode()):
            return PlainTextResponse(
                tr("That page is out of date. Go back, and load it again."), 400
            )
        if len(typed or "") > _LONGEST:
            return PlainTextResponse(tr("That is too long."), 413)
        step = tuple(json.loads(payload))
        key = secrets.token_hex(8)
        screen = await self.parts.menus.screen(CHAT, step if typed is None else (*step, typed))
        # Few are kept, and none after an erasure, since one may hold the erased words.
        for old in list(self._results)[: None if step[0] == "erase" else -10]:
            del self._results[old]
        self._results[key] = Result(screen, step, typed)
        here = here if re.fullmatch(r"/(\w[\w-]*)?(\?[!-~]*)?", here) else "/"
        return RedirectResponse(f"{here}{'&' if '?' in here else '?'}result={key}#result", 303)

    def _secret(self, request: Request) -> str:
        return request.cookies[cookie_name(self.parts.home)]


def _signed(secret: str, step: Step) -> str:
    """Only a step that code has offered to this session can come back."""
    payload = json.dumps(step)
    return f"{_mark(secret, payload)}:{payload}"


def _mark(secret: str, payload: str) -> str:
    return hmac.digest(secret.encode(), payload.encode(errors="replace"), "sha256").hex()[:32]
