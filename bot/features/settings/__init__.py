"""/settings: the home's settings and its personas, from the phone. No secret is ever asked for."""

from dataclasses import replace

from bot.api.context import Context
from bot.core.events import MessageArrived, on
from bot.core.feature import Feature
from bot.core.pages import Page
from bot.core.tools import rare, tool
from bot.features.settings.advisors import Advisors
from bot.features.settings.boundaries import Boundaries
from bot.features.settings.forms import OR_OFF, Forms
from bot.features.settings.general import ROOT, General
from bot.features.settings.models import Models
from bot.features.settings.page import AdvisorsPage
from bot.features.settings.proposer import Proposer, is_redone
from bot.support.languages import available, phrase

_TIME = r"\d\d?:\d\d"
_HOSTS = ("model", "models", "use-model", "servers", "spend", "folders")
"""A guest's home lacks these menus."""
_BRIEFS = {
    "morning": phrase("Set the morning brief's time"),
    "review": phrase("Set the Sunday review's time"),
}


def feature(rada: Context) -> Feature:
    editor = rada.editor
    home = rada.home
    general = General(home, rada.clock, editor, rada.menus)
    rules = Boundaries(home, editor, rada.registry)
    models = Models(home, rada.models, general, rada.spend)
    advisors = Advisors(home, editor.store, editor, rada.registry)
    files = AdvisorsPage(home, editor, advisors, rada.cards)
    forms = Forms(home, rada.menus)
    zone = replace(rare(tool(general.offer_time_zone)), is_bookkeeping=True)

    own = Feature(
        tools=[
            rare(tool(Proposer(home, editor, rada.menus).propose_persona, redoes=is_redone)),
            zone,
        ],
        ordinary_tools=[zone],
        commands=[
            rada.menus.command(
                "settings", phrase("Change the settings and the advisors"), ROOT, 45, in_menu=True
            ),
            rada.menus.command("model", phrase("Choose the model"), ("model",), 46),
            rada.menus.command(
                "language",
                phrase("Choose the language"),
                ("language",),
                47,
                values="|".join(available()),
            ),
            rada.menus.command(
                "quiet",
                phrase("Set the quiet hours"),
                ("quiet",),
                48,
                values=f"{_TIME}-{_TIME}|off",
            ),
            rada.menus.command(
                "remembered",
                phrase("Show or hide the notes of what is remembered"),
                ("remembered",),
                75,
                values="on|off",
            ),
            *(
                rada.menus.command(which, about, ("times", which), 74, values=f"{_TIME}|off")
                for which, about in _BRIEFS.items()
            ),
        ],
        menus={
            "settings": general.root,
            "language": general.language,
            "timezone": general.timezone,
            "quiet": general.quiet,
            "spend": general.spend,
            "times": general.times,
            "sharing": general.sharing,
            "remembered": general.remembered,
            "model": models.for_all,
            "models": models.listed,
            "use-model": models.choose,
            "servers": models.servers,
            "advisors": advisors.all,
            "advisor": advisors.one,
            "new-advisor": advisors.new,
            "pause": advisors.pause,
            "private": advisors.private,
            "sensitive": advisors.sensitive,
            "rename": advisors.rename,
            "archive": advisors.archive,
            "restore": advisors.restore,
            "folders": rules.browse,
            "allow": rules.allow,
            "allow-all": rules.allow_all,
            "close": rules.close,
            OR_OFF: forms.or_off,
            "set-advisor": files.set,
            "save-file": files.save,
            "earlier-file": files.go_back,
        },
        pages=[
            Page("settings", forms.panels),
            Page("settings", forms.checks, place=95),
            Page("advisors", files.show, is_a_setting=True),
        ],
        listeners=[on(MessageArrived, lambda event: general.on_message(event.message))],
    )
    if home.host is None:
        return own
    commands = [one for one in own.commands if one.name not in _HOSTS]
    menus = {name: menu for name, menu in own.menus.items() if name not in _HOSTS}
    return replace(own, commands=commands, menus=menus)
