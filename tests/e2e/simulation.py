"""Two people's messages, taps, reminders and hand edits, in the real process, among seeded faults.

The seed fixes what is done and in which order. Where a fault lands also depends on timing.
"""

import asyncio
import itertools
import json
import random
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from state import files
from tests.fakes.model import KEY, Raw, Say
from tests.fakes.server import until
from tests.fakes.telegram import TOKEN, Refusal
from tests.harness import Rada

OWNERS = [1001, 1002]
GUEST = 1003
HOMES = {"": OWNERS, "people/eva/": [GUEST]}
"""Each home's folder, with its phones."""
FAULTS = (
    *("kill", "429", "502", "drop", "replay", "stream", "disk", "clock"),
    *("git", "held", "index", "deleted", "damaged", "mcp", "notes"),
    *("erase", "restore", "laptop"),
)
_RULES = ("tools: [edit_file, dead.*]", "confirm: {paths: [artifacts]}")
_PAGE = "state/pages/coach.md"
_ROW = r'- \*\*Fact \d+\*\*: Kept\. "do-remember-\d+" \([\d-]+, \[\[[\dT-]+\]\]\)'
_SENT_ONCE = re.compile(
    r"(?m)ack-\d+|^⏰ Ring \d+|[:·] Ring \d+|Fact \d+|^May I edit \d+ in artifacts\?|Over \d+"
)
"""A ring and a card begin their line. The list of what is still open rightly names them again."""


def _secret(number):
    """A word that stands nowhere else."""
    return "kvorr" + number.translate(str.maketrans("0123456789", "bcdfghjlmn")) + "ax"


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Simulation:
    def __init__(self, rada, seed):
        self.rada, self.telegram, self.model = rada, rada.telegram, rada.model
        self.random, self.numbers = random.Random(seed), itertools.count(1)
        self.phones = list(map(self.telegram.phone, [*OWNERS, GUEST]))
        self.faults, self.sent, self.updates, self.hand_rows = Counter(), [], [], []
        self.tapped, self.approved, self.unknowable = set(), set(), set()
        self.early_actions, self.offset, self._breaks = [], 0, 0
        self.intrusions = []
        self.home_of = {}
        self.erased, self.failed_commands = [], []

    async def run(self, faults):
        await self._start()
        for _ in range(faults):
            for _ in range(self.random.randint(1, 2)):
                self._act()
            await asyncio.sleep(self.random.random() * 0.08)
            await getattr(self, f"_fault_{(kind := self._next_fault())}")()
            self.faults[kind] += 1
            await until(lambda: len(self._unanswered()) < 8, 60)
        await self._settle()
        return self._outcome()

    def _next_fault(self):
        fewest = min(self.faults[f] for f in FAULTS)
        return self.random.choice([f for f in FAULTS if self.faults[f] == fewest])

    async def _start(self):
        rada = self.rada
        self.model.key, self.model.otherwise["chat"] = KEY, self._reply
        self.model.checks_types = self.telegram.checks_replies = False
        rada.configure(
            telegram={"owners": OWNERS},
            model={"key_env": "MODEL_KEY"},
            limits={"daily_tokens": 10**12},
            memory={"read_budget": 2000},
        )
        guest = f"{{name: Eva, account: 'telegram:{GUEST}', daily_tokens: {10**12}}}"
        rada.write("people/people.yaml", f"people:\n  eva: {guest}\n")
        rada.write("people/eva/rada.yaml", "memory: {read_budget: 2000}\n")
        rada.write("people/eva/workspaces/coach/AGENTS.md", "You are the coach persona.")
        for home in HOMES:
            rada.write(
                f"{home}workspaces/coach/BOUNDARIES.md", "\n".join(["---", *_RULES, "---\n"])
            )
            rada.write(home + _PAGE, "## Board\n\n## Details\n\n## Story\n")
        for number in range(400):
            rada.write(f"../notes/{number}.md", "Seeds sprout in warm soil. " * 40)
        self._git("init --initial-branch=main")
        self._git("commit --allow-empty -m First")
        rada.env |= {"MODEL_KEY": KEY, "CLOCK_FILE": str(rada.write("../clock", "0"))}
        rada.env["PYTHONDONTWRITEBYTECODE"] = "1"  # A full disk would leave Python's cache torn.
        await self._join_a_laptop()
        rada.command = [sys.executable, str(Path(__file__).with_name("shifted_clock.py"))]
        await rada.start()
        await until(lambda: self.telegram.open_polls and self.phones[-1].messages)

    async def _join_a_laptop(self):
        rada = self.rada
        remote = str(rada.user / "remote.git")
        self._git(f"init --bare {remote}")
        (folder := rada.user / "laptop").mkdir()
        self.laptop = Rada(folder, self.telegram, self.model)
        rada.env["RADA_KEY"] = self.laptop.env["RADA_KEY"] = "a passphrase of my own"
        await self._command(rada, "sync", remote, "--machine", "server", "--serve-here")
        await self._command(self.laptop, "sync", remote, "--machine", "laptop")

    async def _command(self, machine, *words):
        result = await machine.run(*words)
        self.failed_commands += [(words, result)] * (result.code != 0)

    def _reply(self, request):
        """Acknowledges each message that it has not answered yet, and does what it asks."""
        if self._breaks:
            self._breaks -= 1
            return self.random.choice([Say(("Half",), finish=None), Raw([b"data: {\n\n"])])
        is_unsent = request.last.startswith("Not sent")
        asked = [one["content"] for one in request.messages if one["role"] == "user"]
        words = re.sub(r"(?s)<context>.*?</context>", "", asked[-1] if is_unsent else request.last)
        orders = re.findall(r"(?m)^do-(\w+)-(\d+)$", words)
        calls = [
            (tool, json.dumps(arguments))
            for kind, n in orders
            for tool, arguments in {
                "edit": {"edit_file": {"path": f"artifacts/{n}", "old": ".", "new": "x."}},
                "remind": {"remind": {"text": f"Ring {n}", "when": "1s"}},
                "confide": {
                    "remember": {
                        "topic": f"Secret {n}",
                        "text": _secret(n),
                        "quote": f"do-confide-{n}",
                    }
                },
                "remember": {
                    "remember": {
                        "topic": f"Fact {n}",
                        "text": "Kept",
                        "quote": f"do-remember-{n}",
                        "where": "details",
                    }
                },
            }.get(kind, {}).items()
        ]
        text = " ".join(f"ack-{n}." for _, n in orders) or f"Over {next(self.numbers)}."
        if is_unsent or not calls:
            return text
        return Say((), (*calls, ("answer", json.dumps({"text": text}))))

    def _act(self):
        kind = self.random.choice(
            ["say", "say", "edit", "remind", "remember", "tap", "tap", "hand"]
        )
        if kind == "tap":
            self._tap(self.random.choice(["Approve", "Approve", "Deny"]))
        elif kind == "hand":
            self.hand_rows.append(f"- By hand {next(self.numbers)}")
            with (self._any_home() / _PAGE).open("a") as page:
                page.write(f"{self.hand_rows[-1]}\n")
        else:
            self._send(kind)

    def _send(self, kind="say", phone=None):
        self.sent.append(number := str(next(self.numbers)))
        phone = phone or self.random.choice(self.phones)
        self.home_of[number] = next(home for home in HOMES if phone.user in HOMES[home])
        if kind == "edit":
            self.rada.write(self._artifact(number), ".")
        self.updates.append(phone.send(f"do-{kind}-{number}"))

    def _artifact(self, number):
        return f"{self.home_of[number]}workspaces/coach/artifacts/{number}"

    def _any_home(self):
        return self.rada.home / self.random.choice(list(HOMES))

    def _read_all(self, pattern):
        return "".join(self.rada.read(home + pattern) for home in HOMES)

    def _query_all(self, sql):
        return [row for home in HOMES for row in self.rada.query(sql, home)]

    def _tap(self, label):
        """Twice, as an unsure thumb does."""
        for card in self.telegram.messages:
            found = re.search(r"May I edit (\d+) in artifacts", card.text)
            is_card = any(label in one for one in card.buttons)  # A restore's list is none.
            if found and is_card and found[1] not in self.tapped:
                self.early_actions += [found[1]] * self._runs(found[1])
                self.tapped.add(found[1])
                self.approved |= {found[1]} if label == "Approve" else set()
                self.updates += [
                    self.telegram.phone(card.chat).press(card, label) for _ in range(2)
                ]
                return

    async def _fault_kill(self, meanwhile=lambda: None):
        await self.rada.kill()
        await asyncio.sleep(0.25)  # A request that was on its way still arrives.
        self.unknowable |= {phone.messages[-1].id for phone in self.phones if phone.messages}
        meanwhile()
        self._send()
        await self.rada.start()
        await until(lambda: self.telegram.open_polls, 60)

    async def _refuse(self, fault):
        """Counts only once a call has met it."""
        method = self.random.choice(["sendMessage", "sendMessage", "getUpdates"])
        self.telegram.faults[method].append(fault)
        self._send()
        await until(lambda: not self.telegram.faults[method], 60)

    async def _fault_429(self):
        await self._refuse(Refusal(429, "Too Many Requests: retry after 1", 1))

    async def _fault_502(self):
        await self._refuse(Refusal(502, ""))

    async def _fault_drop(self):
        await self._refuse("drop")

    async def _fault_replay(self):
        self._send()
        again = self.random.choice(self.updates[-20:])
        self.telegram.deliver({**again, "update_id": next(self.telegram.update_ids)})

    async def _fault_stream(self):
        self._breaks = 1
        self._send()
        await until(lambda: not self._breaks, 60)
        await until(lambda: not self._unanswered(), 60)  # Four in a row would rightly end a turn.

    async def _fault_disk(self):
        """The kernel refuses the process every write past a small size, some of them halfway."""
        pid, most = self.rada.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (self.random.randrange(2000), most))
        self._send()
        await asyncio.sleep(0.3)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (most, most))

    async def _fault_clock(self):
        self.offset = self.random.choice([-1, 1]) * self.random.choice([90, 3600, 90_000])
        self.rada.write("../clock", str(self.offset))

    def _git(self, words):
        command = ["git", "-c", "user.name=Eva", "-c", "user.email=eva@example.org", *words.split()]
        return subprocess.run(command, cwd=self.rada.home, env=self.rada.env, capture_output=True)

    async def _fault_git(self):
        begin, end = self.random.choice(
            [("switch --detach", "switch main"), ("bisect start", "bisect reset")]
        )
        # Not in the last milliseconds of a commit that Rada had begun, which it cannot take back.
        with await until(lambda: files.try_lock(self.rada.home / "run/git.lock"), 60):
            await until(lambda: self._git(begin).returncode == 0, 60)
        # A push that is under way still notes its end in refs/rada/, which is no commit.
        branches = "show-ref --head --heads"
        refs = self._git(branches).stdout.splitlines()
        self._send("remember")
        await until(lambda: not self._unanswered(), 60)
        await asyncio.sleep(0.6)
        self.intrusions += set(self._git(branches).stdout.splitlines()) - set(refs)
        await until(lambda: self._git(end).returncode == 0, 60)

    async def _fault_held(self):
        with closing(sqlite3.connect(self._any_home() / "run/rada.db", timeout=30)) as db:
            db.execute("BEGIN IMMEDIATE")
            self._send()
            await asyncio.sleep(0.4)

    async def _fault_index(self):
        with suppress(FileNotFoundError), (self._any_home() / "run/search.db").open("r+b") as file:
            file.seek(self.random.choice([0, 8192]))
            file.write(self.random.randbytes(40_000))
        self._send()

    async def _fault_deleted(self):
        """Rada writes it back."""
        home = self._any_home()
        for part in home.glob("run/rada.db*"):
            part.unlink(missing_ok=True)
        self._send()
        await until((home / "run/rada.db").exists, 60)

    async def _fault_damaged(self):
        """In a table whose loss breaks no promise, so that all the rest must be rescued."""

        def overwrite():
            home = self.random.choice(list(HOMES))
            sql = "SELECT rootpage FROM sqlite_master WHERE name = 'usage'"
            ((page,),) = self.rada.query(sql, home)
            self.rada.query("PRAGMA wal_checkpoint(TRUNCATE)", home)
            with (self.rada.home / home / "run/rada.db").open("r+b") as file:
                file.seek((page - 1) * 4096)
                file.write(b"\xff" * 4096)

        await self._fault_kill(overwrite)

    async def _fault_mcp(self):
        dying = f"import time; time.sleep({self.random.random():.2f})"
        self.rada.configure(mcp={"dead": {"command": [sys.executable, "-c", dying]}})
        self._send()
        await until(lambda: not self._unanswered(), 60)
        self.rada.configure(mcp={})

    async def _fault_notes(self):
        places = [self.rada.user / "notes", self.rada.home / "workspaces/coach/knowledge"]
        here, there = places if places[0].exists() else reversed(places)
        here.rename(there)
        self._send()

    async def _fault_erase(self):
        """The secret has an answer of its own, since a shared one would rightly go with it."""
        await until(lambda: not self._unanswered(), 60)
        self._send("confide", self.phones[0])
        await until(lambda: not self._unanswered(), 60)
        self.erased.append(number := self.sent.pop())
        self.updates.pop()
        words = ("forget", f"Secret {number}", "--yes")
        await self._sync()
        erasing = asyncio.create_task(self._command(self.rada, *words))
        for _ in range(2):
            await asyncio.sleep(self.random.random())
            self._act()
        await erasing

    async def _fault_restore(self):
        """The machine is lost just after a backup, with whatever work was under way."""
        rada, backup = self.rada, self.rada.user / "backup.tgz"
        # A killed process leaves its children to finish, and they must not meet the new home.
        process = psutil.Process(rada.process.pid)
        process.suspend()
        orphans = process.children(recursive=True)
        await rada.kill()
        await until(lambda: not any(map(_is_alive, orphans)), 60)
        await self._command(rada, "backup", str(backup), "--with-secrets")
        shutil.rmtree(rada.home)
        await self._command(rada, "restore", str(backup))
        backup.unlink()
        before = len(self.telegram.messages)
        await self._fault_kill()
        await self._go_on_with_all(before)

    async def _go_on_with_all(self, before):
        """A restore holds what was waiting, and asks afresh for each card."""
        old = self.telegram.messages[:before]
        self.unknowable |= {card.id for card in old if card.buttons and "May I edit" in card.text}
        pressed = set()

        def press():
            for listing in self.telegram.messages[before:]:
                for label, data in listing.buttons.items():
                    if "Go on" in label and data not in pressed:
                        pressed.add(data)
                        self.telegram.phone(listing.chat).press(listing, data=data)
            return not self._unanswered()

        await until(press, 60)

    async def _fault_laptop(self):
        self.hand_rows.append(f"- By hand {next(self.numbers)}")
        with (self.laptop.home / _PAGE).open("a") as page:
            page.write(f"{self.hand_rows[-1]}\n")
        await self._command(self.laptop, "sync")
        self._send("remember")
        await self._sync()

    async def _sync(self):
        for machine in (self.rada, self.laptop):
            await self._command(machine, "sync")

    def _secrets_left(self):
        """Looks at every byte of both machines, and at every object of their git."""
        held = b""
        for home in (self.laptop.home, *(self.rada.home / one for one in HOMES)):
            held += b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
            objects = ["git", "cat-file", "--batch-all-objects", "--batch"]
            held += subprocess.run(objects, cwd=home, capture_output=True, check=True).stdout
        return [number for number in self.erased if _secret(number).encode() in held]

    async def _settle(self):
        await until(lambda: not self._unanswered() and not self.telegram.updates, 60)
        waiting = (
            "SELECT 1 FROM inbox WHERE status = 'waiting' UNION ALL SELECT 1 FROM outbox"
            " UNION ALL SELECT 1 FROM unlogged"
        )
        for days in (2, 3):
            self.rada.write("../clock", str(days * 86400))
            await asyncio.sleep(1)
        await until(lambda: not self._query_all("SELECT 1 FROM outbox WHERE status = 'waiting'"))
        await self.rada.restart()
        unrung = re.compile(r"(?m)^- \[ \](?!.*, rang )")
        await until(lambda: not unrung.search(self._read_all("state/reminders.md")), 60)
        await until(lambda: not self._query_all(waiting), 60)
        await self.rada.kill()
        await self._sync()

    def _runs(self, number):
        return self.rada.read(self._artifact(number)).count("x")

    def _unanswered(self):
        texts = "".join(message.text for message in self.telegram.messages)
        return set(self.sent) - set(re.findall(r"ack-(\d+)\.", texts)) - self._broken_off()

    def _broken_off(self):
        """A restore names the messages that it was answering, and does not go on with them."""
        texts = "\n".join(message.text for message in self.telegram.messages)
        return set(re.findall(r"Your message: do-\w+-(\d+) – I was answering it", texts))

    def _strays(self):
        strays = []
        for home, users in HOMES.items():
            shown = "\n".join(one.text for one in self.telegram.messages if one.chat in users)
            held = self.rada.read(f"{home}state/**/*.md") + self.rada.read(f"{home}run/logs/*")
            numbers = re.findall(r"(?:ack-|do-\w+-|Ring |Fact )(\d+)", shown + held)
            strays += [number for number in numbers if self.home_of[number] != home]
        return strays

    def _outcome(self):
        """What was done, and each promise with the cases that break it."""
        rada, shown = self.rada, self.telegram.messages
        edits = [number for number in self.sent if rada.read(self._artifact(number))]
        page, logs = (
            self._read_all(_PAGE).splitlines(),
            Counter(
                re.findall(r"(?m)^> do-\w+-(\d+)$", self._read_all("state/conversations/*/*.md"))
            ),
        )
        texts = "\n".join(message.text for message in shown)
        copies = {}
        for message in (one for one in shown if "restored from a backup" not in one.text):
            for mark in _SENT_ONCE.findall(message.text):
                copies.setdefault(mark, []).append(message.id)
        repeated = [number for ids in copies.values() for number in ids[:-1]]
        excused = self.unknowable | self.telegram.dropped
        written = self._read_all("run/logs/*") + rada.output
        done = {
            "messages": len(self.sent),
            "cards tapped": len(self.tapped),
            "actions run": sum(map(self._runs, edits)),
            "reminders": len(set(re.findall(r"⏰ Ring \d+", texts))),
            "hand edits": len(self.hand_rows),
            "answers that a restore broke off": len(self._broken_off()),
            "erasures": len(self.erased),
            "duplicates": len(set(repeated)),
        }
        return done, {
            "a message unanswered": sorted(self._unanswered()),
            "half an answer standing": re.findall("Half", texts),
            "an action run twice": [n for n in edits if self._runs(n) > 1],
            "an action without its tap": self.early_actions
            + [n for n in edits if self._runs(n) and n not in self.approved],
            "a reminder lost": [
                n for n in re.findall(r"[:·] (Ring \d+)", texts) if f"\n⏰ {n}" not in texts
            ],
            "a hand edit or a fact lost": [row for row in self.hand_rows if row not in page]
            + [
                n
                for n in re.findall(r"(?:Remembered:|·) (Fact \d+)", texts)
                if f"**{n}**" not in str(page)
            ],
            "a file torn": [
                line for line in page if not re.fullmatch(rf"|## \w+|- By hand \d+|{_ROW}.*", line)
            ]
            + [n for n in edits if rada.read(self._artifact(n)) not in (".", "x.")]
            + [row for row in self._query_all("PRAGMA integrity_check") if row != ("ok",)],
            "a message not logged exactly once": [n for n in self.sent if logs[n] != 1],
            "one person's words with another": self._strays(),
            "an erased word left": self._secrets_left(),
            "a command that failed": self.failed_commands,
            "a commit during the person's work in git": self.intrusions,
            "a secret in a log": [
                secret for secret in (KEY, TOKEN.partition(":")[2]) if secret in written
            ],
            "a duplicate of a send that was known to have arrived": [
                (one.id, one.text) for one in shown if one.id in set(repeated) - excused
            ],
        }
