"""Lives one of Memora's weeks with the real `rada serve`, and scores the answers to its questions.

    python -m benchmarks.memora live memora.json LIFE DIR [--base-url URL --model NAME]
    python -m benchmarks.memora score DIR [--base-url URL --model NAME]

The key is read from OPENAI_API_KEY. With no server, `live` waits for a player of the model, who
uses `benchmarks/week.py DIR next`. It then asks the questions only once the file DIR/ask exists, so
that a new player can take over. `score` then reads DIR/verdicts.json: a list of "yes" and "no" for
each question in DIR/answers.json. docs/figures.md has the measure and the credit.
"""

import argparse
import asyncio
import json
import os
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from statistics import mean

import httpx
import yaml

from benchmarks import week as bridge
from benchmarks.week import ZONE, Week

KEY = "OPENAI_API_KEY"
APART = timedelta(minutes=33)
"""This is just over the gap that ends a conversation."""
JUDGE = "Here is a response:\n\n{answer}\n\n{check}\nAnswer only yes or no."


def morning(day: str) -> datetime:
    return datetime.fromisoformat(f"{day}T06:00").replace(tzinfo=ZONE)


async def until_idle(week: Week, *tables: str) -> None:
    while any(week.rada.query(f"SELECT 1 FROM {table}") for table in tables):
        if week.rada.process.returncode is not None:
            raise SystemExit(week.rada.output)
        await asyncio.sleep(0.1)


async def answer_to(week: Week, text: str, at: datetime) -> str:
    """Gives all that the phone shows in answer. Nobody taps a button."""
    week.set_clock(at.timestamp())
    before = len(week.phone.messages)
    week.keep(f">>> {at:%a %F %H:%M} {text}")
    week.phone.send(text, date=int(at.timestamp()))
    while week.rada.telegram.updates:
        await asyncio.sleep(0.05)
    await until_idle(week, "inbox WHERE status = 'waiting'", "outbox WHERE status = 'waiting'")
    week.for_person()
    return "\n\n".join(message.body for message in week.phone.messages[before:])


async def end_conversation(week: Week, at: datetime) -> None:
    """Rada closes a conversation in the silence that follows it."""
    await answer_to(week, "/new", at + timedelta(minutes=1))
    await until_idle(week, "conversations WHERE status != 'closed'")


async def configure(week: Week, given: argparse.Namespace) -> None:
    settings = yaml.safe_load(week.rada.read("rada.yaml"))
    settings["limits"] = {"daily_tokens": 50_000_000}
    if given.base_url:
        model = {"api": "openai", "base_url": given.base_url, "name": given.model}
        settings["model"] = model | ({"key_env": KEY} if KEY in os.environ else {})
        week.rada.write(".env", f"{week.rada.read('.env')}\n{KEY}={os.environ.get(KEY, '')}\n")
        (week.rada.home / ".env").chmod(0o600)
    week.rada.write("rada.yaml", yaml.safe_dump(settings))
    await week.rada.restart()


async def live(given: argparse.Namespace) -> None:
    life = json.loads(given.file.read_text())[given.life]
    conversations = life["conversations"]
    week = await bridge.started(given.folder.resolve(), start=f"{conversations[0]['date']}T05:00")
    try:
        await week.phone.next()
        await configure(week, given)
        await bridge.bridge(week)
        for day, own in groupby(conversations, lambda one: one["date"]):
            for number, conversation in enumerate(own):
                at = morning(day) + number * APART
                await answer_to(week, "\n\n".join(conversation["said"]), at)
                await end_conversation(week, at)
        ((calls,),) = week.rada.query("SELECT count(*) FROM usage WHERE cause != 'check'")
        print(f"{calls / len(conversations):.2f} model calls for each message", flush=True)
        if not given.base_url:
            await change_players(week)
        await ask(week, life["questions"], at)
        week.when_idle = "(It is over.)"
        await asyncio.sleep(1)
    finally:
        await week.rada.kill()


async def change_players(week: Week) -> None:
    week.when_idle = "(The week is over. Stop here.)"
    while not (week.folder / "ask").exists():
        await asyncio.sleep(0.5)
    week.when_idle = bridge.WAIT
    week.known.clear()


async def ask(week: Week, questions: dict, at: datetime) -> None:
    answers = []
    day = max(one["question_date"] for own in questions.values() for one in own)
    at = max(at, morning(day))
    left = morning(day) + timedelta(hours=17, minutes=55) - at
    step = min(APART, left / sum(map(len, questions.values())))
    for task, own in questions.items():
        for one in own:
            at = at + step
            await answer_to(week, "/new", at)
            answer = await answer_to(week, one["question"], at)
            checks = one["evaluation"]["evaluation_questions"]
            answers.append({"task": task, "question": one["question"], "answer": answer})
            answers[-1]["checks"] = checks
            (week.folder / "answers.json").write_text(json.dumps(answers, indent=1))


def judged(given: argparse.Namespace, answer: str, check: dict) -> str:
    text = JUDGE.format(answer=answer, check=check["evaluation_question"])
    response = httpx.post(
        f"{given.base_url}/chat/completions",
        json={"model": given.model, "messages": [{"role": "user", "content": text}]},
        headers={"authorization": f"Bearer {os.environ.get(KEY, 'none')}"},
        timeout=300,
    )
    said = response.raise_for_status().json()["choices"][0]["message"]["content"]
    return "yes" if said.strip(" *\n").lower().startswith("yes") else "no"


def score_of(checks: list[dict], verdicts: list[str]) -> float:
    passed = defaultdict(list)
    for check, verdict in zip(checks, verdicts, strict=True):
        passed[check["evaluation_type"]].append(verdict == check["expected_answer"])
    remembered = passed["memory_presence"] or [True]
    forgotten = passed["forgetting_absence"]
    return max(0, mean(remembered) - forgotten.count(False) / len(checks))


def score(given: argparse.Namespace) -> None:
    answers = json.loads((given.folder / "answers.json").read_text())
    if given.base_url:
        verdicts = [[judged(given, one["answer"], c) for c in one["checks"]] for one in answers]
    else:
        verdicts = json.loads((given.folder / "verdicts.json").read_text())
    scores = defaultdict(list)
    for one, own in zip(answers, verdicts, strict=True):
        scores[one["task"]].append(score_of(one["checks"], own))
    for task, own in scores.items():
        print(f"{task}: {100 * mean(own):.1f} ({', '.join(f'{one:.2f}' for one in own)})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    living = verbs.add_parser("live")
    living.add_argument("file", type=Path)
    living.add_argument("life")
    for verb in (living, verbs.add_parser("score")):
        verb.add_argument("folder", type=Path)
        verb.add_argument("--base-url")
        verb.add_argument("--model")
    arguments = parser.parse_args()
    asyncio.run(live(arguments)) if arguments.verb == "live" else score(arguments)
