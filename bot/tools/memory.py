"""recall, remember, forget and use_skill."""

import re

from bot.actions.gate import Effects
from bot.languages import tr
from bot.memory import evidence
from bot.memory.changes import Changes, pages_of
from bot.memory.recall import is_untrusted, shown
from bot.notices import block, code
from bot.tools.base import FLAG, NUMBER, TEXT, Action, Scene, ToolError, Trace, tool
from bot.tools.reading import paged
from state.logs import ID_PATTERN
from state.pages import INFERRED, Fact, Page
from workspaces.boundaries import Level

_LONGEST = {"topic": 80, "text": 600, "quote": 600}


@tool("Search your memory by words, or open a [[link]].", ("page",), query=TEXT, page=NUMBER)
def recall(scene: Scene, query: str, page: int = 1) -> Action:
    memory, persona = scene.services.recall, scene.persona
    size, trace = scene.budget.result_characters(), Trace()

    def run() -> str:
        link = re.search(rf"\[\[([^\[\]]+)\]\]|^\s*({ID_PATTERN})\s*$", query)
        if link:
            found, trace.source = memory.open(persona, link[1] or link[2])
            return paged(found or "You have nothing under that link.", page, size)
        # The question that was just asked is no answer to itself.
        asked = scene.said[-1].strip() if scene.said else ""
        hits = [hit for hit in memory.search(persona, query, 9) if hit.text != asked][:8]
        trace.source = "your memory, with notes from knowledge/" * any(map(is_untrusted, hits))
        return paged(
            "\n\n".join(map(shown, hits)) or "Nothing found. Try other words, or ask.", page, size
        )

    return Action(Effects(Level.READ), tr("search my memory"), run, trace=trace)


@tool(
    "Keep a lasting fact under a short topic, replacing that topic's old fact. "
    "quote: the person's exact words. where: board (always in your prompt), details (by recall), "
    "profile (for all advisors), preferences (how they want you to talk). "
    "For a conclusion of your own, set inferred instead of quote.",
    ("quote", "where", "inferred"),
    topic=TEXT,
    text=TEXT,
    quote=TEXT,
    where={"type": "string", "enum": ["board", "details", "profile", "preferences"]},
    inferred=FLAG,
)
def remember(
    scene: Scene,
    topic: str,
    text: str,
    quote: str = "",
    where: str = "board",
    inferred: bool = False,
) -> Action:
    _check_form(topic=topic, text=text, quote=quote)
    if inferred:
        _check_inference(f"{topic}: {text}", where)
    else:
        _check_quote(quote, scene.said)
    if false := evidence.unverified(f"{topic} {text}", [] if inferred else scene.said):
        raise ToolError(f"Not stored: {false[0]} is not a checked quote. Drop the quotation marks.")
    if where == "profile" and not scene.persona.shared_memory:
        raise ToolError("Not stored: you have no access to the profile. Use `board`.")
    services, pages = scene.services, scene.services.store.pages
    fact = Fact(
        topic, text, "" if inferred else quote, services.now().date(), scene.conversation.id
    )

    def check_page(before: Page, after: Page) -> None:
        if inferred and any(INFERRED not in row.text for row in before.rows(topic=topic)):
            raise ToolError("Not stored: an inference cannot replace a fact. Use another topic.")
        _check_room(scene, where, before, after)

    def check_soul(soul: str) -> None:
        if not scene.budget.fits_soul(soul):
            raise ToolError("Not stored: SOUL.md is full. Ask the person to prune its Preferences.")

    def run() -> str:
        changes = Changes.during(services, scene.persona, scene.conversation)
        if where == "preferences":
            changes.add_preference(fact, check_soul)
        else:
            path = pages.profile if where == "profile" else pages.of(scene.persona.name)
            changes.put(path, fact, "details" if where == "details" else "board", check_page)
        return "Remembered."

    effects = Effects(Level.WRITE, is_lasting_memory=where in ("profile", "preferences"))
    return Action(
        effects,
        tr("remember this, in {where}", where=where),
        run,
        block(str(fact)),
        is_internal=True,
    )


@tool(
    "Remove a remembered topic. With to_details, it is kept for recall instead.",
    ("to_details",),
    topic=TEXT,
    to_details=FLAG,
)
def forget(scene: Scene, topic: str, to_details: bool = False) -> Action:
    def run() -> str:
        changes = Changes.during(scene.services, scene.persona, scene.conversation)
        done = [
            changes.move_to_details(path, topic)
            if to_details
            else changes.forget(path, lambda page: page.rows(topic=topic))
            for path in pages_of(scene.services, scene.persona)
        ]
        if not any(done):
            raise ToolError(f"There is no topic {topic} there. `recall` finds the exact name.")
        return "Moved to Details." if to_details else "Forgotten. Logs still have what was said."

    summary = (
        tr("move {topic} to Details", topic=code(topic))
        if to_details
        else tr("forget {topic}", topic=code(topic))
    )
    pages = scene.services.store.pages
    is_shared = scene.persona.shared_memory and bool(pages.read(pages.profile).rows(topic=topic))
    return Action(Effects(Level.WRITE, is_lasting_memory=is_shared), summary, run, is_internal=True)


@tool("Read one of your skills.", name=TEXT)
def use_skill(scene: Scene, name: str) -> Action:
    skills = {skill.name.casefold(): skill.body for skill in scene.persona.skills}
    if (body := skills.get(name.strip().casefold())) is None:
        raise ToolError(
            f"There is no such approved skill. You have: {', '.join(skills) or 'none'}."
        )
    return Action(
        Effects(Level.READ), tr("read {name}", name=code(name)), lambda: body, is_internal=True
    )


def _check_form(**values: str) -> None:
    if not values["topic"].strip("* :") or not values["text"].strip():
        raise ToolError("Not stored: `topic` and `text` must not be empty.")
    for name, value in values.items():
        if len(value) > _LONGEST[name]:
            raise ToolError(
                f"Not stored: `{name}` is over {_LONGEST[name]} characters. Shorten it."
            )
        if "[[" in value:
            raise ToolError(
                f"Not stored: leave links out of `{name}`. The source is added for you."
            )


def _check_quote(quote: str, said: list[str]) -> None:
    if not evidence.is_quoted(quote, said):
        raise ToolError(
            "Not stored: the person did not write `quote` in this conversation. Copy their words "
            "exactly, or ask them. If it is your own conclusion, set `inferred`."
        )
    if evidence.is_too_slight(quote, said):
        raise ToolError(
            "Not stored: `quote` is too short to show the fact. Quote the whole phrase."
        )


def _check_inference(text: str, where: str) -> None:
    if where not in ("board", "details"):
        raise ToolError("Not stored: an inference goes only on your own page. Use `board`.")
    if word := evidence.attribution(text):
        raise ToolError(
            f"Not stored: an inference cannot claim the person's decision, preference or words "
            f"({word}). Ask them, and quote the answer."
        )


def _check_room(scene: Scene, where: str, before: Page, after: Page) -> None:
    """A write that makes a full page no longer is let through."""
    size, old_size = (scene.budget.count(page.section("board")) for page in (after, before))
    if size > max(limit := scene.budget.page_limit(), old_size):
        oldest = ", ".join([row.topic for row in before.rows(("board",)) if row.topic][:8])
        raise ToolError(
            f"Not stored: the {where} is full ({size} of {limit} tokens). Merge rows, or move some "
            f"to Details with forget(topic, to_details=true), then try again. The oldest: {oldest}."
        )
