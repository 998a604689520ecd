"""Fetching. A host is judged at every redirect, and by the address connected to."""

import asyncio
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx

from bot.core.addresses import was_given, was_pasted
from bot.core.egress import Resolve, Route, checked_route
from bot.core.tools import (
    Action,
    Failed,
    Refused,
    Revised,
    Tool,
    ToolContext,
    ToolError,
    Trace,
    Uncertain,
    not_granted,
    tool,
)
from bot.features.web import pages
from bot.features.web.sources import Sources
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import code
from bot.support.net import Router, host_of, tls
from bot.support.server_words import answer_of
from bot.support.wording import file_name
from common.text import Text
from workspaces.boundaries import Level
from workspaces.network import Host

MAX_DOWNLOAD = 200_000_000

_REDIRECTS = 8
_PATIENCE = 300
_HEADERS = {"user-agent": "Mozilla/5.0 (compatible; Rada)", "accept-encoding": "identity"}


def fetch(
    scratch: Path,
    resolve: Resolve,
    sources: Sources,
    context: ToolContext,
    url: str,
    save_to: str = "",
    max_bytes: int = 0,
) -> Action:
    """Get a web page's text. With save_to, save the download as that file instead."""
    address = _parsed(url)
    is_pasted = was_pasted(context, url) and not save_to
    asked = _unlisted(context, host_of(address))
    if is_pasted:
        asked = None  # The person has just named it, which is all that a tap would say.
    target = context.path(save_to, writes=True) if save_to else None
    if target and target.exists():
        raise ToolError(f"{save_to} exists already. Choose another name.")
    if not 0 <= max_bytes <= MAX_DOWNLOAD:
        raise ToolError(
            Text(
                "It is over {most} MB, which is the most that Rada fetches.",
                most=MAX_DOWNLOAD // 10**6,
            )
        )
    trace = Trace()
    # Where a given address leads on to is a page's link too.
    is_free = is_pasted or (context.follows_links and not save_to)
    limit = max_bytes or context.persona.boundaries.confirm.download_over - context.downloaded

    async def run() -> str:
        data = bytearray()
        async with following(resolve, context, address, asked, is_free, trace) as response:
            stated = response.headers.get("content-length", "")
            size = int(stated) if stated.isdecimal() else 0
            if not target:
                pages.require_readable(response, size)
            if size <= limit:
                async for chunk in response.aiter_bytes():
                    data += chunk
                    trace.progress = f"{len(data) / 1e6:.1f} MB" if len(data) > 1e6 else ""
                    if not target:
                        pages.require_readable(response, len(data))
                    if len(data) > limit:
                        break
            if max(size, len(data)) > limit:
                if max_bytes:
                    raise ToolError(f"It is larger than the {max_bytes:,} bytes that were allowed.")
                raise Revised({"max_bytes": size if size > limit else MAX_DOWNLOAD})
        trace.downloaded = len(data)
        sources.add(context.persona.name, str(address), trace.url)
        if target is None:
            trace.source = trace.url
            return await pages.text_of(bytes(data), response, trace.url)
        draft = scratch / f"download-{secrets.token_hex(6)}"
        await asyncio.to_thread(draft.write_bytes, data)
        if context.path(save_to, writes=True) != target or target.exists():
            draft.unlink()
            raise ToolError(f"{save_to} has appeared meanwhile. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(shutil.move, draft, target)
        return f"Saved {len(data):,} bytes as {context.paths.shown(target)}."

    is_given = was_given(context, url)
    level = Level.WRITE if target else Level.READ
    effects = Effects(
        Level.EXTERNAL if asked else level,
        host=asked,
        download=max_bytes,
        is_link=bool(asked and not target and is_given),
        is_composed=not is_given,
    )
    details = code(address)
    if max_bytes:
        details += "\n\n" + tr("Up to {size:,} bytes.", size=max_bytes)
    wording = details
    if target:
        effects = replace(effects, writes=(target,), files=1)
        path = context.paths.shown(target)
        details += "\n\n" + tr("Saved as {file}.", file=code(path))
        wording += "\n\n" + tr("Saved as {file}.", file=file_name(path))
    summary = tr("fetch from {host}", host=code(host_of(address)))
    return Action(
        effects, summary, run, details, trace=trace, is_outward=asked is not None, wording=wording
    )


def only_pasted(whole: Tool) -> Tool:
    """Narrows `fetch` for an advisor whose boundaries do not list it."""

    def fetch(context: ToolContext, url: str) -> Action:
        """Read a link that they have just pasted."""
        if not was_pasted(context, url):
            raise not_granted(context, "fetch")
        return whole.plan(context, {"url": url})

    def plan(context: ToolContext, arguments: dict[str, Any]) -> Action:
        # A large page comes back with its size, for the person to allow.
        action = narrow.plan(context, arguments)
        size = arguments.get("max_bytes")
        return whole.plan(context, {"url": arguments["url"], "max_bytes": size}) if size else action

    narrow = tool(fetch)
    return replace(narrow, plan=plan)


def _parsed(url: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        parsed = base.join(url) if base else httpx.URL(url.strip())
    except (httpx.InvalidURL, ValueError):
        raise ToolError("That is not a web address.") from None
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
        problem = Text("Only http and https addresses can be fetched, with no name or password.")
        raise Refused(problem)
    if len(url) > 2000 or not 0 < (parsed.port or 1) < 65536:
        raise ToolError("The address is too long, or has no such port.")
    return parsed.copy_with(fragment=None)


def _unlisted(context: ToolContext, host: Host) -> Host | None:
    """Returns the host if it is the person's to allow. Raises Refused if it is nobody's."""
    network = context.persona.boundaries.network
    verdict = network.for_host(host)
    if verdict == "refuse":
        why = (host.address and network.refusal(host, host.address)) or Text(
            "{host} is not listed", host=host
        )
        remedy = None if host.address or host.has_local_name else ("network", str(host))
        raise Refused(
            Text(
                "{why} in `network` in {file}; the person can add it.",
                why=why,
                file=context.paths.rules_file,
            ),
            remedy,
        )
    return host if verdict == "ask" else None


@asynccontextmanager
async def following(
    resolve: Resolve,
    context: ToolContext,
    url: httpx.URL,
    allowed: Host | None,
    is_free: bool,
    trace: Trace,
) -> AsyncIterator[httpx.Response]:
    """With `is_free`, it follows a redirect to a host that would otherwise ask."""
    try:
        async with asyncio.timeout(_PATIENCE):
            for _ in range(_REDIRECTS):
                host = host_of(url)
                if _unlisted(context, host) and str(host) != str(allowed) and not is_free:
                    raise ToolError(
                        Text(
                            "It redirects to {host}, which is not listed in `network`, so it was "
                            "not followed. To ask the person, fetch {url}",
                            host=host,
                            url=str(url)[:300],
                        )
                    )
                async with _get(url, await checked_route(resolve, context, url)) as response:
                    if response.has_redirect_location:
                        url = _parsed(response.headers["location"], url)
                        continue
                    if not response.is_success:
                        raise await _refusal(host, response)
                    trace.url = str(url)
                    yield response
                    return
            raise ToolError("It redirects too many times.")
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        if allowed and isinstance(error, httpx.ReadTimeout | TimeoutError):
            raise Uncertain(Text("{host} did not answer in time", host=allowed)) from None
        raise ToolError(f"It could not be fetched ({type(error).__name__}).") from None


async def _refusal(host: Host, response: httpx.Response) -> Failed:
    beginning = b""
    # A compressed page could unpack to any size.
    if "content-encoding" not in response.headers:
        with suppress(httpx.HTTPError):
            beginning = await anext(response.aiter_raw(20_000), b"")
    return Failed(f"{host} answered {answer_of(response, beginning)}.", str(host))


@asynccontextmanager
async def _get(url: httpx.URL, route: Route) -> AsyncIterator[httpx.Response]:
    """Makes a client for each hop, so that no cookie or connection crosses between hosts."""
    direct = httpx.AsyncHTTPTransport(verify=tls(url.scheme == "https"))
    async with httpx.AsyncClient(transport=Router() if route.proxy else direct) as client:
        for address in route.hosts:
            request = client.build_request(
                "GET",
                url.copy_with(host=address),
                headers={**_HEADERS, "host": url.netloc.decode()},
                extensions={} if route.proxy else {"sni_hostname": host_of(url).name},
                timeout=httpx.Timeout(30, connect=10),
            )
            try:
                response = await client.send(request, stream=True)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == route.hosts[-1]:
                    raise
                continue
            try:
                yield response
            finally:
                await response.aclose()
            return
