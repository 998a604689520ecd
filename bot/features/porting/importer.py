"""Plans the import of a persona that was written for another program."""

import os
import re
from datetime import date
from pathlib import Path, PurePosixPath

from bot.core.trees import Tree, text_of
from bot.features.porting import identity
from bot.features.porting.layouts import PAGE, Found
from bot.features.porting.plan import ORIGINALS, Plan
from bot.features.porting.profile_offer import USER_NOTES
from bot.features.skills import foreign
from common.front_matter import split_page
from workspaces.skills import parse_skill
from workspaces.text import FileError, decode, fold

_SKILL = re.compile(r"((?:(?:\.\w+/)?skills|umiejetnosci)(?:/[^/]+)+)/skill\.md")
_MEMORY = re.compile(r"(?:(?:\.agents/)?memory|memories|pamiec)/(.+)")
_LINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")


def plan_import(found: Found, name: str, today: date) -> Plan:
    """Raises FileError if the instructions themselves cannot be read."""
    tree = found.tree
    plan = Plan(name, str(found.path), left=dict(found.tree.left))
    _identity(found, plan)
    take_skills(plan, tree, today)
    for source in tree.files:
        if source not in plan.moves and source not in plan.left:
            origin = f"(Imported from {found.layout}, {found.path.name}/{source}, on {today}.)"
            _place(plan, source, tree.files[source], origin)
    for source, target in tree.links.items():
        why = f"it is a link to {target}"
        if "projects/" in source:
            why += "; to let it read that, list it under `projects` in BOUNDARIES.md"
        plan.left.setdefault(source, why)
    if any(path.lower().startswith("tasks/") for path in plan.files):
        identity.open_own_files(plan)
    if "BOUNDARIES.md" not in plan.files:
        plan.notes.append(
            "It has no boundaries file, so it can only talk and remember. To let it open its own "
            "files, write `tools: [read_file, list_files]` between two --- lines in BOUNDARIES.md."
        )
    _keep_paths_leading_somewhere(plan)
    unlink_dead(plan, set())
    plan.keep_originals(tree)
    return plan


def take_skills(plan: Plan, tree: Tree, today: date) -> None:
    """Takes skills from any depth. One that cannot be read is kept among the originals."""
    mains = [path for path in tree.files if _SKILL.fullmatch(fold(path)) and path not in plan.moves]
    names = {
        parse_skill(plan.text(p), Path(p)).name for p in plan.files if _SKILL.fullmatch(p.lower())
    }
    # The deepest first, so that a skill inside another's folder is not taken for its file.
    for folder in sorted((os.path.dirname(main) for main in mains), key=lambda f: -f.count("/")):  # noqa: PTH120
        own = {
            p: data for p, data in tree.under(folder).items() if f"{folder}/{p}" not in plan.moves
        }
        place = f"skills/{PurePosixPath(folder).name.lstrip('._') or 'skill'}"
        if f"{place}/SKILL.md" in plan.files:
            place = f"skills/{foreign.slug(folder)}"
        try:
            files = foreign.adapted(own, place, f"{plan.origin}/{folder}", today)
            name = parse_skill(files["SKILL.md"].decode(), Path(place, "SKILL.md")).name
            if name in names or f"{place}/SKILL.md" in plan.files:
                raise FileError(Path(folder), f"another skill is called {name} too.")
            names.add(name)
        except FileError as error:
            plan.notes.append(
                f"The skill in {folder} is only kept in {ORIGINALS}/: {error.problem}"
            )
            files = own
            place = f"{ORIGINALS}/{folder}"
        plan.files |= {f"{place}/{path}": data for path, data in files.items()}
        plan.moves |= {f"{folder}/{p}": f"{place}/{p if p in files else 'SKILL.md'}" for p in own}


def unlink_dead(plan: Plan, logs: set[str]) -> None:
    """In its memory, a `[[link]]` to a page that has not come along becomes plain words."""
    known = [
        f"/{fold(p.removesuffix('.md'))}"
        for p in plan.files
        if re.match(r"(memory/|knowledge/|\w+\.md$)", p)
    ]
    dead: set[str] = set()

    def judge(link: re.Match[str]) -> str:
        page = re.split(r"[|#]", link[1])[0].strip().removesuffix(".md")
        if page in logs or any(path.endswith(f"/{fold(page)}") for path in known):
            return link[0]
        dead.add(link[0])
        return link[1].rpartition("|")[2]

    for path in plan.files:
        if path in ("AGENTS.md", "SOUL.md", "MEMORY.md") or re.fullmatch(r"memory/.*\.md", path):
            text = plan.text(path)
            plain = _LINK.sub(judge, text)
            if plain != text and path != "AGENTS.md":
                plan.files[path] = plain.encode()
    if dead:
        plan.notes.append(f"These links lead to nothing that came along: {', '.join(sorted(dead))}")


def _identity(found: Found, plan: Plan) -> None:
    tree = found.tree
    keys: dict[str, str] = {}

    def text(name: str) -> str:
        return decode(tree.files[name], found.path / name)

    if soul := tree.find("SOUL.md"):
        plan.append(soul, "SOUL.md", text(soul))
    if labels := tree.find("IDENTITY.md"):
        keys, rest = identity.labelled(text(labels))
        plan.append(labels, "SOUL.md", rest)
    bridge = tree.find("CLAUDE.md")
    if bridge and all(word.startswith("@") for word in text(bridge).split()):
        plan.left[bridge] = f"it only points to {' '.join(text(bridge).split())}"
        bridge = None
    source = tree.find("AGENTS.md") or bridge
    written = text(source) if source else f"You are {keys.get('title', plan.name)}.\n"
    heading = re.search(r"(?m)^# +(.+)", split_page(written)[1])
    if heading and found.layout == PAGE and identity.as_title(heading[1]):
        keys["title"] = identity.as_title(heading[1])
    plan.put(source or "(no instructions)", "AGENTS.md", identity.instructions(plan, written, keys))


def _place(plan: Plan, source: str, data: bytes, origin: str) -> None:
    lower = fold(source)
    text = text_of(data)
    remembered = _MEMORY.fullmatch(lower)
    name = remembered[1] if remembered else lower
    if lower.startswith(("state/", "skills/")):
        # A persona writes only in artifacts/, and each folder in skills/ has to be a skill.
        plan.put(source, f"artifacts/{source}", data)
    elif text is None:
        if lower.endswith(".md"):
            plan.notes.append(f"{source} is not used: its encoding is unclear. Save it as UTF-8.")
        plan.put(source, f"{ORIGINALS}/{source}" if lower.endswith(".md") else source, data)
    elif name in ("memory.md", "user.md"):
        entries = re.sub(r"(?m)^\s*§\s*$", "", text)
        plan.append(
            source, "MEMORY.md" if name == "memory.md" else USER_NOTES, f"{origin}\n{entries}"
        )
    elif remembered:
        path = PurePosixPath("memory", *source.split("/")[-1 - name.count("/") :])
        if path.suffix.lower() == ".md":
            body = split_page(text)[1]
            plan.put(
                source, str(path.with_suffix(".md")), f"{text.removesuffix(body)}{origin}\n{body}"
            )
        else:  # `recall` reads .txt, and not .jsonl.
            plan.put(source, f"{path}.txt" if path.suffix == ".jsonl" else str(path), data)
    elif lower in ("granice.md", "boundaries.md") and "BOUNDARIES.md" not in plan.files:
        plan.put(source, "BOUNDARIES.md", identity.boundaries(plan, text))
    elif lower in ("granice.md", "boundaries.md"):
        plan.append(source, "BOUNDARIES.md", text)
    elif lower == "heartbeat.md":
        plan.put(source, "HEARTBEAT.md", identity.checklist(plan, text))
    elif lower in ("tools.md", "boot.md", "bootstrap.md"):
        plan.put(source, f"knowledge/{source}", text)
        if lower != "tools.md":
            plan.notes.append(f"{source} is kept as knowledge, and never run.")
    else:
        if not lower.startswith(("knowledge/", "tasks/", "artifacts/", "probes.md")):
            plan.notes.append(f"{source} is copied as it is: Rada has no use of its own for it.")
        plan.put(source, source, data)


def _keep_paths_leading_somewhere(plan: Plan) -> None:
    """A file that has moved, and that the texts name, leaves a link at its old path."""
    texts = "\n".join(
        plan.text(path) for path in plan.files if path.endswith(".md") and "memory/" not in path
    )
    texts = re.sub(r"(?m)^\(Imported from .*", "", texts)
    for source, target in plan.moves.items():
        folders = PurePosixPath(source).parent.parts
        mention = f"{folders[0]}/" if len(folders) == 1 else "/".join(folders[:2])
        is_named = source in texts or (mention and mention in texts)
        is_free = fold(source) != fold(target) and not fold(source).startswith("skills/")
        if is_named and is_free and source not in plan.files:
            plan.links[source] = target
