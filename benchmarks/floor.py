"""The floor: a relay from the chat to the model and back, which stores nothing."""

import http.client
import json
import sys
from typing import Any
from urllib.parse import urlsplit


def post(connection: http.client.HTTPConnection, path: str, body: dict[str, Any]) -> bytes:
    connection.request("POST", path, json.dumps(body), {"content-type": "application/json"})
    return connection.getresponse().read()


def main(telegram_url: str, token: str, model_url: str) -> None:
    telegram, model = (
        http.client.HTTPConnection(urlsplit(u).netloc) for u in (telegram_url, model_url)
    )
    offset = 0
    while True:
        polled = post(telegram, f"/bot{token}/getUpdates", {"offset": offset, "timeout": 20})
        for update in json.loads(polled)["result"]:
            offset, message = update["update_id"] + 1, update["message"]
            request = {"model": "m", "messages": [{"role": "user", "content": message["text"]}]}
            answer = json.loads(post(model, "/v1/chat/completions", request))
            text = answer["choices"][0]["message"]["content"]
            post(
                telegram,
                f"/bot{token}/sendMessage",
                {"chat_id": message["chat"]["id"], "text": text},
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
