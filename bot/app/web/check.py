"""`rada doctor` follows `web.url` as a phone would, and sees whether it arrives at this Rada."""

import asyncio

import httpx

from bot.app.web.sessions import ADDRESS, RUN
from bot.app.web.settings import is_shown, own_url
from bot.core.report import Report
from bot.home.home import Home
from bot.support import net
from bot.support.proxies import BadProxy
from common.text import Text
from state.notes import Notes

PROBE = "/probe"
"""It sends the run's name, and after a pause the host that it was asked for."""
PAUSE = 0.5
_PATIENCE = 10
_HEADERS_LOST = Text("its proxy must pass the Host and Origin headers on as they are.")


async def check_url(home: Home, notes: Notes, report: Report) -> None:
    url = own_url(home)
    if not is_shown(home):
        report.note(Text("{url} was not checked, since the page is not running.", url=url))
        return
    try:
        async with asyncio.timeout(_PATIENCE):
            problem = await _problem(url, notes)
    except (httpx.HTTPError, httpx.InvalidURL, BadProxy, TimeoutError) as error:
        if "CERTIFICATE" in str(error):
            problem = Text("its certificate is not valid, so a phone would refuse it.")
        else:
            why = str(error) or type(error).__name__
            problem = Text("cannot be reached ({why}). Is its proxy running?", why=why)
    if problem:
        report.problem(Text("web.url {url}: {problem}", url=url, problem=problem))
    else:
        report.ok(f"{url} leads to this page")


async def _problem(url: str, notes: Notes) -> str:
    target = notes.get(ADDRESS)
    async with (
        net.http_client() as client,
        client.stream("GET", url + PROBE, headers={"origin": url}, timeout=_PATIENCE) as answer,
    ):
        if answer.status_code in (403, 421):
            return _HEADERS_LOST
        if answer.status_code != 200:
            return Text(
                "answers with the status {status}. Point its proxy at {target}.",
                status=answer.status_code,
                target=target,
            )
        times: dict[str, float] = {}
        async for line in answer.aiter_lines():
            times[line.removeprefix("data: ")] = asyncio.get_running_loop().time()
    run = notes.get(RUN) or ""
    host = httpx.URL(url).netloc.decode()
    if run not in times:
        return Text("leads to another server. Point its proxy at {target}.", target=target)
    if host not in times:
        return _HEADERS_LOST
    if times[host] - times[run] < PAUSE / 10:
        return Text("holds answers back until they end. Turn off its proxy's buffering.")
    return ""
