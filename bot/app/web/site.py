"""The features' pages, and the steps that their buttons and forms take."""

import asyncio
import hashlib
import hmac
import inspect
import json
import re
import secrets
from collections import Counter
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, takewhile
from operator import itemgetter
from typing import TypeVar

from jinja2.utils import Namespace
from msgspec import Struct
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from bot.app.parts import Parts
from bot.app.web.devices import THIS_DEVICE
from bot.app.web.frame import TABS, Frame
from bot.app.web.guard import cookie_name
from bot.app.web.html_pages import respond
from bot.app.web.sessions import Sessions
from bot.app.web.shelf import Shelf
from bot.core import phrases
from bot.core.pages import Item, Panel, Query, link
from bot.core.screens import Screen, Step, back
from bot.core.time_words import full_date
from bot.support.languages import tr
from bot.support.waits import until_stored
from channels.web.channel import CHAT
from state.notes import Note
from workspaces.text import FileError

T = TypeVar("T")
_LONGEST = 400_000
_RESULTS_KEPT = 10
_TAKEN = Note("web-steps", list[str])
"""A device sends a step again until it hears of it, so the keys of the last ones are kept."""
_KEYS_KEPT = 100
_WAYS_PLACE = 60
"""The ways from Settings to its own pages stand here among its panels."""


class Result(Struct, frozen=True):
    screen: Screen
    step: Step
    typed: list[str]
    """These were added to the step."""
    form: str
    """This names the form that they were typed into."""
    erasures: int
    """So many came before it. After one more, it may hold erased words."""

    @property
    def is_brief(self) -> bool:
        """It asks nothing, so a line at the screen's edge is enough."""
        screen = self.screen
        has_choices = any(label != phrases.UNDO() for label, _ in screen.choices)
        return not (has_choices or screen.asks or screen.has_failed or len(screen.text) > 200)


@dataclass(eq=False, repr=False)
class Site:
    parts: Parts
    frame: Frame
    sessions: Sessions
    push_key: str
    _results: dict[str, Result] = field(default_factory=dict)
    """It keeps the results of the last steps, for the page that follows."""
    _under_way: set[str] = field(default_factory=set)

    async def show(self, request: Request) -> Response:
        name = request.path_params.get("name", "today")
        if name not in self.frame.places():
            return self.problem(404, tr("There is no such page."))
        secret = self._secret(request)
        session = self.sessions.of(secret)
        query = {**request.query_params, THIS_DEVICE: session.digest if session else ""}
        self._drop_old_results()
        result = self._results.get(query.pop("result", ""))
        today = self.parts.clock.now().date()
        return respond(
            "life.html" if name == "life" else "page.html",
            **self.frame.around(name),
            panels=await self._panels(name, query),
            subtitle=full_date(today, today) if name == "today" else "",
            result=result,
            failure=Namespace(is_shown=False),
            here=str(request.url.remove_query_params("result").replace(scheme="", netloc="")),
            signed=partial(_signed, secret),
            id_for=partial(_id_for, Counter()),
            push_key=self.push_key,
            is_subscribed=bool(session and session.subscription),
        )

    async def do(self, request: Request) -> Response:
        async with request.form(max_part_size=10 * _LONGEST) as form:
            given = str(form.get("overwrite") or form.get("step", ""))
            here = str(form.get("here", ""))
            name = str(form.get("form", ""))
            key = re.sub(r"[^0-9a-z-]", "", str(form.get("key", "")))[:64] or secrets.token_hex(8)
            fields = (f"typed{number or ''}" for number in count())
            typed = [
                str(form[one]).replace("\r\n", "\n") for one in takewhile(form.__contains__, fields)
            ]
        mark, _, payload = given.partition(":")
        wanted = _mark(self._secret(request), payload, len(typed))
        if not hmac.compare_digest(mark.encode(), wanted.encode()):
            return self.problem(400, tr("That page is out of date. Go back, and load it again."))
        while key in self._under_way:
            await asyncio.sleep(0.1)
        self._under_way.add(key)
        try:
            await self._take_once(key, tuple(json.loads(payload)), typed, name)
        finally:
            self._under_way.remove(key)
        here = here if re.fullmatch(r"/(\w[\w-]*)?(\?[!-~]*)?", here) else "/"
        return RedirectResponse(f"{here}{'&' if '?' in here else '?'}result={key}", 303)

    def problem(self, status: int, text: str) -> Response:
        return respond("problem.html", status, **self.frame.around(""), problem=text)

    async def _take_once(self, key: str, step: Step, typed: list[str], form: str) -> None:
        store = self.parts.store
        if key in (store.notes.get(_TAKEN) or ()):
            return
        if sum(map(len, typed)) > _LONGEST:
            screen = Screen(tr("That is too long."), has_failed=True)
        else:
            await until_stored(store.db.require_writable)
            screen = await self.parts.menus.screen(CHAT, (*step, *typed))
        if not screen.has_failed:
            await until_stored(lambda: self._note_taken(key))
        erasures = Shelf(store.notes).erasures()
        self._results[key] = Result(_for_the_page(screen), step, typed, form, erasures)
        self._drop_old_results()

    def _note_taken(self, key: str) -> None:
        notes = self.parts.store.notes
        notes.set(_TAKEN, [*(notes.get(_TAKEN) or ()), key][-_KEYS_KEPT:])

    def _drop_old_results(self) -> None:
        erasures = Shelf(self.parts.store.notes).erasures()
        last = list(self._results.items())[-_RESULTS_KEPT:]
        self._results = {key: one for key, one in last if one.erasures == erasures}

    async def _panels(self, name: str, query: Query) -> list[Panel]:
        placed: list[tuple[int, Panel]] = []
        for page in self.frame.pages(name):
            try:
                own = await _awaited(page.show(query))
            except FileError as error:
                own = [Panel(items=[Item(phrases.file_broken(error))])]
            placed += [(page.place if one.place is None else one.place, one) for one in own]
        if name in TABS:
            placed.append((_WAYS_PLACE, Panel(items=await self._ways_from(name))))
        panels = [panel for _, panel in sorted(placed, key=itemgetter(0))]
        if name != "today":
            return panels
        shown = [one for one in panels if one.has_content]
        return shown or [
            Panel(empty=tr("Nothing is open. What you ask to be reminded of shows here."))
        ]

    async def _ways_from(self, tab: str) -> Sequence[Item]:
        places = (one for one in self.frame.places().values() if one.tab == tab != one.name)
        return [
            Item("", one.title, await self._glance(one.name), address=link(one.name), key=one.name)
            for one in places
        ]

    async def _glance(self, name: str) -> str:
        glance = next((page.glance for page in self.frame.pages(name) if page.glance), None)
        try:
            return await _awaited(glance()) if glance else ""
        except FileError:
            return ""  # Its own page names the file.

    def _secret(self, request: Request) -> str:
        return request.cookies[cookie_name(self.parts.home)]


async def _awaited(value: Awaitable[T] | T) -> T:
    return await value if inspect.isawaitable(value) else value


def _for_the_page(screen: Screen) -> Screen:
    """A menu in a chat has to lead back and show its new state. Here the page lies beneath."""
    choices = [one for one in screen.choices if one[0] != back()[0]]
    if screen.ticks:
        lines = (one for one in screen.text.split("\n") if not one.startswith(("☑", "☐")))
        return replace(screen, text="\n".join(lines), choices=choices)
    if screen.done is None:
        return Screen(screen.brief) if screen.brief else replace(screen, choices=choices)
    saved = tr("✅ Saved.")
    label, undo = choices[0]
    text = screen.text.partition("\n\n")[0] if screen.text.startswith(saved) else saved
    text = screen.brief or text
    return Screen(text, [(label, undo[: len(undo) - len(screen.after_undo)])])


def _id_for(seen: Counter[str], *parts: str) -> str:
    """Names an element, so that it keeps its state when the page is brought up to date."""
    name = hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]
    seen[name] += 1
    return f"e{name}-{seen[name]}"


def _signed(secret: str, step: Step, fields: int = 0) -> str:
    """Only a step that code has offered to this session can come back, with that many values.

    One more would stand where a menu expects a name that code has chosen.
    """
    payload = json.dumps(step)
    return f"{_mark(secret, payload, fields)}:{payload}"


def _mark(secret: str, payload: str, fields: int) -> str:
    signed = f"{fields} {payload}".encode(errors="replace")
    return hmac.digest(secret.encode(), signed, "sha256").hex()[:32]
