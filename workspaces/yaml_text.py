"""YAML as people type it, parsed to nodes that know their line.

Nothing is resolved to a type here, so `22:00` and `no` stay the text that was written.
"""

import re
from functools import lru_cache
from pathlib import Path

import yaml

from common.text import Text
from workspaces.text import FileError

MAX_YAML_CHARACTERS = 64_000
MAX_DEPTH = 20

_ENTRY = re.compile(r"(\s*(?:- +)?[\w-]+) *:(?!//) *(.*?)(?:\s+#.*)?")
_BARE_PATTERN = re.compile(r"(?<=[\[,])( *)(\*[^,\]\s]*)|(?<=- )()(\*\S*)")


class _TooDeep(Exception):
    """Its argument is the line, from 0."""


class _Loader(yaml.BaseLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._open: list[yaml.Node | None] = []

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        line = self.line
        self._open.append(parent)
        if len(self._open) > MAX_DEPTH + 1:
            raise _TooDeep(line)
        node = super().compose_node(parent, index)
        if node in self._open:  # An alias leads back into itself.
            raise _TooDeep(line)
        self._open.pop()
        return node


def compose(text: str, path: Path, first_line: int = 1) -> yaml.Node | None:
    """Raises FileError. Lines keep their numbers through every repair."""
    return _read(text, path, first_line)[1]


def normalize(text: str, path: Path) -> str:
    """Returns the text as strict YAML."""
    return _read(text, path, 1)[0]


@lru_cache(maxsize=256)
def _read(text: str, path: Path, first_line: int) -> tuple[str, yaml.Node | None]:
    if len(text) > MAX_YAML_CHARACTERS:
        problem = Text(
            "has over {most:,} characters of YAML. Shorten it.", most=MAX_YAML_CHARACTERS
        )
        raise FileError(path, problem)
    text = re.sub("[\xa0\u202f]", " ", text).replace("\u200b", "")
    # A tab is one level, as deep as the file's other lines have it.
    level = min(re.findall(r"^ +(?=\w)", text, re.MULTILINE), default="  ")
    # The fence comes along when an example is copied from a page.
    text = re.sub(r"^```\w* *$", "", text.replace("\t", level), flags=re.MULTILINE)
    try:
        try:
            node = _compose(text)
            if not isinstance(node, yaml.ScalarNode):
                return text, node
        except yaml.YAMLError:
            pass
        text = "\n".join(map(_repair, text.split("\n")))
        return text, _compose(text)
    except yaml.MarkedYAMLError as error:
        # An open bracket is best shown where it opens, and bad indentation where it is.
        is_indentation = "block" in (error.context or "") or not error.context_mark
        mark = error.problem_mark if is_indentation else error.context_mark
        raise FileError(
            path,
            Text(
                "this is not valid YAML ({problem}). Check the indentation, and that "
                "brackets and quotation marks are closed.",
                problem=error.problem,
            ),
            first_line + (mark.line if mark else 0),
        ) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.count("\n", 0, error.position)
        problem = Text("holds a control character. Type the line again.")
        raise FileError(path, problem, line) from None
    except _TooDeep as error:
        problem = Text(
            "is nested too deeply: over {most} levels, or in itself. Flatten it.",
            most=MAX_DEPTH,
        )
        raise FileError(path, problem, first_line + error.args[0]) from None


def _compose(text: str) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, Loader=_Loader)
    return node


def _repair(line: str) -> str:
    """Mends a missing space after a colon, and quotes a value that YAML would take for syntax."""
    if entry := _ENTRY.fullmatch(line):
        key, value = entry.groups()
        is_text = not value.startswith(("'", '"', "[", "{", "|", ">", "#"))
        if is_text and re.search(r": |:$|^[*&!%@`]", value):
            return f"{key}: '" + value.replace("'", "''") + "'"
        line = f"{key}: {value}"
    return _BARE_PATTERN.sub(lambda found: f"{found[1] or ''}'{found[2] or found[4]}'", line)
