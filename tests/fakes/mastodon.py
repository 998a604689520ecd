"""The part of Mastodon's API that posting needs."""

from aiohttp import web

from tests.fakes.server import LoopbackServer

TOKEN = "mastodon-test-token"
_WORDS = {403: "Your login is currently disabled", 429: "Too many requests"}


def _length(text):
    """A link counts as 23 characters, and a mention without its domain."""
    words = []
    for word in text.split(" "):
        if word.startswith("https://"):
            word = "x" * 23 + word[len(word.rstrip(".,")) :]
        elif word.startswith("@"):
            word = "@" + word.split("@")[1]
        words.append(word)
    return len(" ".join(words))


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
        if isinstance(fault, int):
            return web.json_response({"error": _WORDS.get(fault, "No")}, status=fault)
        if _length(body["status"]) > 500:
            error = "Validation failed: Text character limit of 500 exceeded"
            return web.json_response({"error": error}, status=422)
        assert all(0 < int(one) <= len(self.media) for one in body["media_ids"])
        key = request.headers.get("idempotency-key") or object()
        self.statuses.setdefault(key, body)
        if fault == "drop":
            request.transport.abort()
        return web.json_response({"url": f"{self.url}/@me/{list(self.statuses).index(key) + 1}"})
