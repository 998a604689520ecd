"""Which embedded model is fetched, against a hub of the test's own."""

import hashlib

import pytest
from aiohttp import web

from tests.fakes.server import LoopbackServer

pytestmark = pytest.mark.slow

CONTENT = b"GGUF, but no model"


class FakeHub(LoopbackServer):
    offered = "Qwen3-1.7B-Q8_0.gguf"
    otherwise = 403

    async def handle(self, request):
        if not request.path.endswith(self.offered):
            return web.Response(status=self.otherwise)
        headers = {"etag": f'"{hashlib.sha256(CONTENT).hexdigest()}"', "x-repo-commit": "a" * 40}
        return web.Response(body=CONTENT, headers=headers)


@pytest.fixture
async def hub(newcomer):
    hub = await FakeHub().start()
    newcomer.env["HF_ENDPOINT"] = hub.url
    yield hub
    await hub.stop()


async def test_the_first_model_that_can_be_had_is_downloaded_once(newcomer, hub):
    result = await newcomer.run(typed="Hello")
    models = newcomer.user / ".cache/rada/models"
    assert {path.name: path.read_bytes() for path in models.glob("*.gguf")} == {
        "qwen3-1.7b.gguf": CONTENT
    }
    assert "100%" in result.err and "qwen3-1.7b is a weak model" in result.err
    assert (result.code, "the embedded model did not start" in result.out) == (1, True)
    assert "Downloading" not in (await newcomer.run("chat", "-m", "/help")).err


async def test_a_hub_in_trouble_is_no_reason_to_settle_for_a_weaker_model(newcomer, hub):
    hub.offered, hub.otherwise = "SmolLM2-360M-Instruct/resolve/main/model.safetensors", 400
    result = await newcomer.run()
    assert (result.code, "check the connection" in result.err) == (1, True)
    assert "Downloading" not in result.err
