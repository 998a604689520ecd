"""A web site on loopback."""

from aiohttp import web

from tests.fakes.server import LoopbackServer


class FakeSite(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.pages = {}
        """By path: HTML, bytes, JSON, a list of chunks, or a function of the request."""
        self.visits = []

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    async def handle(self, request):
        self.visits.append(f"{request.host}{request.path_qs}")
        if request.path == "/go":
            return web.Response(status=302, headers={"location": request.query["to"]})
        match page := self.pages.get(request.path):
            case None:
                return web.Response(status=404)
            case str():
                return web.Response(text=page, content_type="text/html")
            case bytes():
                return web.Response(body=page, content_type="application/octet-stream")
            case dict():
                return web.json_response(page)
            case list():
                response = web.StreamResponse()
                await response.prepare(request)
                for chunk in page:
                    await response.write(chunk)
                return response
        return page(request)
