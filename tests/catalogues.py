"""Brings the catalogues in step with the source, and prints as JSON what lacks a translation.

    python -m tests.catalogues                  every language
    python -m tests.catalogues de               also starts a new one
    python -m tests.catalogues --fill done.json takes that JSON back, filled in

A text that one feature alone uses is in that feature's catalogue, and any other in the core's.
"""

import argparse
import ast
import io
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import get_args

from babel.messages import Catalog, extract, pofile

from bot.support.languages.catalogues import CORE, FEATURES, available, files_of
from state.audit import State
from workspaces.persona import STARTERS

ROOT = FEATURES.parents[1]
_PACKAGES = ("bot", "channels", "workspaces", "state", "common")
_KEYWORDS = {"tr": None, "phrase": None, "Text": None, "trn": (1, 2)}
_WORDS = """English board details profile preferences allow ask refuse approve deny always links
    expire revoke replace chat closing heartbeat job task council probe import check speech"""


def _passed_in_variables():
    titles = [
        re.search("title: (.*)", path.read_text())[1] for path in STARTERS.glob("[!_]*/AGENTS.md")
    ]
    return [*_WORDS.split(), *get_args(State), *titles]


def _calls_in_python(file, keywords, comment_tags, options):
    """Takes the place of Babel's own method, which misses a call inside an f-string."""
    for node in ast.walk(ast.parse(file.read())):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in keywords:
            texts = tuple(one.value if isinstance(one, ast.Constant) else None for one in node.args)
            yield node.lineno, node.func.id, texts, []


def _texts_in(path):
    """Yields each text, or a pair of its singular and plural."""
    method = _calls_in_python if path.suffix == ".py" else "jinja2.ext:babel_extract"
    with path.open("rb") as file:
        for _, text, _, _ in extract.extract(method, file, _KEYWORDS):
            # A text such as "{key}: {problem}" has no words to translate.
            if re.search(r"[^\W\d]", re.sub(r"\{.*?\}", "", singular(text))):
                yield text


def singular(text):
    return text if isinstance(text, str) else text[0]


def source_texts():
    """Returns the folder of the catalogue that each text belongs in."""
    users = defaultdict(set, {text: {CORE} for text in _passed_in_variables()})
    for package in _PACKAGES:
        for path in (*(ROOT / package).rglob("*.py"), *(ROOT / package).rglob("*.html")):
            folder = CORE
            if FEATURES in path.parent.parents:
                folder = FEATURES / path.relative_to(FEATURES).parts[0] / "locale"
            for text in _texts_in(path):
                users[text].add(folder)
    return {text: folders.pop() if len(folders) == 1 else CORE for text, folders in users.items()}


def read(path):
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def translations(language):
    messages = (message for path in files_of(language) for message in read(path))
    return {singular(one.id): one.string for one in messages if one.id and not one.fuzzy}


def update(language, texts, filled):
    """Rewrites the language's catalogues, and returns the blanks of what is not translated."""
    known = translations(language) | {text: form for text, form in filled.items() if any(form)}
    catalogs = defaultdict(lambda: Catalog(language, fuzzy=False))
    lacking = {}
    for text, folder in sorted(texts.items(), key=lambda pair: singular(pair[0])):
        catalog = catalogs[folder]
        is_plural = not isinstance(text, str)
        form = known.get(singular(text), "")
        if not any(form) or isinstance(form, str) == is_plural:
            form = [""] * catalog.num_plurals if is_plural else ""
            lacking[singular(text)] = form
        catalog.add(text, form).flags.clear()
    for path in files_of(language):
        if path.parent not in catalogs:
            path.unlink()
    for folder, catalog in catalogs.items():
        _write(folder / f"{language}.po", catalog)
    return lacking


def _write(path, catalog):
    """Keeps the file's opening comment, and writes no header that would change at each run."""
    body = io.BytesIO()
    pofile.write_po(body, catalog, width=None, omit_header=True)
    earlier = next((one for one in (path, CORE / path.name) if one.exists()), None)
    comment = re.match(r"(#.*\n)*", earlier.read_text("utf-8"))[0] if earlier else ""
    header = (
        f'{comment}msgid ""\nmsgstr ""\n"Language: {catalog.locale}\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n'
        f'"Plural-Forms: {catalog.plural_forms}\\n"\n\n'
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(header + body.getvalue().decode().rstrip() + "\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("new", nargs="*")
    parser.add_argument("--fill", type=Path)
    arguments = parser.parse_args()
    filled = json.loads(arguments.fill.read_text("utf-8")) if arguments.fill else {}
    texts = source_texts()
    lacking = {
        language: update(language, texts, filled.get(language, {}))
        for language in dict.fromkeys([*available()[1:], *arguments.new])
    }
    print(json.dumps(lacking, ensure_ascii=False, indent=1))


if __name__ == "__main__":
    main()
