"""Names each problem with its fix, for `rada doctor` and /status."""

import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from bot.app.channel_host import HomeHost
from bot.app.channels import KINDS, is_any_set_up
from bot.app.parts import Parts
from bot.app.web.settings import WEB
from bot.conversation.prompt import over_budget
from bot.core import phrases
from bot.core.report import Report
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.models import discovery
from bot.models.base import ModelError
from bot.models.embedded import catalog, embeddings
from bot.models.pool import context_of, weakness
from bot.models.voice import transcribe
from channels.kind import ChannelKind
from common.folders import subfolders
from common.text import Text, joined, text_of
from state import git
from workspaces.fields import suggest
from workspaces.persona import Persona, command_for


async def examine(parts: Parts, report: Report) -> None:
    home = parts.home
    report.ok(f"{home.settings_file} (time zone {home.settings.timezone})")
    _databases(parts, report)
    if not home.host:
        _home(home, report)
    _names(home, list(parts.registry.commands), report)
    for feature in parts.registry.features:
        checking = feature.check(report) if feature.check else None
        if checking:
            await checking
    models = [home.settings.model]
    for name in home.persona_names():
        with report.catching():
            persona = parts.personas.get(name)
            models.append(home.model_for(persona))
            _persona(parts, persona, report)
    if home.host:
        return  # The machine, the model and the bot are the host's to check.
    models += [settings.fallback for settings in models if settings.fallback]
    for settings in dict.fromkeys(structs.replace(settings, fallback=None) for settings in models):
        with report.catching():
            await _model(parts, settings, report)
    for kind in KINDS:
        with report.catching():
            await _channel(parts, kind, report)


def _databases(parts: Parts, report: Report) -> None:
    if damage := parts.recall.index.damage():
        fix = Text("Delete it, or start Rada, which builds it again.")
        report.problem(
            Text(
                "{path}: is damaged ({damage}). {fix}",
                path=parts.recall.index.path,
                damage=damage,
                fix=fix,
            )
        )
    elif parts.recall.index.path.exists():
        for problem in parts.recall.index.problems()[:20]:
            report.note(Text("Recall passes over {problem}", problem=problem))
    db = parts.store.db
    db.check()
    if db.was_lost:
        fix = Text("Start `rada serve` or `rada chat`, which rebuilds it from your Markdown.")
        report.problem(Text("{path}: was deleted or emptied. {fix}", path=db.path, fix=fix))


def _home(home: Home, report: Report) -> None:
    settings = home.settings
    if home.root.stat().st_mode & 0o077:
        report.problem(
            Text("{root}: others can read it. As its owner, run chmod 700 on it.", root=home.root)
        )
    if home.env_file.exists() and home.env_file.stat().st_mode & 0o077:
        problem = Text(
            "{env_file}: others can read your secrets. Run chmod 600 on it.", env_file=home.env_file
        )
        report.problem(problem)
    if shutil.which("git") is None:
        report.problem(Text("git is not installed, so your files have no history. Install git."))
    else:
        with report.catching(git.GitError):
            git.require_finished(home.root)
    if shutil.disk_usage(home.root).free < 100e6:
        report.problem(Text("{root}: under 100 MB of disk is free. Make room.", root=home.root))
    if settings.memory.embeddings and not embeddings.is_installed():
        problem = Text('memory.embeddings needs an extra. Run: uv tool install ".[embeddings]"')
        report.problem(problem)
    for vault in map(Path, home.vaults):
        if not vault.is_dir() or not os.access(vault, os.R_OK):
            report.problem(
                Text(
                    "{file}: wiki: {vault} is no folder to read. Correct it.",
                    file=home.settings_file,
                    vault=vault,
                )
            )
        elif vault.is_relative_to(home.root):
            report.problem(
                Text(
                    "{file}: wiki: {vault} is inside the home. Move it out.",
                    file=home.settings_file,
                    vault=vault,
                )
            )
    if not transcribe.is_set_up(settings.voice):
        report.note(phrases.NO_VOICE())


def _names(home: Home, commands: list[str], report: Report) -> None:
    settings = home.settings
    names = home.persona_names()
    with report.catching():
        home.default_persona()
        if settings.default_persona and not home.find_persona(settings.default_persona):
            hint = suggest(settings.default_persona, names)
            problem = Text(
                "{file}: default_persona: has no folder. {hint}", file=home.settings_file, hint=hint
            )
            report.problem(problem)
    for folder in subfolders(home.workspaces):
        command = command_for(folder.name)
        if folder.name not in names:
            report.problem(
                Text("{folder}: has no AGENTS.md, so it is no persona. Write one.", folder=folder)
            )
        elif command in (*commands, "start") or list(map(command_for, names)).count(command) > 1:
            report.problem(
                Text(
                    "{folder}: the command /{command} is taken. Rename the folder.",
                    folder=folder,
                    command=command,
                )
            )


def _persona(parts: Parts, persona: Persona, report: Report) -> None:
    before = report.problems
    for error in persona.problems:
        report.problem(text_of(error))
    for name in persona.boundaries.tools:
        if problem := parts.registry.why_not_a_tool(name):
            report.problem(joined(": ", [str(persona.folder / "BOUNDARIES.md"), "tools", problem]))
    prompt = parts.prompts.of(persona)
    for part in (*prompt.identity, *prompt.fresh_read_set()):
        if part.over:
            report.problem(over_budget(part))
    for feature in parts.registry.features:
        if feature.check_persona:
            feature.check_persona(persona, report)
    if report.problems == before:
        report.ok(f"/{command_for(persona.name)}")


async def _model(parts: Parts, settings: ModelSettings, report: Report) -> None:
    home = parts.home
    name = discovery.describe(settings)
    warning = weakness(settings)
    if warning:
        report.note(warning)
    embedded = catalog.candidates(settings.name)[0] if settings.api == "local" else None
    if embedded and embedded.repository:
        if not embedded.path.exists():
            report.note(Text("The embedded model is not downloaded yet. `rada` will download it."))
            return
    elif settings.key_env and not home.secret(settings.key_env):
        report.problem(
            Text(
                "{key_env} is not set. Add {key_env}=… to {env_file}.",
                key_env=settings.key_env,
                env_file=home.env_file,
            )
        )
        return
    try:
        count = partial(parts.spend.record_check, settings)
        await discovery.check(parts.models.single(settings), count)
    except ModelError as error:
        fix = error.fix
        if not (fix or error.status):  # No server has answered, so the address may be wrong.
            fix = Text("Check `model` in rada.yaml, or run `rada model`.")
        said = error.said or error.detail
        reason = joined(" ", [error.reason, f"({said})"]) if said else error.reason
        report.problem(Text("{name}: {why}. {fix}", name=name, why=reason, fix=fix))
        return
    report.ok(f"{name} answers")
    if settings.api != "local" and settings.base_url.startswith("http:"):
        measured = await discovery.measure(settings)
        context = measured.context
        if 0 < context < context_of(settings):
            fix = Text(
                "Set model.context to {context}. {context_fix}",
                context=context,
                context_fix=measured.context_fix,
            )
            report.problem(
                Text(
                    "{name}: its context is only {context} tokens. {fix}",
                    name=name,
                    context=context,
                    fix=fix,
                )
            )
        if not warning and weakness(settings, measured.size):
            report.note(weakness(settings, measured.size))


async def _channel(parts: Parts, kind: ChannelKind[Any], report: Report) -> None:
    host = HomeHost(parts.home, parts.store.notes, parts.clock, kind)
    fix = kind.missing(host)
    if fix and (is_any_set_up(parts.home) or parts.home.setting(WEB)):
        report.note(fix)
    elif fix:
        report.note(Text("Only the terminal chat works. {no_token}", no_token=fix))
    elif kind.check:
        await kind.check(host, report)
