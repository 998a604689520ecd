"""Counts how many first messages reach a right advisor. docs/figures.md has the method.

    python -m benchmarks.routing messages.json requests.json
    python -m benchmarks.routing messages.json requests.json --replies replies.json

`messages.json` lists {"text", "language", "right"}. The first run writes what the model is asked
for each message. Whoever plays the model answers each with {"text", "calls": [[name, arguments]]},
and the second run gives those replies to the real `rada serve`, and sees who answers.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.fakes.model import FakeModel, Say
from tests.fakes.server import until
from tests.fakes.telegram import TOKEN, FakeTelegram
from tests.harness import Rada

GARDEN = "You help this person with their allotment and their house plants."


async def started(folder: Path) -> Rada:
    """A new home with the starters, and one advisor that the person has made."""
    rada = Rada(folder, await FakeTelegram().start(), await FakeModel().start())
    rada.model.checks_types = False
    rada.env["RADA_MODEL_SERVERS"] = rada.model.url
    await rada.run("init", "--yes")
    await rada.run("new", "garden", "--role", GARDEN)
    rada.configure(model={"context": 128_000}, limits={"daily_tokens": 100_000_000})
    rada.write(".env", f"TELEGRAM_BOT_TOKEN={TOKEN}").chmod(0o600)
    await rada.start()
    return rada


async def answered_by(rada: Rada, text: str, reply: dict) -> tuple[str, dict]:
    """Gives the advisor in whose log the message stands, and the first request."""
    phone = rada.telegram.phone()
    await phone.tap(await phone.ask("/who"), "Coach")
    await phone.tap(await phone.ask("/who"), "Unpin")
    await phone.ask("/new")
    await until(lambda: not rada.query("SELECT 1 FROM conversations WHERE status != 'closed'"))
    calls = tuple((name, json.dumps(arguments)) for name, arguments in reply.get("calls", ()))
    rada.model.scripts["chat"][:] = [Say((reply.get("text", ""),), calls)]
    before = len(rada.model.asked())
    phone.send(text)
    await phone.unread()
    await until(lambda: rada.logs and text in rada.logs[-1].read_text())
    head = rada.logs[-1].read_text().partition("\n")[0]
    return head.split(" · ")[1], rada.model.asked()[before].body


async def main(given: argparse.Namespace) -> None:
    messages = json.loads(given.messages.read_text())
    unplayed = [{"text": "Fine."}] * len(messages)
    replies = json.loads(given.replies.read_text()) if given.replies else unplayed
    requests = []
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        rada = await started(Path(folder))
        try:
            for message, reply in zip(messages, replies, strict=True):
                advisor, request = await answered_by(rada, message["text"], reply)
                requests.append(request)
                counts[message["language"]] += advisor in message["right"]
                if given.replies and advisor not in message["right"]:
                    print(f"{advisor}, not {' or '.join(message['right'])}: {message['text']}")
        finally:
            await rada.kill()
    if given.replies:
        print(f"{counts.total()} of {len(messages)} reached a right advisor: {dict(counts)}")
    else:
        given.requests.write_text(json.dumps(requests, ensure_ascii=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("requests", type=Path)
    parser.add_argument("--replies", type=Path)
    asyncio.run(main(parser.parse_args()))
