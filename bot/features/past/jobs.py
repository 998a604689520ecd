"""Imports from the phone wait in the database, and run one by one in a child process."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from bot.conversation.model_call import Asker
from bot.conversation.prompt import Prompts
from bot.core import failures, phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.channels import Channels
from bot.core.events import TurnStart
from bot.core.fact_review import Proposed, Review, Reviews
from bot.core.feature import Call
from bot.core.messenger import RADA, Messenger, unprompted
from bot.core.personas import Personas
from bot.core.received import File, Received
from bot.home.home import Home
from bot.memory.audience import is_kept_local
from bot.memory.index_sync import Indexer
from bot.models.base import ModelError
from bot.support import children
from bot.support.languages import phrase, retold, tr
from bot.support.markup import code, plain
from bot.support.waits import is_passing
from channels.base import Outgoing
from state import files, logs
from state.notes import Note, Notes
from state.store import Store

_SECONDS = 1800
_PROGRESS_EVERY = 4
_HOW = phrase(
    "Send me the ZIP of your ChatGPT or Claude data export, or the conversations.json in it. If it "
    "is over 20 MB, pack that one file into a ZIP of its own. Send a journal or a profile in "
    "Markdown with /import as its caption."
)
_FORWARDED = phrase("**Import {name} as your own past?** It was forwarded.")
_IMPORTING = phrase("Importing {name}…")
_SUGGEST = phrase(
    "Shall I look through your old chats for facts about you? Your model would read a sample of "
    "your own messages, once, and you would approve what it finds."
)


class Job(Struct, frozen=True):
    kind: Literal["import", "suggest", "review"]
    chat: str
    """It is empty for what the command line has left for the phone."""
    persona: str
    """Only this persona may recall it. It is empty if all may."""
    name: str = ""
    copy: str = ""
    facts: tuple[Proposed, ...] = ()
    has_chats: bool = False


START = ButtonKind("import", Job)
SUGGEST = ButtonKind("suggest", Job)
_WAITING = Note("imports", list[Job])


def queue(notes: Notes, job: Job) -> None:
    notes.set(_WAITING, list(dict.fromkeys([*(notes.get(_WAITING) or []), job])))


@dataclass(eq=False, repr=False)
class Jobs:
    home: Home
    store: Store
    messenger: Messenger
    personas: Personas
    channels: Channels
    reviews: Reviews
    prompts: Prompts
    asker: Asker
    indexer: Indexer

    def on_command(self, call: Call) -> None:
        sent = [(received, file) for received in call.batch for file in received.files]
        for received, file in sent:
            self.on_upload(received, file, self.personas.chosen(call.chat))
        if not sent:
            self.messenger.say(call.chat, _HOW())

    def on_upload(self, received: Received, file: File, name: str) -> str:
        persona = self.personas.get(name)
        chat = received.message.chat
        owner = name if is_kept_local(self.home, persona) or not persona.is_heard else ""
        job = Job("import", chat, owner, file.name, str(file.copy))
        if received.message.forwarded:
            card = Outgoing(RADA, _FORWARDED(name=code(file.name)))
            labels = {"yes": phrases.APPROVE(), "no": phrases.DENY()}
            self.messenger.offer(chat, card, START, job, labels)
        else:
            queue(self.store.notes, job)
        return f"It came with {file.name}, which Rada imports by itself, and reports on."

    def on_press(self, press: Press[Job]) -> None:
        if press.verb == "yes":
            queue(self.store.notes, press.value)
            self.messenger.close(press, phrases.DONE())
        else:
            self.messenger.close(press, phrases.CARD_DENIED())

    def on_turn_start(self, start: TurnStart) -> list[str]:
        """Where no chore runs, a review comes with the next message."""
        for job in self.waiting():
            if job.kind == "review" and not start.conversation.background:
                self._finish(job, start.conversation.chat, job)
        return []

    async def run_next(self) -> None:
        for job in self.waiting():
            chat = job.chat or self.channels.main_chat()
            if not chat or not self.channels.of(chat):
                continue
            if lock := files.try_lock(self.home.run / "import.lock"):
                unprompted.set(False)
                with lock:
                    result = job if job.kind == "review" else await self._run(job, chat)
                    self._finish(job, chat, result)
            return

    def erase(self, edit: Callable[[str], str]) -> None:
        def is_untouched(fact: Proposed) -> bool:
            return all(edit(text) == text for text in (fact.text, fact.quote, fact.source))

        jobs = [
            structs.replace(job, facts=tuple(filter(is_untouched, job.facts)))
            for job in self.waiting()
        ]
        self.store.notes.set(_WAITING, jobs)

    def waiting(self) -> list[Job]:
        return self.store.notes.get(_WAITING) or []

    async def _run(self, job: Job, chat: str) -> Job:
        try:
            if job.kind == "import":
                return await self._import(job, chat)
            return await self._suggest(job, chat)
        except ModelError as error:
            self.messenger.say(chat, failures.notice(self.home, error))
            return structs.replace(job, has_chats=True)  # So that the offer comes again.
        except Exception as error:  # Or it would be tried, and announced, for ever.
            if is_passing(error):
                raise
            problem = retold(error).replace(job.copy or "\0", job.name)
            self.messenger.say(chat, tr("I could not import it: {problem}", problem=code(problem)))
            return job

    async def _suggest(self, job: Job, chat: str) -> Job:
        from bot.features.past.suggestions import Suggester

        persona = self.personas.get(job.persona or self.home.default_persona())
        suggester = Suggester(self.prompts, self.asker)
        facts = await suggester.suggest(persona, job.persona or logs.IMPORTED)
        if not facts:
            self.messenger.say(chat, tr("I found no facts that your own words bear out."))
        return structs.replace(job, facts=tuple(facts))

    async def _import(self, job: Job, chat: str) -> Job:
        from bot.features.past.exports import why_not
        from bot.features.past.importer import import_upload

        refusal = await asyncio.to_thread(why_not, Path(job.copy))
        if refusal:
            said = tr("{name} {problem}", name=code(job.name), problem=plain(retold(refusal)))
            self.messenger.say(chat, said)
            Path(job.copy).unlink(missing_ok=True)
            return job
        notice = Outgoing(RADA, _IMPORTING(name=code(job.name)), quiet=True)
        tag = str(time.time())
        self.messenger.send(chat, notice, tag=tag)
        counter = self.home.run / "import.progress"
        counter.unlink(missing_ok=True)
        now = self.messenger.clock.time()
        arguments = (self.home.root, job.persona, job.name, Path(job.copy), counter, now)
        work = asyncio.ensure_future(children.call(import_upload, *arguments, seconds=_SECONDS))
        try:
            while not (await asyncio.wait([work], timeout=_PROGRESS_EVERY))[0]:
                with suppress(OSError, ValueError):
                    count = tr("{count:,} so far.", count=int(counter.read_text()))
                    self.messenger.show_outcome(chat, tag, notice, count)
        finally:
            work.cancel()
        outcome = work.result()
        while not await asyncio.to_thread(self.indexer.catch_up, 1, every_file=True):
            await asyncio.sleep(0.1)
        self.messenger.show_outcome(chat, tag, notice, phrases.DONE())
        who = outcome.readers(job.persona and self.home.title(job.persona))
        problems = (code(text.replace(job.copy, job.name)) for text in outcome.problems)
        if outcome.conversations or outcome.entries or outcome.problems or not outcome.facts:
            self.messenger.say(chat, "\n\n".join([f"{outcome.summary()} {who}", *problems]))
        self.store.commits.later("Import a past")
        self.store.markdown.new_edition()
        # The logs are the record. A second copy would outlast `rada forget`.
        Path(job.copy).unlink(missing_ok=True)
        return structs.replace(job, facts=tuple(outcome.facts), has_chats=outcome.conversations > 0)

    def _finish(self, job: Job, chat: str, result: Job) -> None:
        with self.store.db.transaction():
            waiting = self.waiting()
            if job not in waiting:
                return
            self.store.notes.set(_WAITING, [other for other in waiting if other != job])
            if result.facts:
                self.reviews.show(chat, Review(job.persona, list(result.facts)))
            if result.has_chats:
                card = Outgoing(RADA, _SUGGEST(), quiet=True)
                labels = {"yes": tr("🔎 Look for facts")}
                self.messenger.offer(chat, card, SUGGEST, Job("suggest", chat, job.persona), labels)
