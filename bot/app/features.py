"""The list of features, each with the parts that it is built from."""

from typing import Any

from bot.app import restored, status
from bot.app.commands import basics
from bot.app.parts import Parts
from bot.app.web import panels
from bot.core.feature import Feature
from bot.features import (
    background,
    briefs,
    calendar,
    charts,
    check,
    council,
    facts,
    files,
    history,
    invoices,
    mail,
    mcp,
    past,
    porting,
    promises,
    publish,
    reminders,
    schedules,
    settings,
    shell,
    skills,
    speech,
    starters,
    sync,
    tables,
    tasks,
    tracks,
    web,
)
from bot.home.home import Home


def _features(p: Parts) -> list[Feature]:
    home, store, clock, messenger, personas = p.home, p.store, p.clock, p.messenger, p.personas
    indexer = p.recall.indexer
    return [
        facts.feature(personas, p.recall, p.opener, p.menus, p.committer, p.closer),
        settings.feature(p.menus, p.models, p.cards),
        history.feature(p.menus, personas, p.opener),
        speech.feature(p.menus, p.channels),
        check.feature(home, store, messenger, personas, p.prompts, p.channels),
        reminders.feature(p.topics, p.announcer),
        promises.feature(p.topics, p.announcer, p.journal),
        tracks.feature(messenger),
        briefs.feature(p.topics, p.announcer, p.prompts, p.asker),
        schedules.feature(home, store, clock, messenger, p.topics, p.announcer, p.spend, p.opener),
        calendar.feature(home, store, clock, messenger, personas, p.topics, p.announcer),
        council.feature(personas, p.asker, p.cards, p.opener, p.recall, p.menus, p.journal),
        tasks.feature(home, store, messenger, p.colleagues),
        background.feature(p.topics, p.announcer, p.opener, p.cards),
        skills.feature(home, store, messenger, p.skills, p.recall),
        files.feature(home, messenger, p.registry),
        tables.feature(messenger, p.registry),
        charts.feature(messenger, p.registry),
        web.feature(home, p.editor, p.resolve),
        shell.feature(messenger, p.resolve),
        mcp.feature(home, store.notes, messenger),
        publish.feature(p.prompts),
        mail.feature(p.topics),
        invoices.feature(messenger, p.registry),
        porting.feature(store, clock, messenger, personas, p.prompts),
        past.feature(home, store, messenger, personas, p.prompts, p.asker, p.channels, indexer),
        starters.feature(home, store, messenger, p.skills),
        sync.feature(p.topics, p.announcer, p.registry),
    ]


def build(home: Home, **given: Any) -> Parts:
    """The parts with their features. `given` is for `Parts`. Raises FileError."""
    parts = Parts(home, **given)
    features = parts.registry.features = [
        basics(parts),
        status.feature(parts),
        panels.feature(parts),
        restored.feature(parts),
        *_features(parts),
    ]
    home.declare([setting for feature in features for setting in feature.settings])
    return parts
