"""Microsoft's device-code sign-in, which Dovecot also asks whether a token is valid.

It has a thread of its own, since the mail tools block.
"""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

CLIENT_ID = "the-persons-own-app"
_SCOPES = {
    "offline_access",
    "https://outlook.office.com/IMAP.AccessAsUser.All",
    "https://outlook.office.com/SMTP.Send",
}


class FakeSignIn:
    def __init__(self):
        self.codes = {}
        """Each device code has the address that has signed in with it, or the error so far."""
        self.access_tokens = {}
        self.refresh_tokens = {}
        """Each works once, which is stricter than Microsoft."""
        self.issued = []
        self.grants = []
        self.lifetime = 3600
        self.faults = []
        """A fault is the status and the error of one answer."""

    def __enter__(self):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                form = dict(
                    parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode())
                )
                status, answer = fake._answer(self.path, form)
                body = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,)).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def enter_code(self, outcome="me@example.org"):
        self.codes[list(self.codes)[-1]] = outcome

    def _answer(self, path, form):
        if path == "/introspect":
            user = self.access_tokens.get(form["token"])
            return 200, {"active": bool(user), "email": user or ""}
        if form.get("client_id") != CLIENT_ID:
            return _error("unauthorized_client", "AADSTS700016: The application was not found.")
        if path == "/devicecode":
            return self._device_code(form)
        self.grants.append(form["grant_type"])
        if self.faults:
            status, error = self.faults.pop(0)
            return status, {"error": error}
        if form["grant_type"] == "refresh_token":
            user = self.refresh_tokens.pop(form["refresh_token"], None)
            revoked = f"AADSTS50173: The grant {form['refresh_token']} has been revoked."
            return self._tokens(user) if user else _error("invalid_grant", revoked)
        if form["grant_type"] != "urn:ietf:params:oauth:grant-type:device_code":
            return _error("unsupported_grant_type")
        outcome = self.codes.get(form["device_code"], "bad_verification_code")
        if "@" not in outcome:
            return _error(outcome)
        self.codes[form["device_code"]] = "invalid_grant"
        return self._tokens(outcome)

    def _device_code(self, form):
        if set(form["scope"].split()) != _SCOPES:
            return _error("invalid_scope")
        self.codes[self._new()] = "authorization_pending"
        return 200, {
            "device_code": self.issued[-1],
            "user_code": f"CODE{len(self.codes)}",
            "verification_uri": "https://sign-in.example/device",
            "expires_in": 900,
            "interval": 1,
        }

    def _tokens(self, user):
        access = self._new()
        refresh = self._new()
        self.access_tokens[access] = user
        self.refresh_tokens[refresh] = user
        tokens = {"access_token": access, "refresh_token": refresh}
        return 200, {"token_type": "Bearer", "expires_in": self.lifetime, **tokens}

    def _new(self):
        self.issued.append(secrets.token_urlsafe(300))
        return self.issued[-1]


def _error(code, description=""):
    return 400, {"error": code, "error_description": description}
