"""A real hosted MCP server, by the official SDK, that wants a sign-in. It takes a port."""

import base64
import secrets
import sys
import time

from mcp import types
from mcp.server import MCPServer
from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.shared.auth import OAuthToken
from starlette.responses import Response

origin = f"http://127.0.0.1:{sys.argv[1]}"


class Accounts:
    """Whoever opens the sign-in page agrees."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        code, asked = secrets.token_hex(16), params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = provider.AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 60, client_id=client.client_id, **asked
        )
        back = str(params.redirect_uri)
        return provider.construct_redirect_uri(back, code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.pop(refresh_token, None)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, *grant):
        access, refresh = secrets.token_hex(16), secrets.token_hex(16)
        owner = {"client_id": client.client_id, "scopes": []}
        self.access[access] = provider.AccessToken(token=access, **owner)
        self.refresh[refresh] = provider.RefreshToken(token=refresh, **owner)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code


class Wiki(MCPServer):
    async def list_tools(self):
        (tool,) = await super().list_tools()
        ways = [
            {"type": "object", "properties": {name: {"type": kind}}, "required": [name]}
            for name, kind in (("number", "integer"), ("title", "string"))
        ]
        return [tool.model_copy(update={"input_schema": {"type": "object", "anyOf": ways}})]


accounts = Accounts()
settings = AuthSettings(
    issuer_url=origin,
    resource_server_url=f"{origin}/mcp",
    validate_token_resource=False,
    client_registration_options=ClientRegistrationOptions(enabled=True),
)
server = Wiki("wiki", log_level="ERROR", auth_server_provider=accounts, auth=settings)


@server.tool(structured_output=False)
def page(number: int | str = 0, title: str = ""):
    """Reads a page."""
    text = types.TextResourceContents(uri="wiki://page", text=f"Page {number!r} is on bees.")
    blob = types.BlobResourceContents(uri="wiki://notes", blob=base64.b64encode(b"Wasps too."))
    return [
        *(types.EmbeddedResource(type="resource", resource=part) for part in (text, blob)),
        types.ResourceLink(type="resource_link", name="Hives", uri="wiki://hives"),
    ]


@server.custom_route("/expire/{kind}", ["POST"])
async def expire(request):
    getattr(accounts, request.path_params["kind"]).clear()
    return Response()


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
