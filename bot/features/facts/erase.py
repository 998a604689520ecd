"""Erases a conversation or a fact from the files, the database and the search index."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.events import WordsErased
from bot.core.formats import Format, files_of
from bot.core.registry import Registry
from state import erased_rows, stream
from state.git import CONFLICTS
from state.logs import ID_PATTERN, LOCAL, PRIVATE
from state.pages import INFERRED, SECTIONS, Page, Row, comparable
from state.stems import holds, is_phrase, main_stems, sentence_pattern
from state.store import Store
from workspaces.text import FileError, read_text

_MARK = "[forgotten]"
_DOCUMENTS = (
    *(f"workspaces/*/{folder}/**/*" for folder in ("knowledge", "artifacts", "tasks")),
    f"{CONFLICTS}/**/*",
    "run/trash/**/*",
)
# The person's words stand in a log behind a `>`, which has to stay.
_SENTENCE = sentence_pattern(start=r"[^\s>]")
_HEADING = re.compile(rf"##? (\d\d:\d\d:\d\d|{ID_PATTERN}) · ")
_STAMP = re.compile(r"\([^()]*\[\[.*?\]\][^()]*\)")


@dataclass
class Erasure:
    """An erasure lists what would go. Making one changes nothing."""

    what: str
    conversation: str = ""
    phrases: list[str] = field(default_factory=list)
    """These are erased wherever they stand."""
    rows: list[Row] = field(default_factory=list)
    edits: dict[Path, Callable[[str], str]] = field(default_factory=dict)
    mentions: list[Path] = field(default_factory=list)
    """These documents of the person's own are left alone."""
    is_by_words: bool = False
    """Neither a topic nor a conversation was named."""
    along: list[str] = field(default_factory=list)
    """These lines of features' files go with it, such as promises."""

    @property
    def facts(self) -> list[Row]:
        """An account of a conversation tells of much else, which must not go for one word in it."""
        return [row for row in self.rows if not (self.is_by_words and row.is_account)]

    @property
    def sources(self) -> list[str]:
        return sorted({source for row in self.rows for source in row.sources[:1]})

    def paths(self, store: Store) -> list[Path]:
        """Returns the files that would change or go."""
        log = store.logs.path(self.conversation)
        return [log, *self.edits] if self.conversation and log.exists() else list(self.edits)

    def takes(self, words: str, source: str) -> bool:
        """A record goes whole, so a number that it shares with a fact is not enough."""
        if self.redact(words) != words:
            return True
        if self.is_by_words or source not in self.sources:
            return False
        stems = main_stems(words)
        return any(
            (topic and topic <= stems) or len(others & stems) > 1
            for topic, _, others in map(_telling_terms, self.facts)
        )

    def redact(self, text: str, is_source: bool = False) -> str:
        """Removes whole sentences. Where a fact was told, what only resembles it goes too."""
        facts = [_telling_terms(row) for row in self.facts] if is_source else []

        def judge(sentence: re.Match[str]) -> str:
            plain = comparable(sentence[0])
            words = main_stems(sentence[0])
            is_telling = any(holds(plain, phrase) for phrase in self.phrases) or any(
                (topic and topic <= words) or numbers & words or len(others & words) > 1
                for topic, numbers, others in facts
            )
            # These lines say whose a log is.
            if not is_telling or _HEADING.match(sentence[0]) or sentence[0] in (PRIVATE, LOCAL):
                return sentence[0]
            return "".join(re.findall(r"^Imported from [^:]+: ?", sentence[0])) + _MARK

        is_worth_a_look = is_source or any(map(comparable(text).__contains__, self.phrases))
        return _SENTENCE.sub(judge, text) if is_worth_a_look else text


def plan(store: Store, what: str, formats: Sequence[Format]) -> Erasure:
    """`what` is a conversation's ID, a row's topic, or else any words.

    Raises FileError if a file of the memory cannot be read, since it might hold them.
    """
    name = what.strip("[] ")
    erasure = Erasure(what, name if re.fullmatch(ID_PATTERN, name) else "")
    everything = [
        row for path in store.pages.all() for row in store.pages.read(path).rows(SECTIONS)
    ]
    if erasure.conversation:
        erasure.rows = [row for row in everything if name in row.own_sources]
        # Other logs repeat its entry wherever it was recalled.
        entry = store.stream.entry(name)
        sentences = _SENTENCE.findall(entry.text) if entry else []
        erasure.phrases = [comparable(s).strip(" .。") for s in sentences if is_phrase(s, 5)]
    else:
        erasure.rows = [row for row in everything if row.is_about(what)]
        if not erasure.rows:
            erasure.phrases = [comparable(what)]
            erasure.is_by_words = True
            erasure.rows = [r for r in everything if holds(comparable(r.text), comparable(what))]
    # A word or two could stand anywhere by chance.
    erasure.phrases += [p for row in erasure.facts for p in _phrases(row) if is_phrase(p)]
    shown = dict(files_of(formats, store.markdown.home))
    for path, edit in (*_editable(store, erasure), *_of_features(store, erasure, formats)):
        text = read_text(path)
        edited = edit(text)
        if edited == text:
            continue
        erasure.edits[path] = edit
        if path in shown:
            before = Counter(shown[path].contents(path, text))
            after = Counter(shown[path].contents(path, edited))
            erasure.along += [f"{path.stem}: {one}" for one in before - after if one]
    for pattern in _DOCUMENTS:
        for path in filter(Path.is_file, store.markdown.home.glob(pattern)):
            with suppress(FileError):
                text = read_text(path)
                if path not in erasure.edits and erasure.redact(text) != text:
                    erasure.mentions.append(path)
    return erasure


def carry_out(store: Store, registry: Registry, erasure: Erasure) -> None:
    """The search index is the caller's to scrub."""
    with store.db.transaction():
        _erase_in_database(store, registry, erasure)
        if erasure.conversation:
            store.logs.path(erasure.conversation).unlink(missing_ok=True)
        for path, edit in erasure.edits.items():
            store.markdown.change(path, edit, "")
            if not path.stat().st_size and not path.is_symlink():
                path.unlink()
        # The queue holds each file's text from before, and one commit for all says the least.
        store.commits.clear()
        store.markdown.new_edition()
        store.commits.later("Erase from memory")
    (store.markdown.home / "run/typed.txt").unlink(missing_ok=True)  # The terminal's history.
    store.db.scrub()


def _editable(store: Store, erasure: Erasure) -> Iterator[tuple[Path, Callable[[str], str]]]:
    gone = erasure.conversation
    sources = erasure.sources

    def page(text: str) -> str:
        parsed = Page(text)
        doomed = [row for row in parsed.rows(SECTIONS) if row in erasure.rows]
        if doomed:
            for row in doomed:
                parsed.remove(row)
            parsed.arrange_story()
            text = str(parsed)
        for row in parsed.rows(("story",)):
            if row.is_account and row.sources[-1] in sources:
                told = erasure.redact(row.text[2:].rpartition(" ([[")[0], is_source=True)
                text = text.replace(row.text, f"- {told} ([[{row.sources[-1]}]])")
        return unlinked(text)

    def unlinked(text: str) -> str:
        return erasure.redact(
            text.replace(f"[[{gone}]]", "an erased conversation") if gone else text
        )

    def soul(text: str) -> str:
        return unlinked(re.sub(rf"(?m)^- .*\[\[{gone}\]\].*\n?", "", text) if gone else text)

    def month(text: str) -> str:
        def entry(name: str, whole: str) -> str:
            is_gone = gone and (name == gone or whole.rstrip().endswith(f"([[{gone}]])"))
            return "" if is_gone else erasure.redact(whole, name in sources)

        return stream.rewrite(text, entry)

    def rival_page(text: str) -> str:
        """It may hold another value of the same topic."""
        return erasure.redact(page(text), is_source=True)

    def log(name: str) -> Callable[[str], str]:
        def edit(text: str) -> str:
            # What recall has given another conversation of it.
            if gone:
                text = re.sub(rf"(?m)^.* \(\[\[{gone}\]\]\)$", _MARK, text)
                text = re.sub(rf"(?m)^→ .*{gone}(?!-\d).*$", f"→ {_MARK}", text)
            return erasure.redact(text, name in sources)

        return (lambda text: "") if name == gone else edit

    conflicts = store.markdown.home / CONFLICTS
    yield from ((path, page) for path in store.pages.all())
    yield from ((path, month) for path in store.stream.months())
    for pattern, edit in (
        ("*/[sS][oO][uU][lL].[mM][dD]", soul),
        ("*/MEMORY.md", unlinked),
        ("*/memory/**/*.md", unlinked),
    ):
        yield from ((path, edit) for path in store.markdown.home.glob(f"workspaces/{pattern}"))
        yield from ((path, edit) for path in conflicts.glob(f"*/workspaces/{pattern}"))
    for pattern, edit in (("*.md", rival_page), ("pages/*.md", rival_page), ("stream/*.md", month)):
        yield from ((path, edit) for path in conflicts.glob(f"*/state/{pattern}"))
    yield from ((path, log(path.stem)) for path in store.logs.all() if path.stem != gone)
    yield from ((path, log(path.stem)) for path in conflicts.glob("*/state/conversations/*/*.md"))


def _of_features(
    store: Store, erasure: Erasure, formats: Sequence[Format]
) -> Iterator[tuple[Path, Callable[[str], str]]]:
    def editor(path: Path, own: Format) -> Callable[[str], str]:
        return lambda text: own.erase(path, text, erasure)

    for home in (store.markdown.home, *store.markdown.home.glob(f"{CONFLICTS}/*")):
        yield from ((path, editor(path, own)) for path, own in files_of(formats, home))


def _erase_in_database(store: Store, registry: Registry, erasure: Erasure) -> None:
    """The core's copies are short-lived, so all of them get the wider net. A reminder is not."""
    gone = erasure.conversation
    if gone:
        said = [step.said for step in store.conversations.steps(gone)]
        said += _SENTENCE.findall("\n".join([*said, *store.logs.persons_words(gone)]))
        erasure.phrases += [comparable(words) for words in said if is_phrase(words)]
        store.conversations.discard(gone)

    def scrubbed(text: str) -> str:
        text = erasure.redact(text, is_source=True)
        return re.sub(rf"(?m)^.*{gone}(?!-\d).*(\n(?!## |\().+)?", _MARK, text) if gone else text

    erased_rows.rewrite_all(store.db, scrubbed, gone)
    registry.emit(WordsErased(erasure.redact if erasure.is_by_words else scrubbed))
    kinds = (handler.kind for handler in registry.buttons.values())
    spared = {kind.name for kind in kinds if kind.survives_erasing}
    for row in store.buttons.all():
        texts = erased_rows.texts_in(row.payload)
        if row.kind not in spared and any(scrubbed(text) != text for text in texts):
            store.buttons.remove(row.id)


def _claim_and_quote(row: Row) -> str:
    text = _STAMP.sub("", row.text).replace(INFERRED, "")
    return (
        text.rpartition("**")[2].removeprefix(" was") if row.topic else text.split(maxsplit=1)[-1]
    )


def _phrases(row: Row) -> list[str]:
    return [comparable(part).strip(" .:。") for part in _claim_and_quote(row).split('"')]


def _telling_terms(row: Row) -> tuple[set[str], set[str], set[str]]:
    """Returns a row's topic, numbers and other words, as whole stems."""
    topic = main_stems(row.topic)
    claim = main_stems(_claim_and_quote(row))
    numbers = {term for term in claim if term.isdigit()}
    return topic, numbers, claim - numbers
