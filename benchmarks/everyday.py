"""Thirty everyday requests to a real model, scored by what happened."""

import argparse
import asyncio
import tempfile
from contextlib import aclosing
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from benchmarks.real_model import NOW, Person, Stage

_ARTIFACTS = "workspaces/coach/artifacts"


def state(person: Person) -> tuple[set[str], dict[str, str]]:
    store, folder = person.services.store, person.services.home.root / _ARTIFACTS
    rows = {row.text for path in store.pages.all() for row in store.pages.read(path).rows()}
    paths = filter(Path.is_file, folder.rglob("*"))
    return rows, {str(path.relative_to(folder)): path.read_text() for path in paths}


async def faults(person: Person, text: str, expect: dict[str, Any]) -> tuple[list[str], str]:
    old_rows, old_files = state(person)
    shown = await person.say(text)
    rows, files = state(person)
    changed = {
        name: files.get(name)
        for name in {*files, *old_files}
        if files.get(name) != old_files.get(name)
    }
    wanted, added, gone = expect.get("files", {}), rows - old_rows, old_rows - rows
    reminders = [
        (f"{datetime.fromtimestamp(reminder.due, NOW.tzinfo):%F %H:%M}", bool(reminder.cron))
        for reminder in person.services.store.reminders.until()
    ]

    def only(key: str, found: set[str]) -> bool:
        # A row's quote, date and link must not pass for the fact.
        claims = [row.partition('. "')[0] for row in found]
        return any(expect[key] in claim for claim in claims) if key in expect else not found

    checks = {
        "the answer": expect.get("says", "").lower() in shown.lower()
        and "could not answer" not in shown,
        "what is remembered": only("remembers", added),
        "what is forgotten": only("forgets", gone) and len(gone) < 2,
        "the reminders": reminders
        == [(expect.get("reminds"), "repeats" in expect)] * ("reminds" in expect),
        "the files": changed.keys() == wanted.keys()
        and all(
            now is None if wanted[name] is None else wanted[name] in (now or "").lower()
            for name, now in changed.items()
        ),
    }
    return [name for name, is_right in checks.items() if not is_right], shown


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="an embedded model's name, or the YAML of `model`")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="requests, from 1")
    arguments = parser.parse_args()
    script = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    scores: dict[str, list[bool]] = {"For tuning": [], "Held aside": []}
    with tempfile.TemporaryDirectory() as folder:
        async with aclosing(Stage(Path(folder), arguments.model)) as stage:
            for number, request in enumerate(script["requests"], start=1):
                if arguments.only and number not in arguments.only:
                    continue
                async with stage.visit(script["home"]) as person:
                    wrong, shown = await faults(person, request["say"], request["expect"])
                    calls = [f"{d.tool} {d.arguments}" for d in person.services.store.audit.all()]
                scores["For tuning" if number % 3 else "Held aside"].append(not wrong)
                # How a held request fails is not shown, so that nobody tunes to it.
                if wrong and number % 3:
                    print(
                        f"{number}. {request['say']}\n   Wrong: {', '.join(wrong)}. {calls}\n"
                        f"   {shown[:400]!r}",
                        flush=True,
                    )
    for name, results in scores.items():
        print(f"{name}: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    asyncio.run(main())
