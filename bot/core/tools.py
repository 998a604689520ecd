"""A tool turns a call into an Action: what it would do, known before it is done."""

import inspect
import json
import math
import os
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import structs

from bot.core.records.record import id_for
from bot.core.redo import Redoes
from bot.core.shelf.card import Card, text_in
from bot.core.shelf.finder import Finder, described
from bot.gate.paths import PathPolicy, real
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory import evidence
from bot.memory.audience import Audience
from bot.memory.read_set import Budget
from bot.models import schemas
from bot.models.base import ToolSpec
from channels.base import Button
from common.text import Text
from state import shelf
from state.conversations import Conversation
from workspaces.persona import Persona

PLAN = "plan_files"
PASS = "pass_to"
ANSWER = "answer"
NOTIFY = "notify"
_ONE_CONTACT = 300
"""A vCard of fewer bytes has little more than a name and a number."""


class ToolError(Exception):
    """Its message goes to the model, so it says what to do instead."""


class Refused(ToolError):
    """A boundary holds. The message names the rule and what to edit, for the person too."""

    def __init__(self, text: str, remedy: tuple[str, str] | None = None) -> None:
        super().__init__(text)
        self.remedy = remedy
        """It is a key of BOUNDARIES.md, and a folder or host that the person could add to it."""


class Uncertain(ToolError):
    """The action was under way, and nobody knows how far it got."""


class Failed(ToolError):
    """The far side has answered with an error, whose text is untrusted."""

    def __init__(self, text: str, source: str, advice: str = "") -> None:
        super().__init__(text)
        self.source = source
        self.advice = advice
        """These words are Rada's own, and follow the untrusted text."""


class Revised(Exception):
    """The action is larger than was judged. It goes back to the gate with these arguments."""

    def __init__(self, arguments: dict[str, object]) -> None:
        self.arguments = arguments


@dataclass
class Trace:
    """A trace holds what only running an action shows."""

    downloaded: int = 0
    url: str = ""
    source: str = ""
    moves: list[tuple[Path, Path]] = field(default_factory=list)
    written: dict[Path, list[str]] = field(default_factory=dict)
    """These are the stamps of what it wrote. Undo leaves a file that has been edited since."""
    new_folders: list[str] = field(default_factory=list)
    """Undo removes those that it leaves empty."""
    outcome: str = ""
    """The card shows this, where there is more to say than that it is done."""
    buttons: tuple[Button, ...] = ()
    """The card of an internal action gets these."""
    pictures: list[bytes] = field(default_factory=list)
    """The model sees these after the result."""
    advice: str = ""
    """These words are Rada's own, and follow an internal action's untrusted result."""
    progress: str = ""
    """This tells how far it is, such as 340/1000."""
    is_stopped: bool = False
    """/stop sets this, and a `run` in a thread looks at it between its steps."""


@dataclass(frozen=True)
class Action:
    effects: Effects
    summary: str
    """On the card, the summary completes "May I …?"."""
    run: Callable[[], Any]
    """It gives the result's text. A coroutine function can be stopped; another runs in a thread."""
    details: str = ""
    """This Markdown says exactly what would happen, and the tap binds it."""
    touches: tuple[Path, ...] = ()
    """An approval lapses if one of these changes."""
    is_internal: bool = False
    """It changes only Rada's own state, and runs in the transaction that records its result."""
    source: str = ""
    """This names where the result comes from, if it is untrusted text."""
    trace: Trace = field(default_factory=Trace)
    is_outward: bool = False
    """It goes into the ledger."""
    is_once_only: bool = False
    """A turn that asks for it again is told that it is done."""
    speaks: bool = False
    """It sends the person something, so the turn needs no words of its own."""
    fails: bool = False
    """It is internal, and only notes that the call was not made. Its result is an error."""
    prepare: Callable[[], Awaitable[None]] | None = None
    """This does all that can fail before anything has happened."""
    pins: str = ""
    """Planning found this, such as the time that some words mean. It holds until the result."""
    is_plan: bool = False
    """After a crash it is run again, with its pins, and carries on. It always has Undo."""
    subject: str = ""
    """The tap binds this too, such as an address from the settings."""
    preview: str = ""
    """The card shows this if the details are so long that they are attached."""
    pictures: tuple[Path, ...] = ()
    """These are shown above the card."""
    sends: str = ""
    """This text would reach other people."""
    known_there: str = ""
    """Those people have this text already."""
    wording: str = ""
    """The card shows this in place of the details, which then stand behind a button."""
    contents: Mapping[Path, bytes] = field(default_factory=dict)
    """If it only writes files, these are what each would then hold."""

    @property
    def shown(self) -> str:
        return self.wording or self.details


@dataclass(frozen=True)
class ToolContext:
    persona: Persona
    paths: PathPolicy
    conversation: Conversation
    budget: Budget
    now: datetime
    said: list[str]
    """These are the person's own messages in this conversation."""
    downloaded: int = 0
    """The turn has fetched this many bytes so far."""
    is_closing: bool = False
    call: str = ""
    """The call's ID is the same when it is run again after a crash."""
    pins: str = ""
    """These come from the call's first planning, if it has waited for a tap or was cut short."""
    results: Callable[..., list[str]] = lambda *tools: []
    """This returns what the named tools have given in this conversation."""
    beside: Sequence[tuple[str, bool]] = ()
    """These are the calls that the turn has made so far in this reply, each with its success."""
    has_acted: bool = False
    """The turn has changed something, or has sent the person something."""
    said_before: str = ""
    """The person wrote this just before the newest message, to the advisor that passed that on."""
    sent_links: Sequence[str] = ()
    """These addresses stood in forwards, or behind the words and buttons of the person's own."""
    follows_links: bool = False
    """A tap has allowed every address that a search or a page gives in this conversation."""
    is_in_view: Callable[[str], bool] = lambda text: False
    """This says whether the model's next request would still hold those words."""

    @property
    def chat(self) -> str:
        return self.conversation.chat

    @property
    def zone(self) -> tzinfo | None:
        return self.now.tzinfo

    def new_id(self) -> str:
        """Returns the ID for a record that this call makes, so that a crash cannot make two."""
        return id_for(self.conversation.id, self.call or secrets.token_hex(8))

    def path(self, written: str, *, writes: bool = False, follow: bool = True) -> Path:
        """Refuses before the tool looks, so that not even an error tells what is there.

        `document:<words>` gives a file of the shelf, if this persona is in its audience.
        """
        if len(written) > 4096:
            raise ToolError("The path is too long.")
        if shelf.names_document(written) or (not writes and self.is_on_the_shelf(written)):
            path = self._document(written, writes)
        else:
            path = self.paths.locate(written, follow)
        if reason := self.paths.refusal(path, writes):
            folder = self.paths.folder_to_open(path, writes)
            key = "write" if writes else "read"
            problem = Text("{written} {reason}.", written=written, reason=reason)
            raise Refused(problem, (key, self.paths.shown(folder)) if folder else None)
        return path

    @property
    def shelf(self) -> Finder:
        """It finds the documents that this persona may see."""
        return Finder.of(self.paths.home, self.persona, self.conversation.id)

    def is_on_the_shelf(self, written: str) -> bool:
        """A file that was sent still answers to the path that it had before there was a shelf."""
        is_received = PurePosixPath(written).parent == PurePosixPath(shelf.RECEIVED)
        is_gone = is_received and not os.path.lexists(self.paths.folder / written)
        return is_gone or shelf.names_document(written)

    def card(self, written: str) -> Card:
        """Returns the one document that the path means. Any other answer lists what there is."""
        finder = self.shelf
        found = finder.meant_by(written)
        if len(found) == 1:
            return found[0]
        problem = "Several documents fit" if found else "No document that you may see fits"
        listed = found or finder.near(written.partition(":")[2])
        if not listed:
            raise ToolError(f"{problem}. /documents shows the person all that they have sent.")
        lines = "\n".join(map(described, listed))
        raise Failed(f"{problem}. Give one of these in full, or ask:\n{lines}", "the shelf")

    def texts_of(self, card: Card) -> list[str]:
        """Returns the text on its card, and the further pages that this conversation has read."""
        opening = f'<untrusted source="{shelf.PREFIX}{card.digest}/'
        pages = (one for one in self.results("read_file") if one.startswith(opening))
        return [text_in(self.paths.home.root, card.file), *pages]

    def _document(self, written: str, writes: bool) -> Path:
        card = self.card(written)
        if writes:
            raise ToolError(
                "A document on the shelf never changes. Called alone, move_files copies it out, "
                "and delete_files takes it off."
            )
        home = self.paths.home
        file = card.path(home.root)
        if file is None:
            raise ToolError("The person has deleted that document's file.")
        path = real(file)
        self.paths.documents[path] = card.handle
        audience = Audience(home, self.persona)
        if not _is_one_contact(path) and all(
            audience.is_guarded(one.owner) and one.origin.conversation != self.conversation.id
            for one in self.shelf.with_digest(card.digest)
        ):
            self.paths.sensitive.add(path)
        return path


def _is_one_contact(path: Path) -> bool:
    """A search shows all of such a file, so a tap would guard nothing."""
    is_small = path.suffix == ".vcf" and path.is_file() and path.stat().st_size < _ONE_CONTACT
    return is_small and path.read_bytes().upper().count(b"BEGIN:VCARD") == 1


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    plan: Callable[[ToolContext, dict[str, Any]], Action]
    """Planning changes nothing. It raises ToolError."""
    listed_as: str
    """This is its name in BOUNDARIES.md."""
    is_offered: Callable[[Persona], bool] = lambda persona: True
    """A tool is not offered where it could not work."""
    plans_in_thread: bool = False
    """Its plan may look at many files, and uses no database."""
    at_closing: bool = False
    """A conversation's closing may call it too."""
    in_jobs_only: bool = False
    has_lasting_pin: bool = False
    """Its pin names what the call is about, and so outlasts a card that expires."""
    has_plain_result: bool = False
    """If it works, its result tells the model nothing new, so an answer may stand beside it."""
    is_bookkeeping: bool = False
    """It only notes something down, so the answer need not wait for its result."""
    comes_with: Callable[[Persona], bool] = lambda persona: False
    """Such a persona has it, whether or not its boundaries list it."""
    is_one_job: bool = False
    """It is part of one persona's job, so another passes such work on, and does not ask for it."""
    as_steps: Callable[[dict[str, Any]], list[dict[str, Any]]] | None = None
    """This turns a call's arguments into steps of PLAN, so that a reply's calls are done as one."""
    redoes: Redoes | None = None
    """With it, a new card closes the waiting one that it replaces."""
    is_narrowed: bool = False
    """It stands in for the whole tool. Where it is not offered, that one is named as lacking."""


def tool(
    plan: Callable[..., Action],
    is_offered: Callable[[Persona], bool] = lambda persona: True,
    redoes: Redoes | None = None,
) -> Tool:
    """Its name, description and schema are the function's name, docstring and annotations.

    The arguments are the parameters after `context`. Bind those before it with `partial`.
    """
    function = plan.func if isinstance(plan, partial) else plan
    name = function.__name__
    _, *parameters = inspect.signature(plan).parameters.values()
    fields = [
        (p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default)
        for p in parameters
    ]
    arguments = msgspec.defstruct(name, fields, kw_only=True)
    schema = _schema(msgspec.json.schema(arguments)["$defs"], name)

    def checked(context: ToolContext, given: dict[str, Any]) -> Action:
        try:
            values = msgspec.convert(schemas.coerce(given, schema), arguments)
        except msgspec.ValidationError as error:
            takes = json.dumps(schema["properties"])
            problem = str(error).replace("$.", "")
            raise ToolError(f"{problem}. {name} takes: {takes}\n{description}") from None
        return plan(context, **structs.asdict(values))

    description = " ".join((function.__doc__ or "").split())
    return Tool(ToolSpec(name, description, schema), checked, name, is_offered, redoes=redoes)


def rare(one: Tool) -> Tool:
    """Marks a tool that few conversations need, so that it costs a request only one line."""
    return replace(one, spec=replace(one.spec, is_rare=True))


def _schema(definitions: dict[str, Any], name: str) -> dict[str, Any]:
    own = definitions[name].items()
    schema = {key: value for key, value in own if key != "title" and value != []}
    for kind in schema["properties"].values():
        kind.pop("default", None)  # The descriptions say what matters, in fewer tokens.
        kind.setdefault("type", "string")  # A Literal comes with none.
        if inner := kind.get("items", {}).get("$ref"):
            kind["items"] = _schema(definitions, inner.rpartition("/")[2])
    return schema


def paged(text: str, page: int, size: int) -> str:
    pages = math.ceil(len(text) / size)
    if not 1 <= page <= pages:
        raise ToolError(f"`page` must be from 1 to {pages}.")
    footer = f"\n(Page {page} of {pages}.)" if pages > 1 else ""
    return text[(page - 1) * size : page * size] + footer


def require_file(path: Path, written: str) -> None:
    if not path.is_file():
        raise ToolError(f"There is no file {written}. list_files shows what there is.")


def require_unchanged(context: ToolContext, version: str) -> None:
    """Refuses a call that has pinned another version of the text that it replaces."""
    if context.pins not in ("", version):
        problem = Text(
            "Not saved: the file has changed since you proposed this. Read it, and propose again."
        )
        raise ToolError(problem)


def require_quote(context: ToolContext, quote: str, more: str = "") -> None:
    """`more` is a further way out, for the model."""
    if not evidence.is_quoted(quote, context.said):
        raise ToolError(
            "Not stored: the person did not write `quote` in this conversation. Copy their words "
            f"exactly, or ask them.{more}"
        )
    if evidence.is_too_slight(quote, context.said):
        raise ToolError("Not stored: `quote` is too short to show it. Quote the whole phrase.")


def not_granted(context: ToolContext, name: str, can_be_given: bool = True) -> Refused:
    problem = Text(
        "{tool} is not in `tools` in {file}; the person can add it.",
        tool=name,
        file=context.paths.rules_file,
    )
    return Refused(problem, ("tools", name) if can_be_given else None)


def for_documents(whole: Tool, home: Home, description: str = "") -> Tool:
    """Narrows a tool that reads `path` to the shelf, for an advisor whose boundaries lack it."""

    def plan(context: ToolContext, arguments: dict[str, Any]) -> Action:
        path = str(arguments.get("path", ""))
        if not context.is_on_the_shelf(path):
            raise not_granted(context, whole.listed_as)
        return whole.plan(context, arguments)

    return replace(
        whole,
        spec=replace(whole.spec, description=description or whole.spec.description, is_rare=True),
        plan=plan,
        is_offered=lambda persona: (home.root / shelf.FOLDER).is_dir(),
        is_narrowed=True,
    )
