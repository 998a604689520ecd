"""The `remember` and `forget` tools change a page's facts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Literal

from bot.core.events import CorrectedApart
from bot.core.menus import Menus
from bot.core.tools import Action, ToolContext, ToolError, require_quote
from bot.core.undo import Notebook, said_at
from bot.features.facts import citations, subjects
from bot.features.facts.changes import Changes
from bot.features.facts.erase_menu import can_be_searched
from bot.gate.rules import Effects
from bot.memory import evidence
from bot.memory.audience import Audience, is_kept_local
from bot.memory.read_set import pages_of
from bot.support import dates
from bot.support.languages import tr
from bot.support.markup import block, code
from common.text import Text
from state import shelf
from state.logs import id_order
from state.pages import ABOUT, INFERRED, INFERRED_SAFELY, Cited, Fact, Page, Row, Section, one_line
from state.stems import main_stems
from workspaces.boundaries import Level

Where = Literal["board", "details", "shared", "profile", "preferences", "my_preferences"]

_LONGEST = {"topic": 80, "text": 600, "quote": 600}
_LONGEST_BY_RECALL = _LONGEST | {"text": 3000}
_OR_INFERRED = " If it is your own conclusion, set `inferred`."
_PLAIN_TOPIC = re.compile(r"[\w'’-]+(,? [\w'’-]+)*")
_WORD_OR_NUMBER = re.compile(r"\d+|[^\W\d]+")
_BEFORE_A_YEAR = re.compile(r"\b([^\W\d]{3,}|\d\d?)[., /]{1,2}(20\d\d)\b")
_ONLY_THEIR_WORDS = (
    "Remembered, but with `quote` as its text: after other people's text, a shared fact may "
    "have only words of their message and of the fact that it replaces."
)
_OTHER_WORDS = (
    "Not stored: after other people's text, a shared fact may have only the person's words and "
    "those of the fact that it replaces. Call it again without these: {words}."
)
_NOT_SHARED = "Remembered, but only on your own page. The other advisors do not have it."
_SHORT_TOPIC = 3
"""A topic of more words must be made of the person's own."""


def remember(
    notebook: Notebook,
    context: ToolContext,
    topic: str,
    text: str,
    quote: str = "",
    where: Where = "board",
    inferred: bool = False,
    about: str = "",
    until: str = "",
) -> Action:
    """Keep a lasting fact under a short topic, replacing that topic's old fact. text: only what
    holds now, 600 characters at most. quote: exact words of the person or a document, or a photo's
    path. where: board (always in your prompt), profile (in every advisor's), details (by recall, up
    to 3000 characters), shared (details for all advisors: tastes, drafts, notes), preferences (how
    they want advisors to talk), my_preferences (if they meant you alone). For your own
    conclusion, set inferred instead of quote. about: whom or what, if not the person, like "Jana
    (sister)". until: its last ISO day, if it ends. After others' text, share only the person's
    words.
    """
    is_for_all_by_recall = where == "shared"
    is_meant_for_all = where in ("shared", "profile")
    if where == "shared":
        where = "details"
    longest = _LONGEST_BY_RECALL if where == "details" else _LONGEST
    _check_form(longest, topic=topic, text=text, quote=quote)
    pages = notebook.messenger.store.pages
    document, texts = _source(notebook, context, f"{about} {topic}: {text}", quote, inferred, where)
    if document and document.form == "picture":
        quote, inferred = "", False
    if false := evidence.unverified(f"{about} {topic} {text}", texts):
        raise ToolError(f"Not stored: {false[0]} is not a checked quote. Drop the quotation marks.")
    if document and where == "profile":
        where = "board"  # The others find the document itself, if they may.
    if where == "profile" and not context.persona.is_heard:
        raise ToolError("Not stored: you may not write in the profile. Use `board`.")
    is_for_all = where == "preferences" and context.conversation.shared and context.persona.is_heard
    if where == "my_preferences":
        where = "preferences"
    is_lasting = where in ("profile", "preferences")
    known = subjects.readable_rows(pages, context)
    is_own = not context.is_closing and _is_just_said(notebook, context, topic, quote, known)
    is_own = is_own and not inferred and not main_stems(text).isdisjoint(_stems_of(quote))
    is_own = is_own and not document and _is_named_by_them(context, about, known)
    if where != "preferences":
        topic = subjects.full_topic(topic, about, subjects.subjects_of(known))
    section: Section = "details" if where == "details" else "board"
    own_rows = pages.facts(pages.of(context.persona.name)).rows(topic=topic)
    is_theirs = not (inferred or document)
    same = next((row for row in known if row.is_about(topic)), None)
    # A sensitive advisor's Board note may only happen to share its topic with the profile.
    is_confided = where == "board" and context.persona.is_sensitive
    # What it files in its own Details about somebody may be that person's confidence.
    is_anybodys = ABOUT in topic and not (where == "details" and context.persona.is_sensitive)
    is_known = same is not None and (ABOUT in topic or not is_confided)
    is_common = is_anybodys or is_for_all_by_recall or is_known
    # On its own page, a correction would leave the old value with the others. That is worth a tap.
    can_ask = not context.is_closing and context.conversation.persona == context.persona.name
    may_share = _may_share(context, is_own or (can_ask and same is not None))
    if is_common and is_theirs and not (is_lasting or own_rows) and may_share:
        section = same.section if same and where == "board" else "details"
        where = "profile"
        is_lasting = True
    told = "Remembered."
    if same and is_confided and not (is_lasting or own_rows):
        told += " The profile has that topic too. If this corrects it, store it there instead."
    if is_own and is_lasting and context.conversation.has_read_untrusted:
        # A stranger's text may have worded it, so only the person's own words are kept.
        earlier = [row for row in known if row.is_persons and row.is_about(topic)]
        theirs = [*context.said, *(f"{row.topic} {row.claim} {row.quote}" for row in earlier)]
        undated = _without_known_days(text, "\n".join(context.said), context.now.date())
        if others := _words_beyond(undated, theirs):
            if earlier:  # "It is 19" would take the place of all that the fact says.
                raise ToolError(_OTHER_WORDS.format(words=", ".join(others[:20])))
            contact = citations.contact_named(notebook.messenger.store, context, text)
            text = f"{quote} ({contact})" if contact else quote
            told = _ONLY_THEIR_WORDS
    if where == "profile" and not context.conversation.shared:
        where = "board"  # The person has made this conversation private.
    # The profile would need a tap, and nobody is there.
    lacks_tap = (
        where == "profile" and context.is_closing and context.conversation.has_read_untrusted
    )
    if lacks_tap:
        where, is_lasting = "board", False
    if is_meant_for_all and where != "profile":
        told = _NOT_SHARED
    is_apart = bool(own_rows) or lacks_tap or not context.conversation.shared
    day = said_at(context, notebook.source(context, quote)).date()
    fact = Fact(
        topic,
        text,
        "" if inferred else quote,
        day,
        context.conversation.id,
        _last_day(until, day, where),
        document,
    )

    def check_page(before: Page, after: Page) -> None:
        if inferred and any(INFERRED not in row.text for row in before.rows(topic=topic)):
            raise ToolError("Not stored: an inference cannot replace a fact. Use another topic.")
        told = (source for row in before.rows(topic=topic) for source in row.sources)
        if context.is_closing and any(id_order(one) > id_order(fact.conversation) for one in told):
            raise ToolError("Not stored: a later conversation has changed that topic.")
        _check_room(context, where, before, after)

    def check_soul(soul: str) -> None:
        if not context.budget.fits_soul(soul):
            raise ToolError(
                Text("Not stored: SOUL.md is full. Ask the person to prune its Preferences.")
            )

    def run() -> str:
        changes = Changes.during(notebook, context)
        if where == "preferences":
            changes.add_preference(fact, is_for_all, check_soul)
        else:
            path = pages.profile if where == "profile" else pages.of(context.persona.name)
            is_new = bool(changes.put(path, fact, section, check_page))
            if is_new and is_theirs and is_apart and path != pages.profile:
                _tell_of_old_value(notebook, context, Row(section, str(fact)), known)
        if inferred and not context.conversation.has_read_untrusted:
            digest = Row("board", str(fact)).digest
            notebook.messenger.store.notes.set(INFERRED_SAFELY, True, digest)
        if near := subjects.near_topics(topic, known):
            return f"{told} `forget` any of these that it replaces: {'; '.join(near[:5])}."
        return told

    # Only the person lets a stranger's words take the place of their own.
    overrules = document is not None and any(row.is_persons for row in own_rows)
    why = tr("a document would replace what you told me") if overrules else ""
    effects = Effects(
        Level.WRITE, asks_because=why, is_lasting_memory=is_lasting, is_own_words=is_own
    )
    summary = tr("remember this, in {where}", where=tr(where))
    return Action(effects, summary, run, block(f"{topic}: {text}"), is_internal=True)


def _tell_of_old_value(
    notebook: Notebook, context: ToolContext, row: Row, known: Sequence[Row]
) -> None:
    pages = notebook.messenger.store.pages
    talk = context.conversation
    if talk.background or talk.persona != context.persona.name or not context.persona.is_heard:
        return
    for old in pages.facts(pages.profile).rows(topic=row.topic):
        if old in known and old.claim != row.claim:
            notebook.registry.emit(CorrectedApart(talk, row, old))


def forget(
    notebook: Notebook,
    menus: Menus,
    context: ToolContext,
    topic: str,
    to_details: bool = False,
    for_good: bool = False,
    keep: str = "",
) -> Action:
    """Remove a remembered topic. to_details keeps it for recall. for_good offers to erase a topic,
    a series or their own word, with all that came of it but `keep`.
    """
    if for_good:
        return _offer_to_erase(menus, context, topic, keep)
    known = subjects.readable_rows(notebook.messenger.store.pages, context)
    near = subjects.near_topics(topic, known)
    if len(near) == 1 and ABOUT not in topic and not any(row.is_about(topic) for row in known):
        (topic,) = near

    def run() -> str:
        changes = Changes.during(notebook, context)
        done = [
            changes.move_to_details(path, topic)
            if to_details
            else changes.forget(path, lambda page: page.rows(topic=topic))
            for path in pages_of(pages, context.persona)
            if path != pages.profile or is_shared
        ]
        if not any(done):
            raise ToolError(f"There is no topic {topic} there. `recall` finds the exact name.")
        if to_details:
            return "Moved to Details."
        return "Forgotten. Logs still have what was said: if they want that gone, set for_good."

    summary = tr("forget {topic}", topic=code(topic))
    if to_details:
        summary = tr("move {topic} to Details", topic=code(topic))
    pages = notebook.messenger.store.pages
    audience = Audience(notebook.messenger.home, context.persona)
    rows = pages.read(pages.profile).rows(topic=topic) if context.persona.shared_memory else []
    is_shared = any(audience.may_read_row(row.text) for row in rows)
    return Action(Effects(Level.WRITE, is_lasting_memory=is_shared), summary, run, is_internal=True)


def _offer_to_erase(menus: Menus, context: ToolContext, what: str, keep: str) -> Action:
    """Only the person erases, and they see the list first."""
    if context.conversation.background or not can_be_searched(what):
        raise ToolError("Not offered: it needs the person here, and a name or telling words.")

    def run() -> str:
        step = ("erase", one_line(what), "", one_line(keep))
        button = menus.button(context.chat, tr("🔥 Erase…"), step)
        text = tr("Tap to see all that would go with {what}.", what=code(one_line(what)))
        menus.messenger.say(context.chat, text, buttons=[button], quiet=True)
        return (
            "They have the button. Nothing is erased until they tap it and confirm. Each reminder "
            "or fact from the same message may go too: the list shows which."
        )

    return Action(Effects(Level.READ), tr("offer to erase that"), run, is_internal=True)


def _source(
    notebook: Notebook, context: ToolContext, claim: str, quote: str, inferred: bool, where: str
) -> tuple[Cited | None, list[str]]:
    """Returns the document that is quoted, if it is not the person, and all that may be quoted."""
    store = notebook.messenger.store
    named = shelf.HANDLE.search(quote)
    if inferred and not named:
        _check_inference(claim, where)
        return None, []
    if not inferred and evidence.is_quoted(quote, context.said):
        require_quote(context, quote, _OR_INFERRED)
        return None, context.said
    pictures = citations.pictures_in_view(store, context)
    if seen := next((one for one in pictures if named and one.digest == named[1]), None):
        source, texts = Cited(seen.title, seen.digest, "picture"), list[str]()
    elif inferred:
        _check_inference(claim, where)
        return None, []
    elif found := citations.cited(store, context, quote):
        source, texts = citations.as_source(found[0]), found[1]
    else:
        paths = " or ".join(shelf.PREFIX + one.digest for one in pictures[:3])
        in_picture = f" If you saw it in a picture, give as `quote` only {paths}." if paths else ""
        require_quote(context, quote, in_picture + _OR_INFERRED)
        return None, context.said
    word = evidence.attribution(claim)
    if word or where.endswith("preferences"):
        raise ToolError(
            "Not stored: a document cannot speak for the person, or say what they prefer "
            f"({word or where}). State only what stands in it, or ask them."
        )
    return source, [*context.said, *texts]


def _is_named_by_them(context: ToolContext, about: str, known: list[Row]) -> bool:
    """After a stranger's text, even a name must be the person's own words, or stand in memory."""
    said = main_stems("\n".join(context.said))
    own = subjects.subjects_of(row for row in known if row.is_persons)
    named = (one.stems for one in own if one.is_named_in(said))
    is_said = main_stems(about) <= said.union(*named)
    is_known = any(main_stems(about) <= main_stems(row.claim) for row in known if row.is_persons)
    return is_said or is_known or not context.conversation.has_read_untrusted


def _stems_of(text: str) -> set[str]:
    """A number also counts apart from its unit, as in "21u"."""
    return main_stems(f"{text} {' '.join(_WORD_OR_NUMBER.findall(text))}")


def _without_known_days(text: str, said: str, today: date) -> str:
    """Today, and a day that the person has named, may be written in another way."""
    before_years = _BEFORE_A_YEAR.findall(said)
    years = [int(year) for word, year in before_years if word.isdigit() or dates.month_named(word)]
    days = [today]
    for month, day in dates.days_in(said):
        is_past = (month, day) < (today.month, today.day)
        for year in years or [today.year, today.year + is_past]:
            with suppress(ValueError):
                days.append(date(year, month, day))
    in_words = (f"(?:{one.day} {one:%B}|{one:%B} {one.day})(?: {one.year})?" for one in days)
    forms = [*map(str, days), *in_words, f"{today:%B %Y}"]
    return re.sub(rf"\b(?:{'|'.join(forms)})\b", "", text)


def _words_beyond(text: str, sources: list[str]) -> list[str]:
    known = _stems_of("\n".join(sources))
    beyond = main_stems(text) - known
    words = dict.fromkeys(re.findall(r"\w+", text))
    return [one for one in words if main_stems(one) & beyond] or sorted(beyond)


def _may_share(context: ToolContext, is_sure: bool) -> bool:
    """What is for all advisors goes where they find it, unless that would need a tap."""
    talk = context.conversation
    is_local = is_kept_local(context.paths.home, context.persona)
    is_open = talk.shared and context.persona.is_heard and not (is_local or talk.background)
    return is_open and (is_sure or not talk.has_read_untrusted)


def _check_form(longest: dict[str, int], **values: str) -> None:
    if not values["topic"].strip("* :") or not values["text"].strip():
        raise ToolError("Not stored: `topic` and `text` must not be empty.")
    for name, value in values.items():
        if len(value) > longest[name]:
            raise ToolError(f"Not stored: `{name}` is over {longest[name]} characters. Shorten it.")
        if "[[" in value:
            raise ToolError(
                f"Not stored: leave links out of `{name}`. The source is added for you."
            )


def _is_just_said(
    notebook: Notebook, context: ToolContext, topic: str, quote: str, known: Sequence[Row]
) -> bool:
    """A long topic could hold a sentence or an address that the person never wrote."""
    source = notebook.source(context, quote)
    talk = context.conversation
    # After a mere attached note, an earlier message is as good as the newest.
    is_only_attached = talk.has_read_untrusted and not talk.has_opened_untrusted
    is_recent = is_only_attached or notebook.is_being_answered(context, source)
    is_theirs = len(topic.split()) <= _SHORT_TOPIC or main_stems(topic) <= main_stems(source.words)
    is_plain = is_theirs and bool(_PLAIN_TOPIC.fullmatch(topic.strip()))
    is_plain = is_plain or any(row.is_persons and row.is_about(topic) for row in known)
    return bool(source.step) and is_recent and is_plain


def _last_day(until: str, told_on: date, where: str) -> date | None:
    if not until.strip():
        return None
    try:
        last = dates.span(until).last
    except ValueError:
        last = date.min
    if last < told_on or where == "preferences":
        raise ToolError(f"Not stored: `until` must be {told_on} or later, and is only for facts.")
    return last


def _check_inference(text: str, where: str) -> None:
    if where not in ("board", "details"):
        raise ToolError("Not stored: an inference goes only on your own page. Use `board`.")
    if word := evidence.attribution(text):
        raise ToolError(
            f"Not stored: an inference cannot claim the person's decision, preference or words "
            f"({word}). Ask them, and quote the answer."
        )


def _check_room(context: ToolContext, where: str, before: Page, after: Page) -> None:
    """A write that makes a full page no longer is let through."""
    size = context.budget.count(after.section("board"))
    limit = context.budget.page_limit()
    if size > max(limit, context.budget.count(before.section("board"))):
        is_hidden = where == "profile" and context.persona.can_publish
        topics = [row.topic for row in before.rows(("board",)) if row.topic and not is_hidden]
        oldest = ", ".join(topics[:8]) or "see your prompt"
        raise ToolError(
            f"Not stored: the {where} is full ({size} of {limit} tokens). Merge rows, or move some "
            f"to Details with forget(topic, to_details=true), then try again. The oldest: {oldest}."
        )
