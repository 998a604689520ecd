"""What the fakes share: a real HTTP server on loopback, and waiting for something to happen."""

import asyncio
import socket

from aiohttp import web

_CLAIMS = []


class LoopbackServer:
    def __init__(self):
        self.violations = []
        """What a real server would have refused. A test ends with none."""

    async def start(self, tls=None):
        app = web.Application(client_max_size=50_000_000)
        app.router.add_route("*", "/{path:.*}", self._guarded)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def stop(self):
        await self._runner.cleanup()

    async def _guarded(self, request):
        try:
            return await self.handle(request)
        except ConnectionError:
            raise
        except Exception as error:
            self.violations.append(f"{request.path}: {error!r}")
            raise


async def until(condition, timeout=30):
    """Returns the condition's first true value."""
    deadline = asyncio.get_running_loop().time() + timeout
    while not (value := condition()):
        if asyncio.get_running_loop().time() > deadline:
            code = condition.__code__
            raise AssertionError(f"never happened: {code.co_filename}:{code.co_firstlineno}")
        await asyncio.sleep(0.02)  # Looking more often takes the cores from the process under test.
    return value


def free_port():
    """It lies below those that the system hands out, so no connection takes it meanwhile.

    This process holds its number in UDP, which keeps the other test processes off it.
    """
    for port in range(21_000, 32_000):
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
        else:
            _CLAIMS.append(claim)
            return port
    raise OSError("no port is free")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
