"""Cuts each searched file into passages, and says whose each one is."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from state import logs, shelf, stream, wiki
from state.pages import Page, Row
from state.stems import SENTENCE

Kind = Literal["said", "answer", "entry", "row", "replaced", "note", "instruction"]
SHARED = "shared:"
"""An owner is a group, a colon and a name. bot/memory/audience.py says who may find whose."""
ADVISED = "the council advised"
OWN_OPINION = "your own opinion on the council"
SENT = "a file that the person sent"
TOLD_OF = "a notice about something that came"
ON_THE_SHELF = "shelf/"
"""This stands before the owner of a row by which a whole document is found."""
ON_THE_CARD = "0card"
"""Such a row has this word if it holds a card's words, and the next if it has the text's too."""
WHOLE_DOCUMENT = "0whole"
_DOCUMENT = re.compile(r'(?s)<untrusted source="(?:[^"]*/)?([^"]*)">\n(.*)\n</untrusted>')
_CHARACTERS = 700
_LONGEST_FACT = 3000
_ASKED = 150
_DESCRIBING = ("kind", "date", "party", "deadline")


class Passage(NamedTuple):
    owner: str
    kind: Kind
    source: str
    """The source is shown before the text, with the link that leads to it."""
    text: str
    day: date | None = None
    about: str = ""
    """These words find it too: a title, an alias or a heading."""
    depth: int = 0
    """A period is listed from the lowest: summaries, then each conversation's first words."""


def cut(path: str, text: str, vaults: Sequence[str]) -> list[Passage]:
    """Keeps the text's order. `path` is absolute in a vault, and else from the home."""
    name = path.rpartition("/")[2].rpartition(".")[0]
    vault = vault_of(path, vaults)
    if vault:
        return _note(f"wiki:{vault}", path[len(vault) + 1 :].removesuffix(".md"), "", text)
    match path.split("/"):
        case ["state", "stream", _]:
            return list(_entries(text))
        case ["state", "conversations", *_]:
            return list(_log(name, text))
        case ["state", "documents", _, digest, _]:
            return list(_card(digest, text))
        case ["state", "pages", _]:
            return list(_rows(f"own:{name}", "your page", text))
        case ["state", _]:
            return list(_rows(SHARED, "profile", text))
        case [_, persona, file] if name.lower() != "memory":
            return [Passage(f"own:{persona}", "instruction", file, one) for one in _pieces(text)]
        case parts:
            return _note(f"own:{parts[1]}", name, f" in {'/'.join(parts[2:])}", text)


def names(path: str, text: str, vaults: Sequence[str]) -> set[str]:
    """Returns what a link may call a note in a vault: each ending of its path, and its aliases."""
    vault = vault_of(path, vaults)
    if not vault:
        parts_of_card = map(
            shelf.part_in, shelf.sections(text).parts if shelf.is_card(path) else ()
        )
        return {
            key for one in parts_of_card for key in shelf.name_keys(one.title, one.value("file"))
        }
    parts = path[len(vault) + 1 :].split("/")
    endings = ("/".join(parts[at:]) for at in range(len(parts)))
    return set(map(wiki.key, (*endings, *wiki.aliases(text))))


def vault_of(path: str, vaults: Sequence[str]) -> str:
    return next((vault for vault in vaults if path.startswith(f"{vault}/")), "")


def _entries(month: str) -> Iterator[Passage]:
    for entry in stream.parse(month):
        name = entry.conversation
        source = f"journal {entry.heading}"
        if name:
            source = source.replace(name, f"[[{name}]]", 1)
        for piece in _pieces(entry.text):
            yield Passage(entry.owner, "entry", source, piece, wiki.day_in(entry.heading))


def whole_log(name: str, log: str) -> list[Passage]:
    """It has the text of the documents too, which the index takes from their cards."""
    return list(_log(name, log, with_shelf=True))


def _card(digest: str, card: str) -> Iterator[Passage]:
    own = shelf.sections(card)
    text = own.text
    pieces = _pieces(text)
    words = " ".join(dict.fromkeys(text.split()))
    for part in map(shelf.part_in, own.parts):
        name = part.value("file")
        day = shelf.day_in(part.value("sent"))
        link = f"[[{part.conversation}]] " if part.conversation else ""
        source = f"{link}{shelf.handle(digest, name)}, {SENT}"
        facts = [f"{key}: {value}" for key, value in part.fields if key in _DESCRIBING]
        for piece in ("; ".join([part.title, *facts]), *pieces):
            yield Passage(part.owner, "answer", source, piece, day, f"{part.title} {name}")
        called = " ".join([part.title, *(value for key, value in part.fields if key != "sent")])
        owner = ON_THE_SHELF + part.owner
        yield Passage(owner, "answer", "", "", day, f"{ON_THE_CARD} {called}")
        yield Passage(owner, "answer", "", "", day, f"{WHOLE_DOCUMENT} {called} {words}")


def _log(name: str, log: str, with_shelf: bool = False) -> Iterator[Passage]:
    head = logs.head_of(log)
    day = wiki.day_in(name)
    own = SHARED if head.persona == logs.IMPORTED else f"own:{head.persona}"
    group = {"": "said", logs.LOCAL: "local"}.get(head.mark)
    words_owner = f"{group}:{head.persona}" if group and own != SHARED and not head.origin else own
    to = f" to {head.origin}" if head.origin else ""
    count = 0
    asked = ""
    said = ""
    for speaker, body in logs.entries(log):
        if speaker == logs.PERSON:
            said = body[:_ASKED]
            source = f"[[{name}]] the person said{to}"
            for piece in _pieces(body):
                count += 1
                # "About 800" is found by the question that it answers.
                about = head.title if count == 1 else ""
                about += f" {asked}" if asked and len(body) <= _ASKED else ""
                yield Passage(words_owner, "said", source, piece, day, about, count)
        elif speaker == logs.ATTACHMENT and shelf.HANDLE.search(body[:40]) and not with_shelf:
            continue
        elif answer := _answer(head, own, speaker, body):
            last = body.rstrip()[-_ASKED:]
            is_question = speaker in (head.persona, head.origin) and last.endswith(("?", "？"))
            asked = SENTENCE.findall(last)[-1] if is_question else ""
            answer = answer._replace(source=f"[[{name}]] {answer.source}", day=day)
            for number, piece in enumerate(_pieces(answer.text)):
                yield answer._replace(text=piece, about=answer.about or ("" if number else said))


def _answer(head: logs.Head, own: str, speaker: str, body: str) -> Passage | None:
    """Returns an entry that is not the person's as one passage, if it is searched."""
    if speaker in (head.persona, head.origin):
        return Passage(own, "answer", f"{head.origin or 'you'} said", body)
    if speaker == logs.CHAIR:
        return Passage(own if head.mark else f"entry:{head.persona}", "answer", ADVISED, body)
    if speaker == logs.NOTICE and logs.ERASED not in body:
        # It retells a mail or the like, and so has the audience of a file.
        return Passage(own if head.mark else f"file:{head.persona}", "answer", TOLD_OF, body)
    if speaker.startswith(f"{logs.OPINION} "):
        return Passage(f"own:{speaker.partition(' ')[2]}", "answer", OWN_OPINION, body)
    document = _DOCUMENT.search(body) if speaker == logs.ATTACHMENT else None
    if document is None:
        return None
    file, text = document.groups()
    owner = own if head.mark else f"file:{head.persona}"
    return Passage(owner, "answer", f"{file}, {SENT}", text, about=file)


def _rows(owner: str, page: str, text: str) -> Iterator[Passage]:
    for block in Page(text).blocks:
        if not block.text.lstrip().startswith("#"):
            kind, label = _kind_of(block)
            found = re.search(r"\((\d{4}-\d\d-\d\d), |\[\[(\d{4}-\d\d-\d\d)", block.text)
            day = wiki.day_in(found[0]) if found else None
            # A part of a fact would be taken for all of it, and would lack its source.
            is_fact = block.section != "story" and len(block.text) <= _LONGEST_FACT
            for piece in [block.text.strip()] if is_fact else _pieces(block.text):
                yield Passage(owner, kind, f"{page}, {label}", piece, day)


def _kind_of(block: Row) -> tuple[Kind, str]:
    if block.section != "story":
        return "row", block.section.title()
    return ("row", "Story") if block.is_account else ("replaced", "no longer true")


def _note(owner: str, name: str, where: str, text: str) -> list[Passage]:
    day = wiki.day_of(name, text)
    called = " ".join([name.rpartition("/")[2], *wiki.aliases(text)])
    found = []
    above = ""
    for heading, _, body in wiki.sections(text):
        if heading and "\n" not in body.strip():
            above += f"{body}\n"  # A bare heading goes with what follows.
            continue
        link = f"{name}#{heading}" if heading and wiki.key(heading) not in wiki.key(name) else name
        source = f"[[{link}]]{where}"
        about = f"{called} {heading}"
        found += [Passage(owner, "note", source, one, day, about) for one in _pieces(above + body)]
        above = ""
    if not (found or above):
        above = f"({called}: no text)"
    source = f"[[{name}]]{where}"
    return found + [Passage(owner, "note", source, one, day, called) for one in _pieces(above)]


def _pieces(text: str) -> list[str]:
    """Packs whole lines. Other scripts take more tokens, and so get fewer letters."""
    most = _CHARACTERS if len(text.encode()) < 2 * len(text) else _CHARACTERS // 2
    pieces = [""]
    for line in text.split("\n"):
        for part in textwrap.wrap(line, most) if len(line) > most else [line]:
            if len(pieces[-1]) + len(part) > most:
                pieces.append("")
            pieces[-1] += f"{part}\n"
    return [piece.strip() for piece in pieces if piece.strip()]
