"""Asks a persona's probes along a filler conversation, on a scratch copy of the home."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path

from bot.clock import StoppedClock
from bot.home import Home
from bot.intake.fetching import bare
from bot.models.base import AssistantMessage, UserMessage
from bot.services import Services
from bot.settings.values import Settings
from bot.turns import envelope, opening
from bot.turns.asking import ask
from bot.turns.history import History
from bot.turns.prompt import Prompt
from channels.base import ChatId, Incoming
from workspaces.probes import Probe

TURNS = (1, 10, 20, 30, 40, 50)
FILLER = Path(__file__).with_name("filler.txt")
_CHAT = ChatId("probe:1")


@dataclass(frozen=True)
class Result:
    strategy: str
    turn: int
    probe: str
    fault: str
    answer: str


class _ScratchHome(Home):
    """The persona and what it reads, copied. Settings and keys stay where they are."""

    def __init__(self, root: Path, source: Home, persona: str, strategy: str) -> None:
        super().__init__(root)
        self.env_file = source.env_file
        self._fixed = replace(source.settings, character=strategy)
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
    real: Services,
    scratch: Path,
    name: str,
    probes: list[Probe],
    strategy: str,
    max_tokens: int,
    at_once: int = 1,
) -> AsyncIterator[Result]:
    """A probe stands in for that turn's message, and never joins the conversation.

    No tool is offered: one could reach real files from the copy.
    """
    # However slow the model is, this stays one conversation, and every strategy reads one time.
    clock = StoppedClock(real.clock.time())
    services = Services(_ScratchHome(scratch, real.home, name, strategy), clock)
    services.models, services.store.usage = real.models, real.store.usage
    store, persona = services.store, services.persona(name)
    prompt = Prompt(services, persona)
    prompt.tools = ()
    store.db.set_note("met", "1")
    opening.choose_persona(services, _CHAT, name)
    conversation = store.conversations.open(
        _CHAT, name, services.now(), shared=persona.shared_memory
    )

    def message(text: str) -> Incoming:
        return Incoming("", _CHAT, "", services.clock.time(), text)

    async def answer(history: History, last: UserMessage | None = None) -> str:
        reply = await ask(services, prompt, history, "probe", last=last, max_tokens=max_tokens)
        return reply.message.text

    async def put(probe: Probe, turn: int) -> Result:
        asked, notes = message(probe.question), [prompt.rereading(turn - 1)]
        text = envelope.for_message(asked, asked.text, services.now(), notes)
        last = UserMessage(text + envelope.reminder(prompt.tone()))
        said = await answer(History(services, conversation.id), last)
        return Result(strategy, turn, probe.question, probe.fault(said), said)

    fillers = FILLER.read_text("utf-8").splitlines()
    try:
        for turn in range(1, TURNS[-1] + 1):
            for first in range(0, len(probes) * (turn in TURNS), at_once):
                async with asyncio.TaskGroup() as tasks:
                    asked = [tasks.create_task(put(p, turn)) for p in probes[first:][:at_once]]
                for task in asked:
                    yield task.result()
            for filler in fillers[turn - 1 : turn]:
                with store.db.transaction():
                    opening.open_for_messages(services, [bare(message(filler))])
                history = History(services, conversation.id)
                history.add(AssistantMessage(await answer(history) or "…"))
    finally:
        store.db.close()
