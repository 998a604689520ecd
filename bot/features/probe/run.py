"""Asks a persona's probes along a filler conversation, on a scratch copy of the home."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec import Struct, structs

from bot.conversation import envelope
from bot.conversation.history import History
from bot.conversation.model_call import Asker
from bot.conversation.opener import Opener
from bot.core.received import bare
from bot.home.home import Home
from bot.home.settings import Settings, Strategy
from bot.models.base import AssistantMessage, UserMessage
from channels.base import ChatId, Incoming
from workspaces.probes import Probe

TURNS = (1, 10, 20, 30, 40, 50)
FILLER = Path(__file__).with_name("filler.txt")
_CHAT = ChatId("probe:1")


class Result(Struct, frozen=True):
    strategy: str
    turn: int
    probe: str
    fault: str
    answer: str


class ScratchHome(Home):
    """Holds a copy of the persona and of what it reads. Settings and keys stay where they are."""

    def __init__(self, root: Path, source: Home, persona: str, strategy: Strategy) -> None:
        super().__init__(root)
        self.env_file = source.env_file
        self.settings_file = source.settings_file
        self.local_file = source.local_file
        memory = structs.replace(source.settings.memory, character=strategy)
        self._fixed = structs.replace(source.settings, memory=memory)
        unread = shutil.ignore_patterns("conversations", "artifacts")
        for name in (f"workspaces/{persona}", "skills", "state"):
            if (source.root / name).is_dir():
                shutil.copytree(
                    source.root / name, root / name, ignore=unread, ignore_dangling_symlinks=True
                )

    @property
    def settings(self) -> Settings:
        return self._fixed


async def run_probes(
    opener: Opener, asker: Asker, name: str, probes: list[Probe], max_tokens: int, at_once: int
) -> AsyncIterator[Result]:
    """A probe stands in for that turn's message, and never joins the conversation.

    The parts are a ScratchHome's. No tool is offered: one could reach real files from the copy.
    """
    store = opener.store
    clock = opener.clock
    persona = opener.personas.get(name)
    prompt = opener.prompts.of(persona)
    strategy = opener.home.settings.memory.character
    prompt.tools = ()
    opener.personas.choose(_CHAT, name)
    talk = store.conversations.open(_CHAT, name, clock.now(), shared=persona.shared_memory)

    def message(text: str) -> Incoming:
        return Incoming("", _CHAT, "", clock.time(), text)

    async def answer(history: History, last: UserMessage | None = None) -> str:
        reply = await asker.ask(prompt, history, "probe", last=last, max_tokens=max_tokens)
        return reply.message.text

    async def put(probe: Probe, turn: int) -> Result:
        asked = message(probe.question)
        notes = [prompt.rereading(turn - 1)]
        text = envelope.for_message(asked, asked.text, clock.now(), notes)
        last = UserMessage(text + envelope.reminder(prompt.tone()))
        said = await answer(History(store, clock, talk.id), last)
        return Result(strategy, turn, probe.question, probe.fault(said), said)

    fillers = FILLER.read_text("utf-8").splitlines()
    try:
        for turn in range(1, TURNS[-1] + 1):
            due = probes if turn in TURNS else []
            for first in range(0, len(due), at_once):
                async with asyncio.TaskGroup() as tasks:
                    asked = [tasks.create_task(put(one, turn)) for one in due[first:][:at_once]]
                for task in asked:
                    yield task.result()
            for filler in fillers[turn - 1 : turn]:
                with store.db.transaction():
                    opener.for_messages([bare(message(filler))])
                history = History(store, clock, talk.id)
                history.add(AssistantMessage(await answer(history) or "…"))
    finally:
        store.db.close()
