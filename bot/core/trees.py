"""Reads a folder from elsewhere: within limits, following no link, and telling secrets apart."""

import os
import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from bot.home.logs import redact
from common.text import Text
from workspaces.text import FileError, decode

MAX_FILES = 5000
MAX_FILE_BYTES = 20_000_000
MAX_BYTES = 200_000_000
MAX_DEPTH = 20
_TOOLS_OWN = (".git", "node_modules", ".venv", "venv", "__pycache__", ".DS_Store")
_SECRET_PATH = re.compile(
    r"(.*/)?(\.env(\..*)?|.*\.(env|pem|key|p12|pfx|kdbx)|id_(rsa|ecdsa|ed25519).*"
    r"|\.(netrc|npmrc|pypirc|ssh|aws)|\.?(credentials|secrets)"
    r"|\.?([\w-]+[-_])?(o?auth|credential|secret|token|cookie)s?([-_][\w-]+)?\.(json|ya?ml|toml))"
    r"|((\.\w+/)?(config|settings)|(.*/)?(\.mcp|openclaw|clawdbot|opencode))"
    r"(\.local)?\.(json[c5]?|ya?ml|toml)([.~-].*)?",
    re.IGNORECASE,
)
# Another program would run these as soon as it opened an export.
_PLUGINS = re.compile(
    r"(\.(?!agents/|rada-state/|obsidian/)[\w-]+/(?!skills?(/|$)).+|\.agents/(plugins|hooks))"
    r"|(\.?(plugins?|extensions|hooks))",
    re.IGNORECASE,
)
_ARCHIVED = re.compile(r"(\.\w+/)?skills/(.*/)?\.(archive|hub|trash|disabled)\w*", re.IGNORECASE)
_SETTINGS = re.compile(r"(?i).*\.(json[c5]?|ya?ml|toml|ini)([.~-].*)?")
_STORED_SECRET = re.compile(
    rb"""(?i)(token|secret|password|api_?key)["']?\s*[:=]\s*["']?(?![\w.-]*(your|xxx))[\w.:+/=-]{12,}"""
)
_KEY = re.compile(
    r"\b(sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[a-z]-[\w-]{20,}|AKIA[A-Z0-9]{16}"
    r"|AIza[\w-]{35})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=:,]*"
)


class Executable(bytes):
    """These bytes come from a file that has the permission to run."""


@dataclass
class Tree:
    """Its keys are paths with slashes, relative to its root."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)
    """Each path that was not read has its reason here."""

    def find(self, name: str) -> str | None:
        """Finds a file by its name in any letter case."""
        matches = (path for path in self.files if path.lower() == name.lower())
        return name if name in self.files else next(matches, None)

    def under(self, folder: str) -> dict[str, bytes]:
        start = f"{folder}/"
        return {
            p.removeprefix(start): data for p, data in self.files.items() if p.startswith(start)
        }


def read_tree(root: Path, only: Collection[str] = (), with_secrets: bool = False) -> Tree:
    """`only` limits it to those names at the top, in lower case. Raises FileError past a limit."""
    tree = Tree()
    total = 0
    waiting = [(root, "")]
    while waiting:
        folder, prefix = waiting.pop()
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            name = prefix + entry.name
            if entry.is_symlink():
                tree.links[name] = str(Path(entry).readlink())
            elif why := _why_not(entry, name, only, with_secrets):
                tree.left[name] = why
            elif entry.is_dir():
                waiting.append((Path(entry), f"{name}/"))
            else:
                kind = Executable if entry.stat().st_mode & 0o100 else bytes
                tree.files[name] = kind(Path(entry).read_bytes())
                total += len(tree.files[name])
            if len(tree.files) + len(waiting) > MAX_FILES or total > MAX_BYTES:
                limits = f"{MAX_FILES:,} files or {MAX_BYTES // 10**6} MB"
                problem = Text("has over {limits}. Give the persona's own folder.", limits=limits)
                raise FileError(root, problem)
    tree.files = dict(sorted(tree.files.items()))
    return tree


def hide_keys(tree: Tree, known: set[str]) -> list[str]:
    """Takes `known` secrets, and all that looks like a key, out of the texts. Names those files."""
    changed = []
    for name, data in tree.files.items():
        text = text_of(data)
        if not text:
            continue
        clean = _KEY.sub("[secret]", redact(text, known))
        if clean != text:
            tree.files[name] = type(data)(clean.encode())
            changed.append(name)
    return changed


def text_of(data: bytes) -> str | None:
    try:
        return decode(data, Path())
    except FileError:
        return None


def is_inside(path: str) -> bool:
    top = os.path.normpath(path).split("/")[0]
    return not PurePosixPath(path).is_absolute() and top not in ("..", ".")


def write_tree(
    target: Path, files: Mapping[str, bytes], links: Mapping[str, str] | None = None
) -> None:
    """Writes all or nothing, and never overwrites. `links` lead to other paths in the tree."""
    draft = target.with_name(f".{target.name}.new-{os.getpid()}")
    try:
        draft.mkdir(parents=True)
        for name, data in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(data)
            if isinstance(data, Executable):
                (draft / name).chmod(0o755)
        for name, to in (links or {}).items():
            link = draft / name
            is_direct = link.parent.resolve() == draft.resolve() / Path(name).parent
            if is_direct and not os.path.lexists(link) and (draft / to).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(os.path.relpath(draft / to, link.parent))
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _why_not(entry: os.DirEntry[str], name: str, only: Collection[str], with_secrets: bool) -> str:
    if not with_secrets and _SECRET_PATH.fullmatch(name):
        return "it may hold secrets"
    if entry.name in _TOOLS_OWN or (only and "/" not in name and name.lower() not in only):
        return "it is another program's own"
    if _PLUGINS.fullmatch(name):
        return "it is another program's plug-in or settings"
    if _ARCHIVED.fullmatch(name):
        return "its skills are archived"
    if not name.isprintable() or name.count("/") >= MAX_DEPTH:
        return f"its name cannot be written, or it lies over {MAX_DEPTH} folders deep"
    if not (entry.is_dir() or entry.is_file()) or not os.access(entry, os.R_OK):
        return "it cannot be read"
    if entry.stat().st_size > MAX_FILE_BYTES:
        return f"it is over {MAX_FILE_BYTES // 10**6} MB"
    is_settings = entry.is_file() and _SETTINGS.fullmatch(name) and "skills/" not in name
    if is_settings and not with_secrets and _STORED_SECRET.search(Path(entry).read_bytes()):
        return "it may hold secrets"
    return ""
