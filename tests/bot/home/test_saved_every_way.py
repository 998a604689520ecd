"""Every file that a person edits, saved in each way that people do, and broken while serving."""

import re
from datetime import UTC, datetime

import pytest

from bot.app.features import build
from bot.conversation.prompt import join
from bot.features.calendar import sources
from bot.features.calendar.settings import CALENDARS
from bot.home.home import Home
from tests.fakes.model import call
from workspaces.probes import load_probes
from workspaces.tasks import load_tasks

pytestmark = pytest.mark.slow

NO_TEXT = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
OWN = "workspaces/ucetni"
FILES = {
    "rada.yaml": (
        'timezone: "Europe/Prague"\nquiet_hours: 22:00-06:00\ndefault_persona: no\n# Přepiš mě\n'
        "model:\n  api: anthropic\n  name: b\n"
        "memory:\n  embeddings: no\n  read_budget: 9000\n"
        "calendars:\n  rodina:\n    path: rodina.ics\n"
    ),
    "rada.local.yaml": 'machine: "stůl-u-dveří"\nmemory:\n  read_budget: 8000\n',
    ".env": '# Přístupové klíče\nsome_key="a b"\n',
    f"{OWN}/AGENTS.md": (
        '---\ntitle: "Účetní: daně"\ncouncil: no\nmodel:\n  name: a:8b\n---\nPiš stručně.\n'
    ),
    f"{OWN}/SOUL.md": "Přísná a věcná.\n",
    f"{OWN}/MEMORY.md": "- Přiznání se podává v březnu.\n",
    f"{OWN}/BOUNDARIES.md": (
        '---\ntools: [read_file]\nnever: ["/srv/Příjmy ř"]\n'
        "network: no\nconfirm:\n  files_over: 3\n---\n"
    ),
    f"{OWN}/HEARTBEAT.md": (
        '---\nevery: 2h\nhours: 08:00-22:00\njobs:\n  - name: měsíc\n    cron: "0 9 1 * *"\n'
        '    do: "Sečti: příjmy"\ncalendar:\n  brief: 07:30\n---\n- [ ] Přišla faktura?\n'
    ),
    f"{OWN}/PROBES.md": '## Co děláš při daních?\nmust: "daně", účty\n',
    f"{OWN}/skills/dph/SKILL.md": (
        '---\nname: dph\ndescription: "Když: přijde DPH"\n---\nSpočítej.\n'
    ),
    f"{OWN}/tasks/a.md": "# Přiznání\nstatus: čeká\n",
    "state/profile.md": "# Profil\n- **Město**: Třebíč\n  blízko řeky\n",
    "state/pages/ucetni.md": "## board\n- **Příjem**: 40 000\n\n## details\n- **Dřív**: méně\n",
    "state/stream/2027-01.md": "## 2027-01-05T09-14-03 · ucetni\nŘešili přiznání.\n",
    "rodina.ics": (
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nuid:1\nsummary:Zubař: děti\nDTSTART:20270106T090000Z\n"
        "END:VEVENT\nEND:VCALENDAR\n"
    ),
}
WAYS = {
    **{
        name: lambda text, name=name: text.encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1250")
    },
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs": lambda text: re.sub("(?m)^(  )+", lambda s: "\t" * (len(s[0]) // 2), text).encode(),
    "capitals": lambda text: re.sub(
        r"(?m)^[ -]*\w+(?=[:=])|^## (board|details)", lambda key: key[0].upper(), text
    ).encode(),
    "smart quotes": lambda text: re.sub(r'"(.*?)"', r"„\1“", text).encode(),
    "no quotes": lambda text: text.replace('"', "").encode(),
    "names": str.encode,
}


async def understood(root, way):
    for name, text in FILES.items():
        path = root / name
        if way == "names" and path.name not in ("rodina.ics", "2027-01.md", "a.md"):
            path = path.with_name(path.name.swapcase())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(WAYS.get(way, str.encode)(text))
    parts = build(home := Home(root))
    persona, year = (
        parts.personas.get("ucetni"),
        [datetime(y, 1, 1, tzinfo=UTC) for y in (2027, 2028)],
    )
    facts = (
        *(
            home.settings,
            home.secret("SOME_KEY"),
            home.model_for(persona),
            home.heartbeat("ucetni"),
        ),
        *(persona.title, persona.on_council, persona.boundaries, persona.problems),
        join(
            [*(prompt := parts.prompts.of(persona)).identity, *prompt.fresh_read_set()]
        ).expandtabs(2),
        load_probes(next(persona.folder.glob("[pP]*"))),
        [(task.title, task.status) for task in load_tasks(persona.folder)[0]],
        list(map(str, (await sources.read(home, home.setting(CALENDARS)["rodina"], *year)).events)),
    )
    await parts.aclose()
    return [repr(fact).replace(str(root), "") for fact in facts]


@pytest.mark.parametrize("way", WAYS)
async def test_a_whole_home_reads_the_same_however_it_was_saved(tmp_path, way):
    clean = await understood(tmp_path / "clean", None)
    assert all(word in str(clean) for word in ("Zubař", "Třebíč", "read_budget=8000", "Sečti: př"))
    assert await understood(tmp_path / "saved", way) == clean


@pytest.mark.parametrize(
    ("name", "good", "broken"),
    [
        ("workspaces/coach/AGENTS.md", "Kept words.", "---\ntitle: [\n---\nNew."),
        ("workspaces/coach/AGENTS.md", "Kept words.", "---\nmodel: &a {fallback: *a}\n---\nNew."),
        ("workspaces/coach/AGENTS.md", "Kept words.", "---\nmodel: {context: lots}\n---\nNew."),
        ("workspaces/coach/SOUL.md", "Kept words.", NO_TEXT),
        ("state/profile.md", "- Kept words.", NO_TEXT),
        ("rada.local.yaml", "model: {name: Kept words.}", "model: {nmae: b}"),
    ],
)
async def test_a_broken_edit_keeps_the_last_good_version_and_says_so_once(
    rada, attempt, model, name, good, broken
):
    rada.write(name, good)
    await attempt()
    rada.write(name, broken)
    _, (notice, answer) = await attempt()
    assert name in notice.body and "last good version" in notice.body
    assert answer.body == "Fine." and "Kept words." in model.asked()[-1].everything
    assert len((await attempt())[1]) == 1


async def test_broken_boundaries_never_fall_back_and_a_broken_checklist_goes_on(
    rada, attempt, live, model
):
    rada.write("workspaces/coach/HEARTBEAT.md", "---\nevery: 1h\nmax_every: 1h\n---\n- Look")
    await live("2027-03-10T10:01")
    rada.write("workspaces/coach/HEARTBEAT.md", "---\nevery: often\n---\n- Look")
    (notice,) = await live("2027-03-10T11:02")
    assert "line 2" in notice.body and len(model.asked("heartbeat")) == 2
    rada.bound("coach", "tools: [read_file", "never: [artifacts]")
    assert "every tool is off" in (await attempt(call("read_file", path="AGENTS.md")))[0]
