"""recall, remember, forget and use_skill."""

import re
from pathlib import Path

from bot.gate import Effects
from bot.notices import block, code
from bot.tools.base import NUMBER, TEXT, Action, Scene, ToolError, tool
from bot.tools.files import paged
from state.logs import ID_PATTERN
from state.pages import Row, is_quoted
from workspaces.boundaries import Level
from workspaces.text import fold


@tool("Search your memory by words, or open a [[link]].", ("page",), query=TEXT, page=NUMBER)
def recall(scene: Scene, query: str, page: int = 1) -> Action:
    def run() -> str:
        link = re.search(ID_PATTERN, query)
        found = _open(scene, link[0]) if link else _search(scene, query)
        return paged(found or "Nothing found.", page, scene)

    return Action(Effects(Level.READ), "search my memory", run, is_internal=True)


@tool(
    "Keep a lasting fact under a short topic, replacing that topic's old fact. "
    "quote: the person's exact words. where: profile is for all advisors, board is yours.",
    ("where",),
    topic=TEXT,
    text=TEXT,
    quote=TEXT,
    where={"type": "string", "enum": ["board", "details", "profile"]},
)
def remember(scene: Scene, topic: str, text: str, quote: str, where: str = "board") -> Action:
    store, conversation = scene.services.store, scene.conversation
    if not topic.strip("* :") or not text.strip():
        raise ToolError("`topic` and `text` must not be empty.")
    if not is_quoted(quote, [step.said for step in store.conversations.steps(conversation.id)]):
        raise ToolError(
            "Not stored: the person did not write `quote` in this conversation. "
            "Copy their words exactly, or ask them."
        )
    if where == "profile" and not scene.persona.shared_memory:
        raise ToolError("You have no access to the profile. Use `board`.")
    row = Row(topic, text, quote, scene.services.now().date(), conversation.id)

    def run() -> str:
        path = store.pages.profile if where == "profile" else store.pages.of(scene.persona.name)
        store.pages.put(path, row, "details" if where == "details" else "board")
        scene.services.uncommitted.append(f"Remember a fact from {conversation.id}")
        return "Remembered."

    return Action(Effects(Level.WRITE), "remember this", run, block(str(row)), is_internal=True)


@tool("Remove a remembered topic.", topic=TEXT)
def forget(scene: Scene, topic: str) -> Action:
    def run() -> str:
        if not [
            row for path in _pages(scene) for row in scene.services.store.pages.forget(path, topic)
        ]:
            raise ToolError(f"There is no topic {topic}. `recall` finds the exact name.")
        scene.services.uncommitted.append(f"Forget a fact in {scene.conversation.id}")
        return "Forgotten."

    return Action(Effects(Level.WRITE), f"forget {code(topic)}", run, is_internal=True)


@tool("Read one of your skills.", name=TEXT)
def use_skill(scene: Scene, name: str) -> Action:
    skills = {skill.name: skill.body for skill in scene.persona.skills}
    if name not in skills:
        raise ToolError(f"There is no such skill. You have: {', '.join(skills) or 'none'}.")
    return Action(Effects(Level.READ), f"read {code(name)}", lambda: skills[name], is_internal=True)


def _pages(scene: Scene) -> list[Path]:
    pages = scene.services.store.pages
    return [pages.of(scene.persona.name), *[pages.profile] * scene.persona.shared_memory]


def _open(scene: Scene, conversation: str) -> str:
    store = scene.services.store
    if store.logs.persona_of(conversation) == scene.persona.name:
        return store.logs.text(conversation)
    return str(store.stream.entry(conversation) or "") if scene.persona.shared_memory else ""


def _search(scene: Scene, query: str) -> str:
    store = scene.services.store
    passages = [line for path in _pages(scene) for line in store.markdown.read(path).split("\n")]
    if scene.persona.shared_memory:
        passages += map(str, store.stream.entries())
    words = set(re.findall(r"\w{3,}", fold(query)))
    scores = {text: sum(map(fold(text).__contains__, words)) for text in passages}
    best = sorted(filter(scores.__getitem__, scores), key=scores.__getitem__, reverse=True)
    return "\n\n".join(best[:8])
