"""A download, from a hub that points to a store on another port, as the real one does."""

import asyncio
import hashlib

import pytest
from aiohttp import web

from bot.models.base import ModelError
from bot.models.embedded import hub
from tests.fakes.server import LoopbackServer

CONTENT = bytes(range(256)) * 40


class Store(LoopbackServer):
    content = CONTENT
    most = len(CONTENT)
    """The connection breaks after so many bytes."""
    takes_ranges = True

    def __init__(self):
        super().__init__()
        self.starts = []
        self.statuses = []

    async def handle(self, request):
        assert request.method == "GET" and "Authorization" not in request.headers
        if self.statuses and (status := self.statuses.pop(0)) != 200:
            return web.Response(status=status)
        start = (request.http_range.start or 0) if self.takes_ranges else 0
        self.starts.append(start)
        if not (rest := self.content[start:]):
            return web.Response(status=416)
        response = web.StreamResponse(status=206 if start else 200)
        response.content_length = len(rest)
        await response.prepare(request)
        await response.write(rest[: self.most])
        if len(rest) > self.most:
            request.transport.close()
        return response


class Hub(LoopbackServer):
    content = CONTENT

    async def handle(self, request):
        assert request.headers["Authorization"] == "Bearer secret"
        if request.path.startswith("/old/"):
            return web.Response(status=307, headers={"Location": "/new/" + request.path[5:]})
        if request.path != "/new/model/resolve/main/in/weights":
            return web.Response(status=404)
        checksum = f'"{hashlib.sha256(self.content).hexdigest()}"'
        return web.Response(status=302, headers={"Location": self.store, "X-Linked-Etag": checksum})


@pytest.fixture
async def store(monkeypatch):
    store, front = await Store().start(), await Hub().start()
    front.store, store.front = store.url, front
    monkeypatch.setenv("HF_ENDPOINT", front.url)
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setattr(hub, "_PAUSES", (0, 0))
    yield store
    await store.stop()
    await front.stop()
    assert store.violations == front.violations == []


async def download(folder):
    await asyncio.to_thread(hub.download, "old/model", "in/weights", folder, False)
    return (folder / "in/weights").read_bytes()


async def break_off(store, folder):
    store.most, store.statuses = 4000, [200, 503, 503]
    with pytest.raises(ModelError, match="check the connection"):
        await download(folder)
    assert not (folder / "in/weights").exists()
    store.most, store.starts = len(CONTENT), []


async def test_a_renamed_repository_is_asked_for_the_file(store):
    assert await asyncio.to_thread(hub.offers, "old/model", "in/weights")
    assert not await asyncio.to_thread(hub.offers, "old/model", "other")


async def test_a_connection_that_keeps_breaking_brings_each_byte_once(store, tmp_path):
    store.most, store.statuses = 2000, [429]
    assert [await download(tmp_path), await download(tmp_path)] == [CONTENT] * 2
    assert store.starts == [*range(0, len(CONTENT), 2000)]


@pytest.mark.parametrize("takes_ranges", [True, False])
async def test_the_next_start_goes_on_with_a_download(store, tmp_path, takes_ranges):
    await break_off(store, tmp_path)
    store.takes_ranges = takes_ranges
    assert (await download(tmp_path), store.starts) == (CONTENT, [4000 * takes_ranges])


async def test_a_kill_after_the_last_byte_loses_nothing(store, tmp_path):
    await break_off(store, tmp_path)
    next(tmp_path.glob("in/*.part")).write_bytes(CONTENT)
    assert (await download(tmp_path), store.starts) == (CONTENT, [len(CONTENT)])


async def test_a_file_that_changed_meanwhile_is_begun_again(store, tmp_path):
    await break_off(store, tmp_path)
    store.content = store.front.content = CONTENT[::-1]
    assert await download(tmp_path) == CONTENT[::-1]


async def test_a_damaged_file_is_not_kept(store, tmp_path):
    store.content = CONTENT[::-1]
    with pytest.raises(ModelError):
        await download(tmp_path)
    store.content = CONTENT
    assert await download(tmp_path) == CONTENT


async def test_offline_nothing_is_fetched(store, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelError):
        await download(tmp_path)
    assert store.starts == []
