"""Signs in to a hosted MCP server. The tokens stay in run/, out of git and of backups."""

import httpx2
from mcp.client.oauth import FileOAuthStore, OAuthApp, UserAuth

from bot.home.home import Home
from bot.support.net import Router


def http_client() -> httpx2.AsyncClient:
    router: httpx2.AsyncBaseTransport = Router(httpx2)  # type: ignore[assignment]
    return httpx2.AsyncClient(transport=router, timeout=30)


def auth_for(home: Home, url: str) -> UserAuth:
    """It sends and renews the stored token, and never starts a sign-in by itself."""
    store = FileOAuthStore(home.run / "oauth", encryption_key=None)
    return OAuthApp("Rada", store=store, http_client_factory=http_client).auth(url, user_id="owner")
