"""Weeks with the real `rada serve`, in which a capable model plays the model, and one the person.

    python benchmarks/week.py DIR serve        a new home with the starters, on a clock that moves

The person:

    DIR say TEXT [--reply N] [--file PATH]     writes, or replies to message N
    DIR say TEXT --photo PATH                  sends a picture
    DIR say TEXT --forward NAME                forwards what somebody has written
    DIR contact NAME NUMBER                    sends a contact
    DIR edit TEXT                              changes the last message
    DIR tap N LABEL                            taps a button of message N
    DIR clock 2027-03-09T08:05                 lets time pass until then
    DIR page PATH                              reads a page of the web page, as text
    DIR look                                   waits for what is still coming

With `serve --world`, the person also has mail, a calendar and a web to search:

    DIR mail FROM SUBJECT TEXT [--file PATH]   a mail arrives
    DIR event 2027-03-09T14:00 TITLE           is put into the calendar by hand
    DIR publish TITLE TEXT                     a page appears on the web
    DIR outcome                                shows the mail that was sent, and the calendar

With --guest NAME, a command is for another phone, which joins by saying `/start CODE` from the
host's /invite. Give --language with its first message.

The model, which sees only the requests:

    DIR next                                   waits for a request
    DIR answer N [TEXT] [--call NAME JSON]...  answers request N, and waits for the next

With --both, a command also shows what the other side would see, for one player in both parts.
DIR/phone.md keeps all that was sent and shown, DIR/model.md how each request ended and what the
model replied, and `DIR count` adds them up.
"""

import argparse
import asyncio
import json
import re
import signal
import socket
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

ROOT = Path(__file__).parents[1]
ZONE, START = ZoneInfo("Europe/Prague"), "2027-03-08T09:00"
PATIENCE = 100
WAIT = "(No request yet.)"


def parser() -> argparse.ArgumentParser:
    own = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    own.add_argument("folder", type=Path)
    own.add_argument("verb")
    own.add_argument("words", nargs="*")
    own.add_argument("--reply", type=int)
    own.add_argument("--file")
    own.add_argument("--photo")
    own.add_argument("--forward")
    own.add_argument("--world", action="store_true")
    own.add_argument("--call", nargs=2, action="append", default=[])
    own.add_argument("--both", action="store_true")
    own.add_argument("--language", default="en", help="of the phone")
    own.add_argument("--name", default="Tester", help="of the first phone's account")
    own.add_argument("--guest", default="")
    return own


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=ZONE)


class Week:
    def __init__(self, folder: Path, rada, phone) -> None:
        self.folder, self.rada, self.phone = folder, rada, phone
        self.requests, self.shown, self.known, self.counts = {}, {}, set(), Counter()
        self.offset, self.browsers = 0.0, {}
        self.when_idle = WAIT
        self.guests = {}
        self.world = None
        self.hopped_to = 0.0

    def now(self) -> datetime:
        return datetime.fromtimestamp(time.time() + self.offset, ZONE)

    def set_clock(self, moment: float) -> None:
        self.offset = moment - time.time()
        self.hopped_to = moment
        (draft := self.folder / "clock.new").write_text(str(self.offset))
        draft.replace(self.folder / "clock")

    def keep(self, text: str) -> None:
        with (self.folder / "phone.md").open("a") as file:
            file.write(f"{text}\n\n")

    async def reply_to(self, asked):
        self.counts[f"model calls: {asked.cause}"] += 1
        number, answer = len(self.requests) + 1, asyncio.Future()
        self.requests[number] = [asked, answer, False]
        reply = await answer
        with (self.folder / "model.md").open("a") as file:
            file.write(f"=== {number} {asked.cause}\n{asked.last}\n--> {reply}\n\n")
        return reply

    def waiting(self) -> list[int]:
        return [number for number, (_, answer, _) in self.requests.items() if not answer.done()]

    def for_model(self) -> str:
        """What it has been shown before is only named, as a cache would have it."""
        parts = []
        for number in self.waiting():
            asked, _, was_shown = self.requests[number]
            self.requests[number][2] = True
            parts.append(f"=== REQUEST {number}" + " (still open)" * was_shown)
            pieces = [
                json.dumps(tool["function"], ensure_ascii=False)
                for tool in asked.body.get("tools", ())
            ]
            pieces += [f"[system] {one}" for one in re.split(r"\n(?=# )", asked.system)]
            for message in asked.messages[1:]:
                content = message.get("content") or ""
                text = (
                    content
                    if isinstance(content, str)
                    else " ".join(p.get("text", "(a picture)") for p in content)
                )
                calls = [
                    f"{c['function']['name']} {c['function']['arguments']}"
                    for c in message.get("tool_calls", ())
                ]
                pieces.append(f"[{message['role']}] {text} {' '.join(calls)}")
            parts += [] if was_shown else [f"tools: {', '.join(asked.tools) or 'none'}"]
            for piece in [] if was_shown else pieces:
                if piece not in self.known and piece.startswith("[system]"):
                    parts.append(self.with_known_lines_cut(piece))
                elif piece not in self.known or piece is pieces[-1]:
                    parts.append(piece)
                elif piece[0] == "[":
                    parts.append(f"{' '.join(piece.split())[:70]}… (as before)")
                self.known.add(piece)
        return "\n".join(parts)

    def with_known_lines_cut(self, piece: str) -> str:
        """A page of memory changes by a line at a time."""
        head, *lines = piece.split("\n")
        shown = [head]
        for is_known, run in groupby(filter(None, lines), lambda line: (head, line) in self.known):
            run = list(run)
            is_cut = is_known and len(run) > 3
            shown += [f"… ({len(run)} lines as before)"] if is_cut else run
        self.known.update((head, line) for line in lines)
        return "\n".join(shown)

    def phone_of(self, guest: str, language: str = "en"):
        if guest and guest not in self.guests:
            self.guests[guest] = self.rada.telegram.phone(2001 + len(self.guests))
            self.guests[guest]._from |= {"first_name": guest, "language_code": language}
        return self.guests[guest] if guest else self.phone

    def for_person(self, guest: str = "") -> str:
        parts = []
        to = f" to {guest}" if guest else ""
        for message in self.phone_of(guest).messages:
            file = f"\n(file: {message.document[0]})" if message.document else ""
            if file and message.document[0].endswith((".txt", ".md")):
                file += f"\n{message.document[1].decode(errors='replace')[:1200]}"
            text = message.text + file + "".join(f"\n[{label}]" for label in message.buttons)
            if self.shown.get(message.id) != text:
                how = (
                    "edited"
                    if message.id in self.shown
                    else "silent"
                    if message.is_quiet
                    else "rings"
                )
                self.counts[f"messages: {how}"] += 1
                parts.append(f"--- #{message.id} {self.now():%a %F %H:%M}{to} ({how}) {text}")
                self.keep(parts[-1])
                self.shown[message.id] = text
        return "\n".join(parts)

    def is_busy(self) -> bool:
        tables = (
            "inbox WHERE status = 'waiting'",
            "outbox WHERE status = 'waiting'",
            # One whose card waits is closed only after the tap.
            "conversations WHERE status = 'closing' AND id NOT IN (SELECT conversation"
            " FROM turns JOIN approvals ON turn = turns.id WHERE approvals.status = 'pending')",
        )
        homes = ["", *(path.parents[1] for path in self.rada.home.glob("people/*/run/rada.db"))]
        return any(
            self.rada.query(f"SELECT 1 FROM {one}", home) for one in tables for home in homes
        )

    async def settle(self, for_both: bool, at_least: float = 0.8) -> None:
        end = time.monotonic() + PATIENCE
        await asyncio.sleep(at_least)
        while (
            time.monotonic() < end
            and (self.is_busy() or self.waiting())
            and not (for_both and self.waiting())
        ):
            await asyncio.sleep(0.2)
        await asyncio.sleep(0.4)

    async def do(self, order: argparse.Namespace) -> str:
        from tests.fakes.model import Say

        verb, words, text = order.verb, order.words, " ".join(order.words)
        phone = self.phone_of(order.guest, order.language)
        if verb not in ("next", "answer", "look", "count"):
            self.counts[verb] += 1
            more = order.file or order.photo or (order.forward and f"(from {order.forward})")
            deed = f"{order.guest} {verb} {text} {more or ''}".strip()
            self.keep(f">>> {self.now():%a %F %H:%M} {deed}")
        if verb == "count":
            return "\n".join(f"{name}: {count}" for name, count in sorted(self.counts.items()))
        if verb == "page":
            return await self.page(text, order.guest)
        if verb in ("mail", "event", "publish", "outcome"):
            return self.in_the_world(order)
        if verb == "clock":
            return await self.pass_time(moment(text), order)
        if verb == "say":
            self.say(text, order)
        elif verb == "contact":
            card = {"first_name": " ".join(words[:-1]), "phone_number": words[-1]}
            phone.send(contact=card)
        elif verb == "edit":
            phone.edit(text)
        elif verb == "tap":
            phone.press(self.message(int(words[0])), " ".join(words[1:]))
        elif verb == "answer":
            reply = Say((" ".join(words[1:]),) if words[1:] else (), tuple(map(tuple, order.call)))
            self.requests[int(words[0])][1].set_result(reply)
        if verb in ("next", "answer") and not order.both:
            end = time.monotonic() + PATIENCE
            while time.monotonic() < end and not self.waiting() and self.when_idle == WAIT:
                await asyncio.sleep(0.3)
            return self.for_model() or self.when_idle
        await self.settle(order.both)
        more = (
            self.for_model()
            if order.both
            else "(Still working: look again.)" * bool(self.waiting())
        )
        phones = map(self.for_person, ("", *self.guests))
        return "\n".join(filter(None, (*phones, more))) or "(Nothing new.)"

    def in_the_world(self, order: argparse.Namespace) -> str:
        first, *rest = order.words or [""]
        match order.verb:
            case "mail":
                return self.world.deliver(self.now(), *order.words, order.file)
            case "event":
                return self.world.add_event(moment(first), " ".join(rest))
            case "publish":
                return self.world.publish(first, " ".join(rest))
        return self.world.outcome()

    async def pass_time(self, end: datetime, order: argparse.Namespace) -> str:
        """Hops to each time at which something is due, and to each morning for the heartbeats."""
        patience = time.monotonic() + PATIENCE
        seen = []
        while self.now() < end and time.monotonic() < patience:
            now = self.now()
            mornings = [now.replace(hour=hour, minute=0, second=0) for hour in (8, 9)]
            mornings = [one + timedelta(days=one <= now) for one in mornings]
            ran, due = map(float, (self.folder / "due").read_text().split())
            stops = [*mornings, end, *(self.world.just_before_events(now) if self.world else ())]
            if not self.waiting() and ran >= self.hopped_to:
                # Rada would not notice a smaller hop.
                self.set_clock(max(min(due, min(stops).timestamp()), now.timestamp() + 2))
            await self.until_caught_up()
            await self.settle(order.both, 0)
            seen += [self.for_person(guest) for guest in ("", *self.guests)]
            if order.both and self.waiting():
                seen.append(self.for_model())
                break
        if self.now() < end:
            seen.append(f"(It is only {self.now():%F %H:%M}. Give the same command again.)")
        return "\n".join(filter(None, seen)) or "(Nothing new.)"

    async def until_caught_up(self) -> None:
        """Waits until each timer has run since the last hop, or one of them asks the model."""
        for _ in range(100):
            await asyncio.sleep(0.1)
            ran = float((self.folder / "due").read_text().split()[0])
            if ran >= self.hopped_to or self.waiting():
                return

    def say(self, text: str, order: argparse.Namespace) -> None:
        more = {"reply_to": order.reply and self.message(order.reply)}
        if order.forward:
            origin = {"type": "hidden_user", "sender_user_name": order.forward}
            more["forward_origin"] = origin | {"date": int(self.now().timestamp())}
        if order.photo:
            size = self.rada.telegram.upload(Path(order.photo).read_bytes(), width=1280, height=960)
            more |= {"caption": text, "photo": [size]}
        if order.file:
            path = Path(order.file)
            more |= {
                "caption": text,
                "document": self.rada.telegram.upload(path.read_bytes(), file_name=path.name),
            }
        self.phone_of(order.guest).send(None if "caption" in more else text, **more)

    def message(self, number: int):
        return next(message for message in self.rada.telegram.messages if message.id == number)

    async def page(self, path: str, guest: str) -> str:
        import html

        import httpx

        if guest not in self.browsers:
            home = self.rada.home / (f"people/{guest.lower()}" if guest else "")
            link = re.search(r"(http://[^/]+)\S+", (await self.rada.run("--home", home, "web")).out)
            self.browsers[guest] = httpx.AsyncClient(base_url=link[1], trust_env=False)
            await self.browsers[guest].get(link[0])
        page = (await self.browsers[guest].get(path)).text.partition("<main")[2].partition(">")[2]
        page = re.sub(r'<a [^>]*href="([^"]*)"[^>]*>', r"(\1) ", page)
        return re.sub(r"\s*\n\s*", "\n", html.unescape(re.sub(r"<[^>]*>", " ", page)))[:6000]


async def started(
    folder: Path, language: str = "en", start: str = START, name: str = "Tester"
) -> Week:
    """A new, paired home with the starters."""
    sys.path.insert(0, str(ROOT))
    from tests.fakes.model import FakeModel
    from tests.fakes.server import until
    from tests.fakes.telegram import TOKEN, FakeTelegram
    from tests.harness import Rada

    folder.mkdir(parents=True)
    telegram, model = await FakeTelegram().start(), await FakeModel().start()
    rada, model.checks_types = Rada(folder, telegram, model), False
    week = Week(folder, rada, telegram.phone())
    week.set_clock(moment(start).timestamp())
    telegram.now = lambda: week.now().timestamp()
    rada.command = [sys.executable, str(ROOT / "benchmarks/played_clock.py")]
    rada.env |= {
        "CLOCK_FILE": str(folder / "clock"),
        "TZ": str(ZONE),
        "RADA_MODEL_SERVERS": model.url,
    }
    rada.env |= {"TELEGRAM_API_URL": telegram.url, "TELEGRAM_BOT_TOKEN": TOKEN}
    await rada.run("init", "--yes")
    settings = rada.read("rada.yaml").replace(
        "model:\n", "model:\n  timeout: 30m\n  context: 128000\n", 1
    )
    rada.write("rada.yaml", f"{settings}web: {{listen: '127.0.0.1:0'}}\n")
    model.otherwise = dict.fromkeys(model.otherwise, week.reply_to)
    await rada.start()
    code = await until(lambda: re.search(r"start=(\S+)", rada.output), 60)
    week.phone._from |= {"first_name": name, "language_code": language}
    week.phone.send(f"/start {code[1]}")
    return week


async def bridge(week: Week) -> asyncio.Server:
    """Takes the players' commands."""

    async def take(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        order = parser().parse_intermixed_args(json.loads(await reader.readline()))
        try:
            writer.write((await week.do(order)).encode())
        except Exception as error:  # noqa: BLE001 (a slip of the player's must not end the week)
            writer.write(f"That did not work: {error!r}".encode())
        writer.close()

    return await asyncio.start_unix_server(take, week.folder / "socket", limit=2**22)


async def surround(week: Week, stack: ExitStack) -> None:
    from benchmarks.surroundings import Surroundings
    from tests.fakes.web import FakeSite

    week.world = Surroundings(week.rada, await FakeSite().start(), stack)
    await week.settle(for_both=False, at_least=3)
    await week.rada.kill()
    week.world.connect()
    # Mail that lies there at Rada's first look is no news, so that look comes before any.
    week.set_clock(week.now().timestamp() + 3600)
    await week.rada.start()


async def serve(order: argparse.Namespace, stack: ExitStack) -> None:
    week = await started(order.folder.resolve(), order.language, name=order.name)
    if order.world:
        await surround(week, stack)
    server = await bridge(week)
    print("Paired. The person's own folders go under", week.rada.user, flush=True)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, server.close)
    try:
        with suppress(asyncio.CancelledError):
            await server.serve_forever()
    finally:
        await week.rada.kill()


if __name__ == "__main__":
    given = parser().parse_intermixed_args()
    if given.verb == "serve":
        with ExitStack() as servers:
            asyncio.run(serve(given, servers))
    else:
        with socket.socket(socket.AF_UNIX) as line:
            line.connect(str(given.folder / "socket"))
            line.sendall(json.dumps(sys.argv[1:]).encode() + b"\n")
            print(line.makefile(encoding="utf-8").read())
