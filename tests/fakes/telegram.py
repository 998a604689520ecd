"""A Bot API server. aiogram's types check every request that comes in and every reply."""

import asyncio
import itertools
import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from aiohttp import web
from pydantic import BaseModel, TypeAdapter, ValidationError

from tests.fakes.server import LoopbackServer, until

TOKEN = "7000000001:AAExampleExampleExampleExampleExamp"
OWNER = 1001
BOT = {"id": 7000000001, "is_bot": True, "first_name": "Rada", "username": "rada_test_bot"}

_TEXT_FIELDS = (
    "text",
    "caption",
    "callback_query_id",
    "action",
    "file_id",
    "name",
    "url",
    "secret_token",
)
GROUP = -1002003004005
CHANNEL = {"id": -1009008007006, "type": "channel", "title": "Notes", "username": "field_notes"}


class Refusal(Exception):
    def __init__(self, code, description, retry_after=None):
        self.code, self.description, self.retry_after = code, description, retry_after


@dataclass
class Shown:
    """A message or a draft, as the phone shows it."""

    id: int
    chat: int
    text: str
    entities: list
    buttons: dict = field(default_factory=dict)
    is_quiet: bool = False
    document: tuple = ()
    is_photo: bool = False
    topic: int | None = None
    is_voice: bool = False

    @property
    def speaker(self):
        return self.text.partition("\n")[0]

    @property
    def body(self):
        return self.text.partition("\n")[2]

    def styled(self, kind):
        data = self.text.encode("utf-16-le")
        return [
            data[2 * e["offset"] : 2 * (e["offset"] + e["length"])].decode("utf-16-le")
            for e in self.entities
            if e["type"] == kind
        ]


class FakeTelegram(LoopbackServer):
    def __init__(self):
        _aiogram()  # Now, and not while a request waits.
        super().__init__()
        self.now = time.time
        self.updates = []
        self.messages = []
        self.written = {}
        """What people have sent and nobody has deleted, by its chat and number."""
        self.drafts = []
        self.calls = []
        self.faults = defaultdict(list)
        """By method: a Refusal, "hang", or "drop" (done, but the answer is lost)."""
        self.dropped = set()
        self.on_call = None
        self.checks_replies = True
        self.webhook = ""
        self.secret = ""
        self.menu = []
        self.own_menus = {}
        self.files = {}
        self.local_folder = None
        """If set, it runs as a server of one's own does with `--local`."""
        self.topics = {}
        """Each one's chat and name, by its number."""
        self.has_topics = self.has_drafts = True
        self.group = {"id": GROUP, "type": "supergroup", "title": "Mine", "is_forum": True}
        self.members = {OWNER, BOT["id"]}
        self.open_polls = self.most_open_polls = 0
        self.update_ids = itertools.count(500)
        self._ids = itertools.count(1)
        self._arrived = asyncio.Event()

    def phone(self, user=OWNER, chat=None, topic=None):
        return Phone(self, user, chat or user, topic)

    def new_thread(self, name="New chat", is_name_implicit=True):
        """As a client opens one in threaded mode, for each message typed in the main view."""
        self.topics[number := next(self._ids)] = (OWNER, name)
        phone = self.phone(topic=number)
        implicit = {"is_name_implicit": True} if is_name_implicit else {}
        phone.send(forum_topic_created={"name": name, "icon_color": 7322096, **implicit})
        return phone

    def upload(self, data, **more):
        """The fields of a file in a message."""
        name = f"file{next(self._ids)}"
        self.files[name] = data
        return {"file_id": name, "file_unique_id": name, "file_size": len(data), **more}

    def push(self, **content):
        update = {"update_id": next(self.update_ids), **content}
        _assert_known(_aiogram().types.Update.model_validate(update))
        self.deliver(update)
        return update

    def deliver(self, update):
        self.updates.append(update)
        self._arrived.set()

    def called(self, method):
        return [parameters for name, parameters in self.calls if name == method]

    async def handle(self, request):
        if request.path.startswith(f"/file/bot{TOKEN}/"):
            if self.local_folder:
                return _refusal(Refusal(404, "Not Found"))
            if self.faults["download"]:
                return _refusal(self.faults["download"].pop(0))
            return web.Response(body=self.files[request.path.rpartition("/")[2]])
        token, _, name = request.path.removeprefix("/bot").partition("/")
        form = await request.json() if "json" in request.content_type else await request.post()
        parameters = {key: _decoded(key, value) for key, value in form.items()}
        for one in parameters.get("media", ()):
            one["media"] = parameters.pop(one["media"].removeprefix("attach://"))
        is_poll = name == "getUpdates"
        self.open_polls += is_poll
        self.most_open_polls = max(self.most_open_polls, self.open_polls)
        try:
            if token != TOKEN:
                raise Refusal(401, "Unauthorized")
            method = getattr(_aiogram().methods, name[0].upper() + name[1:])
            _assert_known(method.model_validate(parameters))
            self.calls.append((name, parameters))
            if self.on_call:
                await self.on_call(name, parameters)
            fault = self.faults[name].pop(0) if self.faults[name] else None
            if isinstance(fault, Refusal):
                raise fault
            if fault == "hang":
                await asyncio.Event().wait()
            result = await getattr(self, f"_{name}")(**parameters)
            if self.checks_replies:
                _reply_type(method).validate_python(result)
            if fault == "drop":
                self.dropped |= {result["message_id"]} if name == "sendMessage" else set()
                request.transport.abort()
            return web.json_response({"ok": True, "result": result})
        except ValidationError as error:
            self.violations.append(f"{name}: {error}")
            return _refusal(Refusal(400, "Bad Request"))
        except Refusal as refusal:
            return _refusal(refusal)
        finally:
            self.open_polls -= is_poll

    async def _getMe(self):
        threads = ("has_topics_enabled", "allows_users_to_create_topics")
        return {**BOT, **dict.fromkeys(threads, self.has_topics)}

    async def _getWebhookInfo(self):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": 0}

    async def _setWebhook(self, url, secret_token, allowed_updates, max_connections):
        self._require(url.startswith("https://"), "an HTTPS URL must be provided for webhook")
        self._require(re.fullmatch(r"[\w-]{1,256}", secret_token), "secret token is invalid")
        self.webhook, self.secret = url, secret_token
        return True

    async def _getFile(self, file_id):
        if self.local_folder:
            path = self.local_folder / TOKEN / "documents" / file_id
            if self.local_folder.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.files[file_id])
            return {"file_id": file_id, "file_unique_id": file_id, "file_path": str(path)}
        if len(self.files[file_id]) > 20 * 2**20:
            raise Refusal(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"files/{file_id}"}

    async def _createForumTopic(self, chat_id, name):
        if not self.has_topics:
            raise Refusal(400, "Bad Request: the chat is not a forum")
        self.topics[number := next(self._ids)] = (chat_id, name)
        return {"message_thread_id": number, "name": name, "icon_color": 7322096}

    async def _getChat(self, chat_id):
        gifts = dict.fromkeys(_aiogram().types.AcceptedGiftTypes.model_fields, False)
        rest = {"accent_color_id": 0, "max_reaction_count": 11, "accepted_gift_types": gifts}
        if chat_id not in (GROUP, CHANNEL["id"]):
            raise Refusal(400, "Bad Request: chat not found")
        return {**(self.group if chat_id == GROUP else CHANNEL), **rest}

    async def _getChatMemberCount(self, chat_id):
        return len(self.members)

    async def _getChatMember(self, chat_id, user_id):
        user = {"id": user_id, "is_bot": False, "first_name": "Tester"}
        return {"status": "member" if user_id in self.members else "left", "user": user}

    async def _deleteMessage(self, chat_id, message_id):
        if (chat_id, message_id) in self.written:
            if self.now() - self.written[chat_id, message_id]["date"] > 48 * 3600:
                raise Refusal(400, "Bad Request: message can't be deleted for everyone")
            del self.written[chat_id, message_id]
        else:
            self.messages.remove(self._find(chat_id, message_id))
        return True

    async def _deleteWebhook(self):
        self.webhook = ""
        return True

    async def _getUpdates(self, allowed_updates, timeout, offset=0):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self.updates = [update for update in self.updates if update["update_id"] >= offset]
        if not self.updates:
            self._arrived.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), min(timeout, 50))
        return [update for update in self.updates if update.keys() & set(allowed_updates)][:100]

    async def _setMyCommands(self, commands, scope=None):
        for entry in commands:
            self._require(re.fullmatch("[a-z0-9_]{1,32}", entry["command"]), "BOT_COMMAND_INVALID")
            self._require(1 <= len(entry["description"]) <= 256, "description is invalid")
        names = [entry["command"] for entry in commands]
        if scope:
            self.own_menus[scope["chat_id"]] = names
        else:
            self.menu = names
        return True

    async def _deleteMyCommands(self):
        self.menu = []
        return True

    async def _sendChatAction(self, chat_id, action, message_thread_id=None):
        return True

    async def _answerCallbackQuery(self, callback_query_id):
        return True

    async def _sendMessageDraft(
        self, chat_id, draft_id, text, entities, can_stop, message_thread_id=None
    ):
        if not self.has_drafts:
            raise Refusal(404, "Not Found")
        self._require(chat_id > 0, "drafts are for private chats")
        self._check_text(text, entities)
        self._require(draft_id, "draft_id must be non-zero")
        self.drafts.append(Shown(draft_id, chat_id, text, entities, topic=message_thread_id))
        return True

    async def _sendMessage(
        self,
        chat_id,
        text,
        link_preview_options,
        entities=(),
        reply_markup=None,
        disable_notification=False,
        message_thread_id=None,
    ):
        self._check_text(text, entities)
        self._require(link_preview_options["is_disabled"], "a preview would fetch the link")
        shown = Shown(next(self._ids), chat_id, text.strip(), entities, self._keys(reply_markup))
        shown.is_quiet = disable_notification
        return self._post(shown, message_thread_id)

    async def _sendDocument(
        self,
        chat_id,
        document,
        caption,
        caption_entities,
        disable_notification=False,
        message_thread_id=None,
    ):
        self._check_text(caption, caption_entities)
        self._require(document.data and len(caption) <= 1024, "file is empty, or caption too long")
        shown = Shown(next(self._ids), chat_id, caption, caption_entities)
        shown.document, shown.is_quiet = (document.filename, document.data), disable_notification
        return self._post(shown, message_thread_id)

    async def _sendPhoto(self, photo, **fields):
        sent = await self._sendDocument(document=photo, **fields)
        self.messages[-1].is_photo = True
        return sent

    async def _sendVoice(self, voice, **fields):
        self._require(
            voice.data.startswith(b"OggS") and b"OpusHead" in voice.data[:100], "no voice"
        )
        sent = await self._sendDocument(document=voice, **fields)
        self.messages[-1].is_voice = True
        return sent

    async def _sendMediaGroup(self, chat_id, media):
        self._require(2 <= len(media) <= 10, "wrong number of messages in the album")
        sent = []
        for one in media:
            shown = Shown(
                next(self._ids), chat_id, one.get("caption", ""), one.get("caption_entities", [])
            )
            shown.document, shown.is_photo = (one["media"].filename, one["media"].data), True
            sent.append(self._post(shown, None))
        return sent

    async def _editMessageCaption(self, chat_id, message_id, caption, caption_entities=()):
        shown = self._find(chat_id, message_id)
        return await self._editMessageText(
            chat_id, message_id, caption, {}, caption_entities or shown.entities
        )

    def _post(self, shown, topic):
        if topic and self.topics.get(topic, [None])[0] != shown.chat:
            raise Refusal(400, "Bad Request: message thread not found")
        shown.topic = topic
        self.messages.append(shown)
        return self.wire(shown)

    def _find(self, chat, number):
        shown = next((m for m in reversed(self.messages) if (m.chat, m.id) == (chat, number)), None)
        if shown is None:
            raise Refusal(400, "Bad Request: message to edit not found")
        return shown

    def place(self, chat, topic):
        thread = {"message_thread_id": topic, "is_topic_message": True} if topic else {}
        known = {GROUP: self.group, CHANNEL["id"]: CHANNEL}
        return {"chat": known.get(chat, {"id": chat, "type": "private"}), **thread}

    async def _editMessageText(
        self, chat_id, message_id, text, link_preview_options, entities=(), reply_markup=None
    ):
        self._check_text(text, entities)
        shown = self._find(chat_id, message_id)
        new = (text, entities, self._keys(reply_markup))
        if new == (shown.text, shown.entities, shown.buttons):
            raise Refusal(400, "Bad Request: message is not modified")
        shown.text, shown.entities, shown.buttons = new
        return self.wire(shown)

    def wire(self, shown):
        place = self.place(shown.chat, shown.topic)
        return {"message_id": shown.id, "date": 1, **place, "from": BOT, "text": shown.text}

    def _keys(self, markup):
        keys = [key for row in (markup or {}).get("inline_keyboard", ()) for key in row]
        for key in keys:
            if "web_app" in key:
                self._require(key["web_app"]["url"].startswith("https://"), "BUTTON_URL_INVALID")
            else:
                self._require(1 <= len(key["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
        return {key["text"]: key.get("callback_data") or key["web_app"]["url"] for key in keys}

    def _check_text(self, text, entities):
        data = text.encode("utf-16-le")
        self._require(text.strip(), "message text is empty")
        self._require(len(data) <= 2 * 4096, "message is too long")
        self._require(len(entities) <= 100, "entities past the hundredth are dropped")
        for entity in entities:
            start, end = entity["offset"], entity["offset"] + entity["length"]
            self._require(0 <= start < end <= len(data) // 2, "entity is out of the text")
            for edge in (start, end):
                is_inside_pair = 0xDC <= (data[2 * edge + 1 : 2 * edge + 2] or b"\0")[0] <= 0xDF
                self._require(not is_inside_pair, "entity ends in the middle of a UTF-16 symbol")
            self._require(entity["type"] != "text_link" or "://" in entity["url"], "wrong URL")

    def _require(self, condition, description):
        if not condition:
            self.violations.append(description)
            raise Refusal(400, f"Bad Request: {description}")


class Phone:
    def __init__(self, server, user, chat, topic):
        self._server, self.user, self._where = server, user, (chat, topic)
        self._seen = 0
        """The number of the last message that was read. Earlier ones may be deleted."""
        self._from = {"id": user, "is_bot": False, "first_name": "Tester"}

    @property
    def messages(self):
        return [m for m in self._server.messages if (m.chat, m.topic) == self._where]

    @property
    def _read(self):
        return sum(message.id <= self._seen for message in self.messages)

    @_read.setter
    def _read(self, count):
        self._seen = self.messages[count - 1].id if count else 0

    def send(self, text=None, reply_to=None, kind="message", **more):
        message = {
            "message_id": next(self._server._ids),
            "date": int(self._server.now()),
            **self._server.place(*self._where),
            "from": self._from,
            **({"text": text} if text else {}),
            **({"reply_to_message": self._server.wire(reply_to)} if reply_to else {}),
        }
        self.last_sent = message | more
        self._server.written[self._where[0], message["message_id"]] = self.last_sent
        return self._server.push(**{kind: self.last_sent})

    def edit(self, text):
        """Edits the last message that this phone has sent."""
        changed = {"text": text, "edit_date": int(self._server.now()) + 1}
        return self._server.push(edited_message=self.last_sent | changed)

    def press(self, shown, label=None, data=None):
        data = data or next(data for text, data in shown.buttons.items() if label in text)
        query = {"id": str(next(self._server._ids)), "from": self._from, "chat_instance": "1"}
        return self._server.push(
            callback_query={**query, "message": self._server.wire(shown), "data": data}
        )

    async def next(self, timeout=30):
        await until(lambda: len(self.messages) > self._read, timeout)
        self._read += 1
        return self.messages[self._read - 1]

    async def ask(self, text, **more):
        self.send(text, **more)
        return await self.next()

    async def tap(self, shown, label):
        self.press(shown, label)
        return await self.next()

    async def choose(self, shown, *labels):
        """Taps its way through a message that edits itself."""
        for label in labels:
            before = dict(shown.buttons)
            self.press(shown, label)
            await until(lambda before=before: shown.buttons != before)
        return shown

    async def unread(self):
        """All that arrives before the answer to a command, which is handled after the rest."""
        mark = f"/sync_point_{next(self._server._ids)}_"
        self.send(mark)
        found = []
        while mark not in (message := await self.next()).text:
            # A kill may have repeated the answer to an earlier mark.
            found += [message] * ("sync_point" not in message.text)
        return found


def _aiogram():
    """It takes seconds to import, and the quick tests never need it."""
    import aiogram

    return aiogram


@cache
def _reply_type(method):
    return TypeAdapter(method.__returning__)


def _decoded(key, value):
    if isinstance(value, web.FileField):
        with value.file:
            return _aiogram().types.BufferedInputFile(value.file.read(), value.filename)
    if key == "chat_id" and str(value).startswith("@"):
        return CHANNEL["id"] if value == f"@{CHANNEL['username']}" else 0
    return value if key in _TEXT_FIELDS or not isinstance(value, str) else json.loads(value)


def _assert_known(value):
    """aiogram keeps fields that the API does not have, where it should refuse them."""
    if isinstance(value, list):
        for item in value:
            _assert_known(item)
    elif isinstance(value, BaseModel):
        assert not value.model_extra, f"{type(value).__name__} has no {value.model_extra}"
        for name in value.model_fields_set:
            _assert_known(getattr(value, name))


def _refusal(refusal):
    if refusal.code == 502:
        return web.Response(status=502, text="<html>Bad Gateway</html>", content_type="text/html")
    body = {"ok": False, "error_code": refusal.code, "description": refusal.description}
    if refusal.retry_after:
        body["parameters"] = {"retry_after": refusal.retry_after}
    _aiogram().methods.Response[bool].model_validate(body)
    return web.json_response(body, status=refusal.code)
