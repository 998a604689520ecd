"""The web: fetching and searching."""

from functools import partial

from bot.core.feature import Feature
from bot.core.report import Report
from bot.core.routes import Resolve
from bot.core.tools import tool
from bot.features.web.fetching import fetch
from bot.features.web.search import SEARCH, web_search
from bot.home.home import Home
from workspaces.persona import Persona


def feature(home: Home, resolve: Resolve) -> Feature:
    def check(report: Report) -> None:
        if (search := home.setting(SEARCH)) and search.key_env and not home.secret(search.key_env):
            report.problem(f"{search.key_env} is not set. Add it to {home.env_file}.")

    def check_persona(persona: Persona, report: Report) -> None:
        if "web_search" in persona.boundaries.tools and home.setting(SEARCH) is None:
            report.note(
                f"{persona.name} cannot search the web until you set `search` in rada.yaml."
            )

    searching = tool(partial(web_search, home), lambda persona: home.setting(SEARCH) is not None)
    tools = [tool(partial(fetch, home.run, resolve)), searching]
    return Feature(tools=tools, settings=[SEARCH], check=check, check_persona=check_persona)
