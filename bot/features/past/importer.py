"""Writes what is imported as dated logs and entries. It calls no model, and is safe to repeat."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from bot.core.fact_review import Proposed
from bot.features.past import claude, documents, exports, strangers
from bot.features.past.exports import Chat, Message
from bot.features.past.outcome import Outcome
from bot.home.home import Home
from bot.memory import evidence
from common.text import Text
from state import files, logs, stream
from state.pages import Section, one_line
from state.stems import SENTENCE
from workspaces.text import FileError, read_text

LEDGER = "state/imported.txt"
"""It lists digests of what has come in, so that an export cannot bring back what was erased."""
_NEW_SITTING = 3 * 3600
_LOG_CHARACTERS = 900_000
_ENTRY_CHARACTERS = 1200
_FACT_CHARACTERS = 600


def import_upload(
    root: Path, persona: str, name: str, copy: Path, counter: Path, now: float
) -> Outcome:
    """Imports the `copy` of a file that was sent as `name`. It is meant for a child process."""
    home = Home(root)
    importer = Importer(home, persona, datetime.fromtimestamp(now, home.settings.timezone))
    if exports.is_export(copy) or name.lower().endswith((".zip", ".json")):
        importer.add_export(copy, lambda count: counter.write_text(str(count)))
    else:
        strangers.refuse(copy)
        text = read_text(copy)
        importer.add_document(Path(name), text, documents.kind_of(name, text) or "profile")
    return importer.outcome


class Importer:
    def __init__(self, home: Home, persona: str, now: datetime, is_dry: bool = False) -> None:
        """If a persona is given, only that one can recall what comes in."""
        self.outcome = Outcome()
        self._home = home
        self._store = home.open_store()
        self._now = now
        self._persona = persona
        self._is_dry = is_dry
        self._ledger = home.root / LEDGER
        listed = self._ledger.read_text("utf-8", "replace") if self._ledger.exists() else ""
        lines = re.findall(r"(?m)^(\w{16}) (\d+)", listed)
        self._proposed: list[str] = []
        self._seen = dict(sorted((key, int(mark)) for key, mark in lines))

    def add_export(self, path: Path, on_progress: Callable[[int], object]) -> None:
        """Raises FileError if nothing of it can be read. Later damage goes into the outcome."""
        unknown = 0
        number = 0
        try:
            for number, chat in enumerate(exports.chats_in(path), start=1):
                if chat:
                    self._add_chat(chat)
                else:
                    unknown += 1
                if number % 100 == 0:
                    on_progress(number)
        except FileError as error:
            if not number:
                raise
            self.outcome.problems.append(str(error))
            self.outcome.is_cut_short = True
        self._note_proposed()
        if unknown == number:
            problem = Text("is no export of ChatGPT or Claude. Give the ZIP that they send.")
            raise FileError(path, problem)
        missing = claude.missing_parts(path) if path.is_dir() else []
        if missing:
            self.outcome.problems.append(f"{path}: still to download: {', '.join(missing)}.")
        if unknown:
            self.outcome.problems.append(f"{path}: {unknown} are of an unknown form, and left out.")

    def add_document(self, path: Path, text: str, kind: documents.Kind) -> None:
        """Raises FileError."""
        if kind == "profile":
            self._add_profile_page(path, text)
        else:
            self._add_journal(path, text)

    def _add_profile_page(self, path: Path, text: str) -> None:
        """Given again, it proposes again what is not on the page, from the same log."""
        key = _key("profile", text)
        at = self._seen.get(key) or int(self._now.timestamp())
        self._note(key, at)
        pages = self._store.pages
        page = pages.read(pages.of(self._persona) if self._persona else pages.profile)
        kept = {row.claim for row in page.rows()}
        has_lines = self._add_profile(path.name, text, at)
        self._proposed.clear()
        facts = self.outcome.facts
        self.outcome.facts = [fact for fact in facts if fact.text.rstrip(".") not in kept]
        if not has_lines:
            raise FileError(
                path, Text("holds no facts. Write one a line, like `- **Town**: Brno`.")
            )

    def _add_journal(self, path: Path, text: str) -> None:
        entries, undated = documents.entries(path, text)
        if undated and entries:
            first = min(entry.at for entry in entries)
            entries.insert(0, documents.Entry(first, "", f"(With no date.) {undated}"))
            self.outcome.problems.append(
                f"{path}: the text above the first date is kept under {first:%F}."
            )
        new = [entry for entry in map(self._unseen, entries) if entry.text]
        self.outcome.known += len(entries) - len(new)
        self.outcome.entries += len(new)
        if self._is_dry:
            return
        months = defaultdict(list)
        for entry in dict.fromkeys(new):
            months[f"{entry.at:%Y-%m}"].append(entry)
        for month, some in months.items():
            self._add_month(path.name, month, some)

    def _unseen(self, entry: documents.Entry) -> documents.Entry:
        """Compares by sentence, so that of a day that was edited only the new words come in."""

        def kept(found: re.Match[str]) -> str:
            return "" if _key(entry.at, found[0]) in self._seen else found[0]

        return entry._replace(text=SENTENCE.sub(kept, entry.text).strip())

    def _add_chat(self, chat: Chat) -> None:
        key = _key(chat.origin, chat.key)
        new = [one for one in chat.messages if int(one.at * 1000) > self._seen.get(key, 0)]
        if new:
            self.outcome.conversations += 1
        elif chat.messages:
            self.outcome.known += 1
        for sitting in self._sittings(new):
            said = [
                (one.at, logs.PERSON if one.is_person else chat.origin, one.text) for one in sitting
            ]
            name = self._write_log(chat.origin, chat.title, said)
            for text, words in chat.memories:
                if text and any(one.text == words for one in sitting):
                    topic = " ".join(re.sub(r"(?i)^(the )?user('s)? ", "", text).split()[:4])
                    self._propose(topic, text, words, name)
        if new:
            self._note(key, int(new[-1].at * 1000))
        if chat.profile:
            self._add_profile(chat.origin, chat.profile, chat.began or self._now.timestamp())

    def _sittings(self, messages: list[Message]) -> Iterator[list[Message]]:
        """A chat that was taken up again on another day gets a log of that day."""
        sitting: list[Message] = []
        size = 0
        for message in messages:
            for at in range(0, len(message.text), _LOG_CHARACTERS):
                part = message._replace(text=message.text[at : at + _LOG_CHARACTERS])
                last = sitting[-1].at if sitting else part.at
                is_new_day = self._local(part.at).date() != self._local(last).date()
                is_full = size + len(part.text) + 40 > _LOG_CHARACTERS
                if sitting and (is_full or (is_new_day and part.at - last > _NEW_SITTING)):
                    yield sitting
                    sitting = []
                    size = 0
                sitting.append(part)
                size += len(part.text) + 40
        if sitting:
            yield sitting

    def _add_profile(self, origin: str, text: str, at: float) -> bool:
        """Its log is the facts' source. Recall does not search it, since they may be refused."""
        lines = list(documents.profile_lines(text))
        new = [line for line in lines if _key(line.topic, line.text) not in self._seen]
        if new:
            shown = "\n".join(f'- {line.topic}: {line.text} "{line.quote}"' for line in new)
            name = self._write_log(origin, "", [(at, "imported", shown)])
            for line in new:
                self._propose(line.topic, line.text, line.quote, name, line.section)
        return bool(lines)

    def _add_month(self, origin: str, month: str, entries: list[documents.Entry]) -> None:
        """A long entry stands whole in a log, as does one that is a single persona's."""

        def edit(text: str) -> str:
            known = {entry.conversation: entry.text for entry in stream.parse(text)}
            for at, persona, body in entries:
                if self._persona or len(body) > _ENTRY_CHARACTERS:
                    moment = at.replace(tzinfo=self._now.tzinfo).timestamp()
                    own = self._persona or (persona if self._home.has_persona(persona) else "")
                    name = self._write_log(origin, "", [(moment, logs.PERSON, body)], own)
                    body = f"{body[: _ENTRY_CHARACTERS // 2]}… (whole in [[{name}]])"
                    names: Iterator[str] = files.numbered(name[:19])
                else:
                    free = files.numbered(f"{at:%Y-%m-%dT%H-%M-%S}")
                    names = (name for name in free if not self._store.logs.path(name).exists())
                if not self._persona and not any(
                    other[:10] == f"{at:%F}" and one_line(old) == one_line(body)
                    for other, old in known.items()
                ):
                    name = next(name for name in names if name not in known)
                    text = stream.inserted(text, name, persona or "imported", body)
                    known[name] = body
            return text

        path = self._store.stream.month_of(month)
        # Outside the transaction, for which a running Rada would have to wait.
        before = read_text(path)
        changed = edit(before)
        self._store.markdown.change(
            path, lambda now: changed if now == before else edit(now), f"Import entries of {month}"
        )
        for entry in entries:
            for sentence in SENTENCE.findall(entry.text):
                self._note(_key(entry.at, sentence))

    def _write_log(
        self, origin: str, title: str, said: list[tuple[float, str, str]], persona: str = ""
    ) -> str:
        """Gives its ID. Never overwrites, and finds the same log again after a crash."""
        origin = re.sub(r"[:\s]+", " ", origin)
        head = logs.Head(persona or self._persona or logs.IMPORTED, "", origin, title[:200])
        body = "".join(logs.entry(self._local(at), who, text) for at, who, text in said)
        for name in files.numbered(f"{self._local(said[0][0]):%Y-%m-%dT%H-%M-%S}"):
            path = self._store.logs.path(name)
            data = (logs.title(name, head) + body).replace("\0", "").encode(errors="replace")
            if self._is_dry or (path.exists() and path.read_bytes() == data):
                break
            is_taken = self._store.conversations.find(name) or self._store.stream.entry(name)
            if not path.exists() and not is_taken:
                files.replace(path, data)
                # So that the index goes on taking the newest files for the ones that change.
                os.utime(path, (said[-1][0], said[-1][0]))
                break
        return name

    def _propose(
        self, topic: str, text: str, quote: str, source: str, section: Section = "board"
    ) -> None:
        key = _key(topic, text)
        if key not in self._seen:
            self.outcome.facts.append(proposed(topic, text, quote, source, section))
            self._seen[key] = 0
            self._proposed.append(key)

    def _note_proposed(self) -> None:
        """This comes last, so that an import that was cut short proposes them again."""
        while self._proposed:
            self._note(self._proposed.pop())

    def _note(self, key: str, mark: int = 0) -> None:
        self._seen[key] = mark
        if not self._is_dry:
            with self._ledger.open("a") as file:
                file.write(f"{key} {mark}\n")

    def _local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, self._now.tzinfo)


def proposed(
    topic: str, text: str, quote: str, source: str, section: Section = "board"
) -> Proposed:
    """Keeps the fact within a row's limits, and takes out links and quotations of its own."""
    topic, text, quote = (re.sub(r"\[\[|\]\]", "", one_line(one)) for one in (topic, text, quote))
    text = text.replace('"', "") if evidence.unverified(text, [quote]) else text
    short = quote if len(quote) <= _FACT_CHARACTERS else quote[:_FACT_CHARACTERS].rpartition(" ")[0]
    return Proposed(topic[:80].strip(" .,"), text[: 2 * _FACT_CHARACTERS], short, source, section)


def _key(*parts: object) -> str:
    text = one_line(" ".join(map(str, parts)))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
