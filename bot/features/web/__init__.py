"""The web: fetching and searching."""

from functools import partial

from bot.api.context import Context
from bot.core.events import FileWillChange, on
from bot.core.feature import Feature
from bot.core.report import Report
from bot.core.tools import tool
from bot.features.web.fetch_tool import fetch, only_pasted
from bot.features.web.search import ENGINES, SEARCH, web_search
from bot.features.web.sources import Sources
from common.text import Text


def feature(rada: Context) -> Feature:
    def check(report: Report) -> None:
        search = rada.home.setting(SEARCH)
        if search and search.key_env and not rada.home.secret(search.key_env):
            report.problem(
                Text(
                    "{key_env} is not set. Add it to {env_file}.",
                    key_env=search.key_env,
                    env_file=rada.home.env_file,
                )
            )
        elif search and search.api == "ddgs":
            report.ok(f"Web searches go to {ENGINES}, with no account.")

    sources = Sources(rada.home.run / "fetched")
    fetching = tool(partial(fetch, rada.home.run, rada.resolve, sources))
    return Feature(
        tools=[fetching, tool(partial(web_search, rada.home, rada.editor))],
        ordinary_tools=[only_pasted(fetching)],
        settings=[SEARCH],
        check=check,
        listeners=[
            on(FileWillChange, lambda event: sources.check(event.context, event.path, event.text))
        ],
    )
