"""Turns other programs' AGENTS.md, IDENTITY.md, boundaries and checklists into Rada's."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from bot.features.porting import checklists
from bot.features.porting.plan import Plan
from bot.home.model_settings import ModelSettings, override_model
from bot.support.proxies import is_loopback
from common.front_matter import join_page, split_page
from workspaces import typed
from workspaces.boundaries import parse_boundaries
from workspaces.fields import Fields
from workspaces.frontmatter import parse_page
from workspaces.persona import FrontMatter
from workspaces.schedule import parse_heartbeat
from workspaces.text import FileError

_LABEL = re.compile(r"\s*(?:[-*+] +)?[*_]*([^*_:#]{1,40}?)[*_]*:[*_]*(?:\s+|$)(.*)")
_HINT = r"[_*]+\(.*\)[_*]+"
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*|[_*`]*(\(.*\)|\[.*\]|<.*>|\$?\{.*\})[_*`]*|_\S+ \S+ .*_"
    r"|[\W_]*(tb[ad]|to ?do|n/?a|none|unset|unknown|unnamed|not set( yet)?|x{3,}|placeholder"
    r"|(your|agent|the)[ _]name([ _]here)?|name[ _]here|(fill|pick|choose|insert|enter) .*)[\W_]*"
)
_LONGEST_TITLE = 60
_STRICTEST = """\
---
# The text below is in the prompt, but only these keys are enforced. To widen them, list tools
# such as [read_file, list_files, write_file], folders under read and write, and hosts under
# network. With confirm_above: write, remembering needs no tap. See Rada's docs/boundaries.md.
tools: []
read: []
write: []
network: none
confirm_above: read
---
"""
_OWN_FILES = _STRICTEST.replace(
    "tools: []", "tools: [read_file, list_files, write_file, edit_file]"
).replace("confirm_above: read", "confirm_above: write")
_ARE_PROSE = (
    "Its boundaries are prose. They are in its prompt, and it gets the strictest settings: "
    "no files, no network, and a tap for every change. BOUNDARIES.md says how to widen them."
)


def instructions(plan: Plan, text: str, keys: dict[str, str]) -> str:
    """Front matter that is not Rada's own, or that would send keys elsewhere, becomes a comment."""
    front, body = split_page(text)
    if front is not None and _is_harmless(text) and not _has_unfilled_title(front):
        return text
    if front:
        plan.notes.append("The front matter of AGENTS.md is kept as a comment, and has no effect.")
        with suppress(FileError):
            fields = Fields.parse(front, Path())
            keys = {"title": as_title(fields.text("title")), "emoji": fields.text("emoji"), **keys}
            keys |= {key: fields.text(key) for key in ("shared_memory", "private", "sensitive")}
    lines = "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in keys.items() if v)
    comment = f"<!--\n{front.replace('-->', '-- >')}-->\n" if front else ""
    return join_page(lines, f"{comment}{body.strip()}\n")


def labelled(text: str) -> tuple[dict[str, str], str]:
    """Returns the title and emoji of IDENTITY.md, and all its lines but the unfilled labels."""
    keys: dict[str, str] = {}
    kept = []
    # A value may stand on the line under its label.
    text = re.sub(r"(?m)(:\*\*|\*\*:)[^\S\n]*\n[^\S\n]+(?=[^\s*+-]|\*\()", r"\1 ", text)
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        label = _LABEL.fullmatch(line)
        if re.fullmatch(r"# IDENTITY(\.md)?\s*", line):
            continue
        if label:
            is_unfilled = re.fullmatch(rf"({_HINT})?\s*", label[2])
            has_items = following.strip() and _indent(following) > _indent(line)
            if is_unfilled and not has_items and "**" in line and re.match(r"\s*[-*+] ", line):
                continue
            value = re.sub(_HINT, "", label[2]).strip()
            name = label[1].strip().lower()
            if name == "name" and as_title(value):
                keys.setdefault("title", as_title(value))
            elif name == "emoji" and _is_emoji(value):
                keys.setdefault("emoji", value)
        kept.append(line)
    return keys, "\n".join(kept)


def as_title(text: str) -> str:
    """Returns a name without its markup, or "" for what a template has in its place."""
    text = re.sub(r"<!--.*?-->", "", text).strip()
    is_unfilled = _PLACEHOLDER.fullmatch(text) or re.search(r"\{\{|\$\{|^[_*]*\(", text)
    return "" if is_unfilled or len(text) > _LONGEST_TITLE else text.strip("*_` ")


def _is_emoji(text: str) -> bool:
    return 0 < len(text) < 12 and not text.isascii() and not re.search(r"[^\W\d]|[…—–]", text)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def open_own_files(plan: Plan) -> None:
    """A project works from its tasks. Boundaries that came as Rada's own keys stay as they are."""
    text = plan.text("BOUNDARIES.md") if "BOUNDARIES.md" in plan.files else _STRICTEST
    if text.startswith(_STRICTEST):
        plan.files["BOUNDARIES.md"] = (_OWN_FILES + text.removeprefix(_STRICTEST)).encode()
        plan.notes = [note for note in plan.notes if note != _ARE_PROSE]
        plan.notes.append(
            "It can read its own folder, and write in its tasks/, artifacts/ and knowledge/. "
            "It has no other files and no network. BOUNDARIES.md says how to widen that."
        )


def boundaries(plan: Plan, text: str) -> str:
    front = split_page(text)[0]
    if front is not None:
        with suppress(FileError):
            parse_boundaries(text, Path("BOUNDARIES.md"))
            keys = [f"  {line}" for line in front.splitlines() if not line.startswith("#")]
            plan.notes.append("\n".join(["It brings its own boundaries. Check them:", *keys]))
            return text
    plan.notes.append(_ARE_PROSE)
    return _STRICTEST + text


def checklist(plan: Plan, text: str) -> str:
    """The checklist stays off, and the schedule that its words suggest is commented out."""
    if split_page(text)[0] is not None:
        with suppress(FileError):
            heartbeat = parse_heartbeat(text, Path("HEARTBEAT.md"))
            if heartbeat.jobs or (heartbeat.every and heartbeat.checklist):
                plan.notes.append("It brings its own schedule, which is on. See HEARTBEAT.md.")
            return text
    proposal = checklists.suggested_keys(text)
    shown = "".join(f"\n  {line}" for line in proposal)
    plan.notes.append(
        "Its checklist is off. To confirm this schedule, "
        f"remove each `# ` at the top of HEARTBEAT.md:{shown}"
    )
    plan.schedule = shown, join_page("\n".join(proposal), text)
    return join_page("".join(f"# {line}\n" for line in proposal), text)


def _has_unfilled_title(front: str) -> bool:
    title = Fields.parse(front, Path()).text("title")
    return bool(title and _PLACEHOLDER.fullmatch(title))


def _is_harmless(text: str) -> bool:
    """Another server, or another key, would get the person's memory at the first message."""
    try:
        section = typed.read(parse_page(text, Path())[0], FrontMatter).model
        model = override_model(ModelSettings("openai", "http://localhost", "any"), section)
    except FileError:
        return False
    host = urlsplit(model.base_url).hostname or ""
    is_near = model.api == "local" or is_loopback(host) or "base_url" not in section
    return is_near and not any(key in section for key in ("key_env", "fallback", "extra"))
