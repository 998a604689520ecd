"""What a message holds: its text, its files, and in words all that is neither."""

from collections.abc import Iterator
from typing import Any

from channels.base import Attachment

Wire = dict[str, Any]

_UNREADABLE = ("video", "animation", "story", "paid_media", "game")


def text_of(message: Wire) -> str:
    if rich := message.get("rich_message"):
        return _blocks(rich["blocks"])
    if checklist := message.get("checklist"):
        tasks = (
            f"- {_box(task.get('completion_date'))}{task['text']}" for task in checklist["tasks"]
        )
        return "\n".join([checklist["title"], *tasks])
    return str(message.get("text") or message.get("caption") or "")


def links(message: Wire) -> Iterator[str]:
    """Yields a sentence for each address that the text hides, and for what is struck out."""
    text = str(message.get("text") or message.get("caption") or "")
    units = text.encode("utf-16-le", "surrogatepass")
    for entity in message.get("entities") or message.get("caption_entities") or ():
        words = units[2 * entity["offset"] :][: 2 * entity["length"]].decode("utf-16-le", "replace")
        if entity["type"] == "text_link":
            yield f'The words "{words}" link to {entity["url"]}'
        elif entity["type"] == "strikethrough":
            yield f'The words "{words}" are struck out.'
    for row in message.get("reply_markup", {}).get("inline_keyboard", ()):
        yield from (f'A button "{key["text"]}" opens {key["url"]}' for key in row if "url" in key)
    url = message.get("link_preview_options", {}).get("url")
    if url and url not in text:
        yield f"It shows a preview of {url}"


def files(message: Wire) -> tuple[Attachment, ...]:
    return tuple(file for part in _parts(message) if (file := _file(part)))


def is_unreadable(message: Wire) -> bool:
    return any(not part.keys().isdisjoint(_UNREADABLE) for part in _parts(message))


def author(origin: Wire) -> str:
    """Names who wrote a forward, or a message in another chat."""
    who = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or {}
    kind = {"channel": "the channel ", "chat": "the group "}.get(origin["type"], "")
    name = origin.get("sender_user_name") or kind + name_of(who)
    return f"{name}, signed {origin['author_signature']}" if "author_signature" in origin else name


def name_of(who: Wire) -> str:
    name = " ".join(who[key] for key in ("title", "first_name", "last_name") if key in who)
    return f"{name} (@{who['username']})" if "username" in who else name


def described(message: Wire) -> str:
    def joined(thing: Wire, *keys: str) -> str:
        return ", ".join(str(thing[key]) for key in keys if key in thing)

    if venue := message.get("venue"):
        where = joined(venue["location"], "latitude", "longitude")
        return f"a place: {joined(venue, 'title', 'address')}, at {where}"
    if location := message.get("location"):
        return f"a location, as latitude and longitude: {joined(location, 'latitude', 'longitude')}"
    if contact := message.get("contact"):
        return f"a contact: {name_of(contact)}, {joined(contact, 'phone_number', 'vcard')}"
    if sticker := message.get("sticker"):
        return f"a sticker {sticker.get('emoji', '')}".strip()
    if dice := message.get("dice"):
        return f"a throw of the dice: {joined(dice, 'emoji', 'value')}"
    if poll := message.get("poll"):
        return f"a poll: {poll['question']} ({' / '.join(o['text'] for o in poll['options'])})"
    if invoice := message.get("invoice"):
        price = joined(invoice, "total_amount", "currency")
        return (
            f"an invoice: {joined(invoice, 'title', 'description')}; in the smallest unit {price}"
        )
    return ""


def _parts(holder: Wire) -> Iterator[Wire]:
    """Yields the message and each block of its rich text, which carry files alike."""
    yield holder
    for part in holder.get("rich_message", holder).get("blocks") or holder.get("items") or ():
        yield from _parts(part)


def _file(part: Wire) -> Attachment | None:
    def facts(file: Wire) -> tuple[str, str, int]:
        return file["file_id"], file.get("file_name", ""), file.get("file_size", 0)

    if speech := part.get("voice") or part.get("video_note"):
        return Attachment("voice", *facts(speech))
    if audio := part.get("audio") or part.get("voice_note"):
        return Attachment("audio", *facts(audio))
    if sizes := part.get("photo") or part.get("live_photo", {}).get("photo"):
        return Attachment("photo", *facts(max(sizes, key=lambda size: size["width"])))
    # An animation is a document too.
    document = part.get("document")
    if document and "animation" not in part:
        return Attachment("document", *facts(document))
    return None


def _blocks(blocks: list[Wire]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Wire) -> str:
    """Gives the block as Markdown. A kind that is new still gives its words."""
    text = _words(block.get("text")) or _blocks(block.get("blocks", []))
    match block.get("type"):
        case "heading":
            text = f"{'#' * block.get('size', 1)} {text}"
        case "pre":
            text = f"```{block.get('language', '')}\n{text}\n```"
        case "list":
            text = "\n".join(map(_item, block["items"]))
        case "table":
            rows = ([_words(cell.get("text")) for cell in row] for row in block["cells"])
            text = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        case "blockquote" | "expandable_blockquote" | "pullquote":
            text = "\n".join(f"> {line}" for line in text.splitlines())
        case "map":
            text = described(block)
        case "buttons":
            text = ", ".join(map(_words, block["buttons"]))
        case _:
            pass
    after = (_words(block.get(key)) for key in ("expression", "caption", "credit"))
    return "\n".join(filter(None, (_words(block.get("summary")), text, *after)))


def _item(item: Wire) -> str:
    box = _box(item.get("is_checked")) if item.get("has_checkbox") else ""
    text = _blocks(item["blocks"]).replace("\n\n", "\n").replace("\n", "\n  ")
    return f"{item.get('label') or '-'} {box}{text}"


def _box(is_checked: object) -> str:
    return "[x] " if is_checked else "[ ] "


def _words(rich: object) -> str:
    if isinstance(rich, list):
        return "".join(map(_words, rich))
    if not isinstance(rich, dict):
        return str(rich or "")
    text = "".join(
        _words(rich.get(k)) for k in ("text", "alternative_text", "expression", "button")
    )
    if rich.get("type") == "strikethrough":
        return f"~~{text}~~"
    target = rich.get("url") or rich.get("email_address") or rich.get("phone_number") or text
    text = text if target == text else f"[{text}]({target})"
    return f"{text} ({_words(rich['credit'])})" if "credit" in rich else text
