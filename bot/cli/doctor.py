"""`rada doctor`: names each problem, with its fix."""

import asyncio
import importlib.util
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from datetime import timedelta

from bot import notices
from bot.bot_api import connect
from bot.calendars import sources
from bot.calendars.events import CalendarError
from bot.cli import model, pair
from bot.home import TOKEN, Home
from bot.logs import redact
from bot.models import discovery
from bot.models.base import ModelError
from bot.models.embedded import catalog
from bot.models.pool import context_of, weakness
from bot.proxies import BadProxy
from bot.sandbox import mounts
from bot.services import Services
from bot.settings.values import ModelSettings
from bot.tools.mcp_servers import McpError
from bot.tools.registry import TOOLS
from bot.turns.prompt import Prompt, over_budget
from bot.voice import transcribe
from channels.base import ChannelError, Rejected, SendError
from channels.telegram.api import explain_conflict
from state.db import DatabaseError
from workspaces.fields import key_name, suggest
from workspaces.folders import named, subfolders
from workspaces.persona import Persona, command_for
from workspaces.schedule import load_heartbeat
from workspaces.text import FileError


class Report:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.problems = 0

    def ok(self, text: str) -> None:
        self._print("ok     ", text)

    def note(self, text: str) -> None:
        self._print("note   ", text)

    def problem(self, text: str) -> None:
        self.problems += 1
        self._print("PROBLEM", text)

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except (
            FileError,
            DatabaseError,
            ChannelError,
            ModelError,
            McpError,
            CalendarError,
            BadProxy,
        ) as error:
            self.problem(str(error))

    def _print(self, kind: str, text: str) -> None:
        print(kind, redact(text, self._home.secrets_in_use))


def run(home: Home, arguments: Namespace) -> int:
    report = Report(home)
    with report.catching():
        report.ok(f"{home.settings_file} (time zone {home.settings.timezone})")
        asyncio.run(_examine(home, report))
    print(f"\nProblems: {report.problems}." if report.problems else "\nNo problems found.")
    return int(report.problems > 0)


async def _examine(home: Home, report: Report) -> None:
    async with aclosing(Services(home)) as services:
        _home(services, report)
        for server in home.settings.mcp:
            with report.catching():
                await services.mcp.connect(server)
                names = ", ".join(tool.full_name for tool in services.mcp.tools(server))
                report.ok(f"The MCP server {server.name} has: {names}")
        for calendar in home.settings.calendars:
            with report.catching():
                now = services.now()
                events = await sources.read(home, calendar, now, now + timedelta(days=7))
                report.ok(f"The calendar {calendar.name}; events in the next week: {len(events)}")
        models = [home.settings.model]
        for name in home.persona_names():
            with report.catching():
                persona = services.persona(name)
                models.append(home.model_for(persona))
                _persona(services, persona, report)
        models += [settings.fallback for settings in models if settings.fallback]
        for settings in dict.fromkeys(replace(settings, fallback=None) for settings in models):
            with report.catching():
                await _model(services, settings, report)
        with report.catching():
            await _telegram(home, report)


def _home(services: Services, report: Report) -> None:
    home, settings = services.home, services.home.settings
    if home.env_file.exists() and home.env_file.stat().st_mode & 0o077:
        report.problem(f"{home.env_file}: others can read your secrets. Run chmod 600 on it.")
    if shutil.which("git") is None:
        report.problem("git is not installed, so your files have no history. Install git.")
    if shutil.disk_usage(home.root).free < 100e6:
        report.problem(f"{home.root}: under 100 MB of disk is free. Make room.")
    if settings.embeddings and importlib.util.find_spec("tokenizers") is None:
        report.problem('memory.embeddings needs an extra. Run: uv tool install ".[embeddings]"')
    if not transcribe.is_set_up(settings.voice):
        report.note(notices.NO_VOICE())
    if problem := mounts.problem():
        report.note(f"There is no sandbox, so the shell tool is off: {problem}")
    if settings.search and settings.search.key_env and not home.secret(settings.search.key_env):
        report.problem(f"{settings.search.key_env} is not set. Add it to {home.env_file}.")
    names = home.persona_names()
    with report.catching():
        home.default_persona()
        if settings.default_persona and not home.find_persona(settings.default_persona):
            hint = suggest(settings.default_persona, names)
            report.problem(f"{home.settings_file}: default_persona: has no folder. {hint}")
    for folder in subfolders(home.workspaces):
        command = command_for(folder.name)
        if folder.name not in names:
            report.problem(f"{folder}: has no AGENTS.md, so it is no persona. Write one.")
        elif (
            command in (*notices.COMMANDS, "start")
            or list(map(command_for, names)).count(command) > 1
        ):
            report.problem(f"{folder}: the command /{command} is taken. Rename the folder.")


def _persona(services: Services, persona: Persona, report: Report) -> None:
    before = report.problems
    for error in persona.problems:
        report.problem(str(error))
    for name in persona.boundaries.tools:
        path = persona.folder / "BOUNDARIES.md"
        if name == "shell" and (problem := mounts.problem()):
            report.problem(f"{path}: the shell is off, because {problem}")
        elif name == "web_search" and services.home.settings.search is None:
            report.note(
                f"{persona.name} cannot search the web until you set `search` in rada.yaml."
            )
        elif name == "publish" and not services.home.settings.channels:
            report.note(f"{persona.name} cannot publish until you set `telegram.channels`.")
        elif "." in name:
            servers = {server.name: server for server in services.home.settings.mcp}
            server, _, tool = name.partition(".")
            known = (
                [key_name(t.name) for t in services.mcp.tools(servers[server])]
                if server in servers
                else []
            )
            if server not in servers:
                report.problem(
                    f"{path}: tools: there is no server {server}. Add it to `mcp` in rada.yaml."
                )
            elif known and tool not in (*known, "*"):
                report.problem(
                    f"{path}: tools: {server} has no tool {tool}. {suggest(tool, known)}"
                )
        elif name not in TOOLS:
            report.problem(f"{path}: tools: Rada has no tool {name}. {suggest(name, TOOLS)}")
    for skill in persona.unapproved:
        report.note(f"{skill.path}: is inactive until you approve it. /pending shows it.")
    prompt = Prompt(services, persona)
    for part in (*prompt.identity, *prompt.fresh_read_set()):
        if part.over:
            report.problem(over_budget(part))
    path = named(persona.folder, "HEARTBEAT.md")
    heartbeat = load_heartbeat(path)
    if heartbeat.checklist and heartbeat.every is None and not heartbeat.jobs:
        report.problem(f"{path}: the checklist never runs. Add `every: 1h` to its front matter.")
    if heartbeat.agenda and not persona.boundaries.grants("read_calendar"):
        report.problem(f"{path}: calendar: needs read_calendar in `tools` in BOUNDARIES.md.")
    if report.problems == before:
        report.ok(f"/{command_for(persona.name)}")


async def _model(services: Services, settings: ModelSettings, report: Report) -> None:
    home, name = services.home, model.describe(settings)
    if warning := weakness(settings):
        report.note(warning)
    if settings.api == "local" and (first := catalog.candidates(settings.name)[0]).repository:
        if not first.path.exists():
            report.note("The embedded model is not downloaded yet. `rada` will download it.")
            return
    elif settings.key_env and not home.secret(settings.key_env):
        report.problem(
            f"{settings.key_env} is not set. Add {settings.key_env}=… to {home.env_file}."
        )
        return
    try:
        await discovery.check(services.models.single(settings))
    except ModelError as error:
        fix = error.fix or "Check `model` in rada.yaml, or run `rada model`."
        said = error.said or error.detail
        report.problem(f"{name}: {error.reason}{f' ({said})' if said else ''}. {fix}")
        return
    report.ok(f"{name} answers")
    if settings.api != "local" and settings.base_url.startswith("http:"):
        measured = await discovery.measure(settings)
        if 0 < (context := measured.context) < context_of(settings):
            fix = f"Set model.context to {context}. {measured.context_fix}"
            report.problem(f"{name}: its context is only {context} tokens. {fix}")
        if not warning and (warning := weakness(settings, measured.size)):
            report.note(warning)


async def _telegram(home: Home, report: Report) -> None:
    if not (token := home.secret(TOKEN)):
        report.note(f"Only the terminal chat works. {pair.NO_TOKEN}")
        return
    async with aclosing(connect(token, home.settings.telegram_url)) as api:
        try:
            report.ok(f"Telegram knows @{(await api.call('getMe'))['username']}")
            webhook = await api.call("getWebhookInfo")
            if webhook.get("url") and not home.settings.webhook:
                report.problem(explain_conflict(is_webhook=True))
            elif webhook.get("pending_update_count") and (why := webhook.get("last_error_message")):
                report.problem(f"Telegram cannot reach the webhook ({why}). Check your proxy.")
        except ChannelError:
            raise
        except (SendError, Rejected) as error:
            report.problem(f"{error}. Check the connection and telegram.api_url.")
    if not home.settings.owners:
        report.problem("No phone is paired, so nobody is served. Run `rada pair`.")
