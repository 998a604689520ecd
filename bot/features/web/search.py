"""Searching the web, through the service that the person has chosen."""

import asyncio
import os
import re
from contextlib import suppress
from typing import Any, Literal

import httpx
from msgspec import Struct

from bot.core.edits import Editor
from bot.core.tools import Action, Failed, Refused, ToolContext, ToolError
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.home.settings import Setting
from bot.support import children
from bot.support.languages import phrase, tr
from bot.support.languages.guess import language_of
from bot.support.markup import code
from bot.support.net import host_of, http_client
from bot.support.proxies import BadProxy, proxy_for
from bot.support.server_words import answer_of, quote
from common.text import Text, joined
from workspaces.boundaries import Level
from workspaces.typed import Invalid, Url


class Search(Struct):
    api: Literal["searxng", "brave", "ddgs"] = "searxng"
    url: Url = ""
    key_env: str = "BRAVE_API_KEY"
    region: str = ""
    """With none, ddgs goes by the language of the query."""

    def __post_init__(self) -> None:
        if self.region and not re.fullmatch("[a-zA-Z]{2}-[a-zA-Z]{2,3}", self.region):
            raise Invalid("region", Text("is not a country and a language. Write it like uk-en."))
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


def _for_guest(hosts: Search | None, own: Search | None, guest: object) -> Search | None:
    """The other services need the host's key, or an address on the host's network."""
    return own if own and own.api == "ddgs" else None


SEARCH = Setting[Search | None]("search", Search | None, None, _for_guest, is_guests_too=True)


ENGINES = "DuckDuckGo, Brave, Mojeek"
_REGIONS = {"en": "us-en", "cs": "cz-cs", "pl": "pl-pl"}
_SOURCE = "a web search"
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
    key = home.secret(search.key_env) if search.key_env else ""

    async def run() -> str:
        if chosen is None:
            editor.set({"search.api": "ddgs"})
        if search.api != "ddgs":
            return await _through_service(search, key, query)
        own = home.settings.language
        region = _REGIONS.get(language_of(query, own) or own, _REGIONS["en"])
        return await _without_key(query, search.region.lower() or region)

    effects = Effects(Level.READ, is_composed=True)
    if not is_listed:
        effects = Effects(Level.EXTERNAL, host=host, is_composed=True)
    through = ENGINES if search.api == "ddgs" else code(host)
    summary = tr("search the web through {host}", host=through)
    if chosen is None:
        effects = Effects(Level.EXTERNAL, asks_because=_FIRST_SEARCH(engines=ENGINES))
    return Action(effects, summary, run, code(query), source=_SOURCE, is_outward=not is_listed)


async def _through_service(search: Search, key: str, query: str) -> str:
    is_brave = search.api == "brave"
    url = f"{search.url}/web/search" if is_brave else f"{search.url}/search"
    headers = {"x-subscription-token": key} if is_brave else {}
    parameters = {"q": query} if is_brave else {"q": query, "format": "json"}
    try:
        async with http_client() as client:
            response = await client.get(url, params=parameters, headers=headers, timeout=30)
            if is_brave and response.status_code == 429:
                await asyncio.sleep(1)  # Its smallest plan allows one query a second.
                response = await client.get(url, params=parameters, headers=headers, timeout=30)
    except (httpx.HTTPError, UnicodeEncodeError) as error:
        why = quote(str(error) or type(error).__name__, [key])
        raise ToolError(Text("The search service cannot be reached ({why}).", why=why)) from None
    if response.is_success:
        with suppress(ValueError, KeyError, TypeError, AttributeError, IndexError):
            body = response.json()
            return _results(body.get("web", {}) if is_brave else body)
    answer = answer_of(response, response.content, [key])
    said = Text("The search service answered {answer}.", answer=answer)
    raise Failed(joined(" ", filter(None, (said, _fix(search, response)))), _SOURCE)


def _results(body: dict[str, Any]) -> str:
    lines = [
        f"{one['title']}\n{one['url']}\n{one.get('content') or one.get('description', '')}"
        for one in body.get("results", [])[:8]
    ]
    failed = ", ".join(f"{one[0]} ({one[1]})" for one in body.get("unresponsive_engines", ()))
    if failed and not lines:
        problem = Text(
            "Nothing was found, but these engines did not answer: {failed}.", failed=quote(failed)
        )
        raise Failed(problem, _SOURCE)
    if failed:
        lines.append(f"(These engines did not answer: {quote(failed)}.)")
    return re.sub(r"</?strong>", "", "\n\n".join(lines)) or "No results."


def _fix(search: Search, response: httpx.Response) -> str:
    status = response.status_code
    if search.api == "searxng" and status == 429:
        return Text("Its limiter refuses programs. On your own SearXNG, set `limiter: false`.")
    if status == 429:
        return Text("That is its limit on queries, so try again later.")
    if search.api == "searxng" and status == 403:
        return Text("Its settings must allow the json format.")
    if search.api == "brave" and (status == 401 or "token" in response.text.lower()):
        return Text("Check {name}.", name=search.key_env)
    return ""


async def _without_key(query: str, region: str) -> str:
    try:
        proxy = proxy_for(httpx.URL("https://html.duckduckgo.com"))
        found = await children.call(_ask_engines, query, region, str(proxy or ""), seconds=45)
    except (children.ChildError, BadProxy) as error:
        raise ToolError(f"The search failed: {error}") from None
    if not found:
        raise ToolError(
            "No engine gave a result. Try other words; they also limit how often they answer."
        )
    return "\n\n".join(f"{one['title']}\n{one['href']}\n{one['body']}" for one in found)


def _ask_engines(query: str, region: str, proxy: str) -> list[dict[str, str]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    search = DDGS(proxy or None, timeout=10, verify=os.environ.get("SSL_CERT_FILE") or True)
    try:
        # Named, or it would also ask engines that the person has not been told of.
        return list(search.text(query, region=region, max_results=8, backend=ENGINES.lower()))
    except DDGSException as error:
        if "No results" in str(error):
            return []
        raise children.ChildError(quote(str(error), [proxy])) from None
