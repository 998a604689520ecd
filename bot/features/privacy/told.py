"""Shows exactly what an advisor would be told, if a conversation with it began now."""

from bot.conversation.opener import Opener
from bot.core.pages import Item, Panel, Query, link
from bot.core.screens import Screen
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain

_ABOUT = phrase(
    "This is all that {persona} would be told if a conversation began now, beside its tools and "
    "the few passages that your message may bring up."
)
_NO_CHAT = "preview"


async def send(opener: Opener, chat: str, name: str) -> Screen:
    """Sends it as a file, and offers the other advisors."""
    persona = opener.personas.get(name)
    text = opener.preview(_NO_CHAT, persona)
    opener.messenger.attach(chat, None, f"{name}.txt", text.encode(), "")
    others = [(title, ("told", one)) for one, title in opener.home.titles().items() if one != name]
    return Screen(_ABOUT(persona=persona.title), others)


async def panels(opener: Opener, query: Query) -> list[Panel]:
    titles = opener.home.titles()
    name = query.get("told", "")
    title = tr("What each advisor is told")
    if name in titles:
        text = opener.preview(_NO_CHAT, opener.personas.get(name))
        item = Item(f"{_ABOUT(persona=titles[name])}\n{block(text)}")
        return [Panel(items=[item], heading=titles[name])]
    if "told" in query:
        items = [Item(plain(own), address=link("memory", told=one)) for one, own in titles.items()]
        return [Panel(items=items, heading=title)]
    if any(map(query.get, ("q", "conversation", "page", "month"))):
        return []
    return [Panel(items=[Item(title, address=link("memory", told=""))])]
