"""The web: fetching and searching."""

from functools import partial

from bot.core.edits import Editor
from bot.core.feature import Feature
from bot.core.report import Report
from bot.core.routes import Resolve
from bot.core.tools import tool
from bot.features.web.fetching import fetch
from bot.features.web.search import ENGINES, SEARCH, web_search
from bot.features.web.sources import Sources
from bot.home.home import Home


def feature(home: Home, editor: Editor, resolve: Resolve) -> Feature:
    def check(report: Report) -> None:
        if (search := home.setting(SEARCH)) and search.key_env and not home.secret(search.key_env):
            report.problem(f"{search.key_env} is not set. Add it to {home.env_file}.")
        elif search and search.api == "ddgs":
            report.ok(f"Web searches go to {ENGINES}, with no account.")

    sources = Sources(home.run / "fetched")
    tools = [
        tool(partial(fetch, home.run, resolve, sources)),
        tool(partial(web_search, home, editor)),
    ]
    return Feature(tools=tools, settings=[SEARCH], check=check, check_writing=sources.check)
