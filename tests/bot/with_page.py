"""Fixtures for a test that uses the page beside the phone."""

import pytest

from bot.app.web import server
from bot.app.web.settings import WEB
from tests.harness import serving, signed_in


@pytest.fixture(name="app")
async def app_with_page(rada, parts):
    rada.configure(web={"listen": "127.0.0.1:0"})
    async with serving(parts, server.connected(parts, parts.home.setting(WEB))) as app:
        yield app


@pytest.fixture(name="browser")
async def signed_in_browser(app, parts):
    async with signed_in(parts) as client:
        yield client
