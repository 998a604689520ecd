"""The real application in this process, with the starters and a real model."""

import io
import shutil
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, redirect_stdout
from datetime import datetime
from pathlib import Path

from bot.app import App, running
from bot.clock import StoppedClock
from bot.home import Home
from bot.models.pool import ModelPool
from bot.services import Services
from channels.base import ChatId
from channels.terminal.channel import Terminal
from workspaces.persona import STARTER_SKILLS, STARTERS

NOW = datetime.fromisoformat("2027-03-10T10:00:00+01:00")


class Person:
    def __init__(self, services: Services, app: App, terminal: Terminal) -> None:
        self.services, self._app, self._terminal = services, app, terminal

    async def say(self, text: str) -> str:
        """All that is shown in answer, with up to three cards approved."""
        with redirect_stdout(io.StringIO()) as shown:
            for _ in range(4):
                await self._app.receive(self._terminal.interpret(text))
                await self._app.until_answered()
                if not self.services.store.approvals.pending():
                    break
                text = "approve"
        return shown.getvalue()


class Stage:
    """Makes a fresh home for each visit. They share one running model, and so its cache."""

    def __init__(self, folder: Path, model: str) -> None:
        """`model` is an embedded one's name, or the YAML of the `model` setting."""
        self._folder = folder
        self._settings = (
            f"timezone: Europe/Prague\nmodel: {model if ':' in model else {'name': model}}\n"
        )
        self._models = ModelPool(Home(folder))

    @asynccontextmanager
    async def visit(self, files: Mapping[str, str]) -> AsyncIterator[Person]:
        root = Path(tempfile.mkdtemp(dir=self._folder))
        shutil.copytree(STARTERS, root / "workspaces")
        shutil.copytree(STARTER_SKILLS, root / "skills")
        for name, text in {"rada.yaml": self._settings, **files}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        async with aclosing(Services(Home(root), StoppedClock(NOW.timestamp()))) as services:
            unused, services.models = services.models, self._models
            with redirect_stdout(io.StringIO()):
                terminal = Terminal(ChatId("terminal:1"), services.clock.time, root / "typed")
            try:
                async with running(services, terminal) as app:
                    yield Person(services, app, terminal)
            finally:
                services.models = unused

    async def aclose(self) -> None:
        await self._models.close()
