"""The mail, the calendar and the web of a played life, all on loopback."""

import mimetypes
import re
from contextlib import ExitStack
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import make_msgid
from pathlib import Path
from uuid import uuid4

import icalendar
import yaml
from aiohttp import web

from tests import mail_servers
from tests.fakes.web import FakeSite


class Surroundings:
    def __init__(self, rada, site: FakeSite, stack: ExitStack) -> None:
        self.rada, self.site = rada, site
        self.mail = stack.enter_context(mail_servers.running())
        self.calendar = rada.user / "calendar.ics"
        self.calendar.write_bytes(icalendar.Calendar.new().to_ical())
        self.texts = {}
        site.pages["/search"] = self.search

    def connect(self) -> None:
        """Does what the person would do once, at set-up."""
        rada = self.rada
        settings = yaml.safe_load(rada.read("rada.yaml")) | {
            "mail": {"home": self.mail.account},
            "calendars": {"mine": {"path": str(self.calendar)}},
            "search": {"api": "searxng", "url": self.site.url},
        }
        rada.write("rada.yaml", yaml.safe_dump(settings))
        rada.write(".env", f"{rada.read('.env')}\nMAIL_PASSWORD={mail_servers.PASSWORD}\n")
        # The site stands for the open web, which Rada would not look for on this machine.
        for file in rada.home.glob("workspaces/*/BOUNDARIES.md"):
            listed = f"network: [search, '127.0.0.1:{self.site.port}'"
            file.write_text(file.read_text().replace("network: [search", listed))

    def deliver(self, at: datetime, sender: str, subject: str, text: str, file: str | None) -> str:
        message = EmailMessage()
        message["From"], message["To"] = sender, self.mail.account["address"]
        message["Subject"], message["Date"] = subject, at
        message["Message-ID"] = make_msgid(domain="example.org")
        message.set_content(text)
        if file:
            kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
            path = Path(file)
            message.add_attachment(path.read_bytes(), *kind.split("/"), filename=path.name)
        self.mail.deliver(message, at=at)
        return "The mail is in the inbox."

    def add_event(self, start: datetime, title: str) -> str:
        calendar = icalendar.Calendar.from_ical(self.calendar.read_bytes())
        end = start + timedelta(hours=1)
        event = icalendar.Event.new(uid=str(uuid4()), summary=title, start=start, end=end)
        calendar.add_component(event)
        self.calendar.write_bytes(calendar.to_ical())
        return "The event is in the calendar."

    def just_before_events(self, after: datetime) -> list[datetime]:
        """Rada looks at a calendar every few minutes, and so names no time for a warning."""
        paths = [self.calendar, *self.rada.home.glob("household/calendar.ics")]
        calendars = (icalendar.Calendar.from_ical(path.read_bytes()) for path in paths)
        events = [event for calendar in calendars for event in calendar.events]
        starts = [event.start for event in events if isinstance(event.start, datetime)]
        warnings = [start - timedelta(minutes=25) for start in starts]
        # One that the quiet hours would hold back comes on the evening before.
        local = [one.astimezone(after.tzinfo) for one in warnings]
        evenings = [one.replace(hour=21, minute=5) - timedelta(1) for one in local if one.hour < 8]
        return [at for at in (*warnings, *evenings) if at > after]

    def publish(self, title: str, text: str) -> str:
        path = f"/page-{len(self.texts) + 1}"
        self.texts[path] = title, text
        self.site.pages[path] = f"<!doctype html><title>{title}</title><p>{text}</p>"
        return f"The page is at {self.site.url}{path}"

    def search(self, request: web.Request) -> web.Response:
        wanted = set(re.findall(r"\w{4,}", request.query["q"].lower()))
        results = [
            {"title": title, "url": self.site.url + path, "content": text[:160]}
            for path, (title, text) in self.texts.items()
            if wanted & set(re.findall(r"\w+", f"{title} {text}".lower()))
        ]
        return web.json_response({"results": results})

    def outcome(self) -> str:
        """Shows what a mail program and a calendar would."""
        sent = [envelope.content.decode(errors="replace") for envelope in self.mail.sent]
        events = icalendar.Calendar.from_ical(self.calendar.read_bytes()).events
        return "\n".join([*sent, *(f"{event.start} {event.summary}" for event in events)])
