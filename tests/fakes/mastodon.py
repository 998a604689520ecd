"""The part of Mastodon's API that posting needs."""

from aiohttp import web

from tests.fakes.server import LoopbackServer

TOKEN = "mastodon-test-token"


class FakeMastodon(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.statuses, self.media, self.faults = {}, [], []
        """A fault is a status to answer with, or "drop" for an answer that gets lost."""

    async def handle(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return web.json_response({"error": "The access token is invalid"}, status=401)
        if request.path == "/api/v2/media":
            file = (await request.post())["file"]
            assert file.content_type.startswith("image/")
            with file.file:
                self.media.append(file.file.read())
            return web.json_response({"id": str(len(self.media)), "url": f"{self.url}/m.png"})
        assert (request.method, request.path) == ("POST", "/api/v1/statuses")
        body, fault = await request.json(), self.faults.pop(0) if self.faults else None
        if isinstance(fault, int) or len(body["status"]) > 500:
            return web.json_response({"error": "No"}, status=fault or 422)
        assert all(0 < int(one) <= len(self.media) for one in body["media_ids"])
        key = request.headers.get("idempotency-key") or object()
        self.statuses.setdefault(key, body)
        if fault == "drop":
            request.transport.abort()
        return web.json_response({"url": f"{self.url}/@me/{list(self.statuses).index(key) + 1}"})
