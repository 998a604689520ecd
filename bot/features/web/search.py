"""Searching the web, through the service that the person has chosen."""

import os
import re
from typing import Literal

import httpx
from msgspec import Struct

from bot.core.edits import Editor
from bot.core.tools import Action, Refused, ToolContext, ToolError
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.home.settings import Setting
from bot.support import children
from bot.support.languages import phrase, tr
from bot.support.markup import code
from bot.support.net import host_of, http_client
from bot.support.proxies import BadProxy, proxy_for
from common.text import Text
from workspaces.boundaries import Level
from workspaces.typed import Invalid, Url


class Search(Struct):
    api: Literal["searxng", "brave", "ddgs"] = "searxng"
    url: Url = ""
    key_env: str = "BRAVE_API_KEY"

    def __post_init__(self) -> None:
        if self.api == "brave":
            self.url = self.url or "https://api.search.brave.com/res/v1"
        elif self.api == "ddgs":
            self.url = "https://duckduckgo.com"
            self.key_env = ""
        elif self.url:
            self.url = self.url.removesuffix("/search")
            self.key_env = ""
        else:
            raise Invalid("url", Text("is missing. Write the address of your SearXNG."))


SEARCH = Setting[Search | None]("search", Search | None, None)


ENGINES = "DuckDuckGo, Brave, Mojeek"
_FIRST_SEARCH = phrase(
    "no search is set up yet. This one needs no account: each query goes from this machine to "
    "{engines}, which see its words and the machine's address. Approve keeps it for later searches"
)


def web_search(home: Home, editor: Editor, context: ToolContext, query: str) -> Action:
    """Search the web."""
    chosen = home.setting(SEARCH)
    network = context.persona.boundaries.network
    search = chosen or Search("ddgs")
    if not 0 < len(query.strip()) <= 400:
        raise ToolError("`query` must have from 1 to 400 characters.")
    # The person chose this address in rada.yaml, so it may be a private one.
    host = host_of(httpx.URL(search.url))
    is_listed = "search" in network.listed or network.for_host(host) == "allow"
    if not is_listed and not network.asks_for_others:
        raise Refused(
            Text(
                "`network` in {file} lacks `search`; the person can add it.",
                file=context.paths.rules_file,
            )
        )
    is_brave = search.api == "brave"
    key = home.secret(search.key_env) if search.key_env else ""

    async def run() -> str:
        if chosen is None:
            editor.set({"search.api": "ddgs"})
        if search.api == "ddgs":
            return await _without_key(query)
        url = f"{search.url}/web/search" if is_brave else f"{search.url}/search"
        headers = {"x-subscription-token": key} if is_brave else {}
        parameters = {"q": query} if is_brave else {"q": query, "format": "json"}
        try:
            async with http_client() as client:
                response = await client.get(url, params=parameters, headers=headers, timeout=30)
            body = response.raise_for_status().json()
            found = (body.get("web", {}) if is_brave else body).get("results", [])[:8]
            lines = [
                f"{r['title']}\n{r['url']}\n{r.get('content') or r.get('description', '')}"
                for r in found
            ]
        except httpx.HTTPStatusError as error:
            fix = (
                Text("Check its key.")
                if is_brave
                else Text("Its settings must allow the json format.")
            )
            raise ToolError(
                Text(
                    "The search service answered {status}. {fix}",
                    status=error.response.status_code,
                    fix=fix,
                )
            ) from None
        except (httpx.HTTPError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ToolError(f"The search service failed ({type(error).__name__}).") from None
        return re.sub(r"</?strong>", "", "\n\n".join(lines)) or "No results."

    effects = Effects(Level.READ, is_composed=True)
    if not is_listed:
        effects = Effects(Level.EXTERNAL, host=host, is_composed=True)
    through = ENGINES if search.api == "ddgs" else code(host)
    summary = tr("search the web through {host}", host=through)
    if chosen is None:
        effects = Effects(Level.EXTERNAL, asks_because=_FIRST_SEARCH(engines=ENGINES))
    return Action(
        effects, summary, run, code(query), source="a web search", is_outward=not is_listed
    )


async def _without_key(query: str) -> str:
    try:
        proxy = proxy_for(httpx.URL("https://html.duckduckgo.com"))
        found = await children.call(_ask_engines, query, str(proxy or ""), seconds=45)
    except (children.ChildError, BadProxy) as error:
        raise ToolError(f"The search failed: {error}") from None
    if not found:
        raise ToolError(
            "No engine gave a result. Try other words; they also limit how often they answer."
        )
    return "\n\n".join(f"{one['title']}\n{one['href']}\n{one['body']}" for one in found)


def _ask_engines(query: str, proxy: str) -> list[dict[str, str]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    search = DDGS(proxy or None, timeout=10, verify=os.environ.get("SSL_CERT_FILE") or True)
    try:
        # Named, or it would also ask engines that the person has not been told of.
        return list(search.text(query, max_results=8, backend=ENGINES.lower()))
    except DDGSException:
        return []
