"""Writes a persona as a folder that other programs open, and reads such a folder back."""

import hashlib
import json
import os
import re
from datetime import date
from pathlib import Path

from bot.core.trees import Tree, is_inside, read_tree, text_of
from bot.features.porting import identity, importer
from bot.features.porting.layouts import MANIFEST, Found
from bot.features.porting.plan import ORIGINALS, Plan
from bot.features.porting.profile_offer import USER_NOTES
from bot.features.skills import foreign
from state.files import numbered
from state.logs import ID_PATTERN
from state.store import Store
from workspaces.persona import Persona
from workspaces.skills import ORIGIN, load_skills, parse_skill
from workspaces.text import FileError, read_text

VERSION = 1
_SKILLS = ".agents/skills"
_STATE = ".rada-state"
_PERSONAL = re.compile(
    rf"artifacts/(received|results)/.*|{USER_NOTES}|{ORIGINALS}/(.*/)?user\.md\.txt", re.IGNORECASE
)
_MARK = "\n<!-- Rada's export adds what follows, for programs that read only this file. -->\n"
_END = "<!-- The end of what the export adds. -->\n"
_POINTERS = {
    "BOUNDARIES.md": "Keep to BOUNDARIES.md: use only the tools, folders and hosts that it lists.",
    "SOUL.md": "Read SOUL.md for your temperament.",
    "MEMORY.md": "Read MEMORY.md for your lessons; each [[name]] in it is a file in memory/.",
}


def exported(store: Store, persona: Persona, with_state: bool, with_secrets: bool) -> Tree:
    """Gives the export. Each of its links leads from one path in it to another."""
    tree = read_tree(persona.folder, with_secrets=with_secrets)
    for name in [name for name in tree.files if _PERSONAL.fullmatch(name) and not with_state]:
        del tree.files[name]
        tree.left[name] = "it is personal"
    links = {n: os.path.normpath(Path(n).parent / to) for n, to in tree.links.items()}
    tree.links = {name: to for name, to in links.items() if to in tree.files}
    tree.left |= {name: "it is a link" for name in links if name not in tree.links}
    manifest = {"version": VERSION, "name": persona.name, "links": dict(tree.links)}
    moved = _move_skills(persona, tree, with_secrets)
    present = {name: tree.find(name) for name in _POINTERS if tree.find(name)}
    main = tree.find("AGENTS.md") or "AGENTS.md"
    tree.files.pop(main, None)
    pointers = "".join(f"{_POINTERS[name]}\n" for name in present)
    # Some programs put only this file into the prompt, so the boundaries stand in it.
    rules = persona.boundaries
    limits = f"Use only tools like these: {', '.join(rules.tools) or 'none but memory'}."
    own = "\n".join(["\n# Boundaries", limits, rules.network.describe(), rules.describe(), _END])
    added_text = _MARK + pointers + (own if "BOUNDARIES.md" in present else "")
    tree.files["AGENTS.md"] = (read_text(persona.folder / main) + added_text).encode()
    bridges = {
        "CLAUDE.md": "".join(f"@{name}\n" for name in ("AGENTS.md", *present.values())),
        "IDENTITY.md": f"- **Name:** {persona.title}\n",
    }
    added = [name for name in bridges if not tree.find(name)]
    tree.files |= {name: bridges[name].encode() for name in added}
    tree.links[".claude/skills"] = _SKILLS
    if with_state:
        tree.files |= _state(store, persona)
    manifest |= {"added": added, "skills": moved}
    tree.files[MANIFEST] = json.dumps(manifest, indent=1, ensure_ascii=False).encode()
    return tree


def plan_return(found: Found, name: str | None, shared_skills: Path, today: date) -> Plan:
    """Takes back what the export added, and keeps whatever was changed there since."""
    tree = found.tree
    try:
        manifest = json.loads(text_of(tree.files.pop(MANIFEST)) or "")
        if manifest["version"] > VERSION:
            raise FileError(found.path / MANIFEST, "was written by a newer Rada. Upgrade Rada.")
        plan = Plan(name or str(manifest["name"]), str(found.path), left=dict(tree.left))
        plan.links = {a: b for a, b in manifest["links"].items() if is_inside(a) and is_inside(b)}
        plan.left |= dict.fromkeys(manifest["added"], "the export added it for other programs")
        known = {skill.text for skill in load_skills(shared_skills)[0]}
        for folder, facts in manifest["skills"].items():
            _return_skill(plan, tree, f"{_SKILLS}/{folder}", facts, known, today)
    except (ValueError, KeyError, TypeError, AttributeError):
        fix = "Delete it to import the folder as another program's."
        raise FileError(found.path / MANIFEST, f"is damaged. {fix}") from None
    importer.take_skills(plan, tree, today)
    plan.left |= {n: "it is a link" for n in tree.links if n not in (*plan.links, ".claude/skills")}
    for source, data in tree.files.items():
        if source not in plan.moves and source not in plan.left:
            _return_file(plan, source, data)
    if "AGENTS.md" not in plan.files:
        raise FileError(found.path, "has no AGENTS.md. Export the persona again.")
    importer.unlink_dead(plan, {Path(path).stem for path in plan.state})
    return plan


def _move_skills(persona: Persona, tree: Tree, with_secrets: bool) -> dict[str, dict[str, str]]:
    moved: dict[str, dict[str, str]] = {}
    for skill in {skill.name: skill for skill in persona.skills}.values():
        base = foreign.slug(skill.name)
        folder = skill.path.parent
        name = next(name for name in numbered(base) if name not in moved)
        files = read_tree(folder, with_secrets=with_secrets).files
        is_own = folder.is_relative_to(persona.folder)
        if is_own:
            for path in files:
                tree.files.pop(f"skills/{folder.name}/{path}", None)
        files.pop(skill.path.name, None)
        files.pop(ORIGIN, None)
        files["SKILL.md"] = foreign.by_specification(skill, name).encode()
        tree.files |= {f"{_SKILLS}/{name}/{path}": data for path, data in files.items()}
        digest = hashlib.sha256(files["SKILL.md"]).hexdigest()
        moved[name] = {
            "folder": folder.name,
            "text": skill.text,
            "sha256": digest,
            "shared": "" if is_own else "yes",
        }
    return moved


def _return_skill(
    plan: Plan, tree: Tree, source: str, facts: dict[str, str], shared: set[str], today: date
) -> None:
    """A skill that was edited since is left to be taken like any other program's."""
    files = tree.under(source)
    place = f"skills/{facts['folder']}"
    is_unchanged = hashlib.sha256(files.get("SKILL.md", b"")).hexdigest() == facts["sha256"]
    if not is_unchanged or not re.fullmatch(r"[^./][^/]*", facts["folder"]):
        return
    if facts["shared"] and facts["text"] in shared:
        for path in files:
            del tree.files[f"{source}/{path}"]
        plan.left[source] = "all your personas have that skill already"
        return
    parse_skill(facts["text"], Path(place, "SKILL.md"))
    for path, data in files.items():
        plan.put(
            f"{source}/{path}", f"{place}/{path}", facts["text"] if path == "SKILL.md" else data
        )
    plan.files[f"{place}/{ORIGIN}"] = foreign.origin_record(f"{plan.origin}/{source}", today)


def _return_file(plan: Plan, source: str, data: bytes) -> None:
    text = text_of(data) or ""
    if source.startswith(f"{_STATE}/"):
        name = Path(source).stem
        if re.fullmatch(rf"page|stream|{ID_PATTERN}", name):
            plan.state[name] = text
            plan.moves[source] = "state/"
        else:
            plan.left[source] = "it is no page, log or journal"
    elif source == "AGENTS.md":
        own, _, after = text.partition(_MARK)
        after = after.rpartition(_END)[2]
        own += "".join(f"{line}\n" for line in after.splitlines() if line not in _POINTERS.values())
        has_keys = own.lstrip().startswith(("-", "—", "–"))
        plan.put(source, source, identity.instructions(plan, own, {}) if has_keys else own)
    elif source == "USER.md":
        plan.append(source, USER_NOTES, text)
    else:
        review = {"boundaries.md": identity.boundaries, "heartbeat.md": identity.checklist}
        if source.lower() in review and text.lstrip().startswith(("-", "—", "–")):
            review[source.lower()](plan, text)
        plan.put(source, source, data)


def _state(store: Store, persona: Persona) -> dict[str, bytes]:
    """Gives its page, logs and journal entries, and the profile where OpenClaw looks for one."""
    own = [
        path.stem for path in store.logs.all() if store.logs.persona_of(path.stem) == persona.name
    ]
    entries = (entry for entry in store.stream.entries() if entry.conversation in own)
    texts = {
        f"{_STATE}/page.md": read_text(store.pages.of(persona.name)),
        f"{_STATE}/stream.md": "\n\n".join(map(str, entries)),
        "USER.md": (read_text(store.pages.profile) if persona.shared_memory else ""),
        **{f"{_STATE}/{name}.md": store.logs.text(name) for name in own},
    }
    return {name: text.encode() for name, text in texts.items() if text}
