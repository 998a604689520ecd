"""Exports in the forms that ChatGPT and Claude give them."""

import io
import json
import zipfile
from datetime import UTC, datetime

MARCH = datetime(2024, 3, 5, 9, tzinfo=UTC).timestamp()


def node(role, text, at, recipient="all", **content):
    content = content or {"content_type": "text", "parts": [text]}
    message = {"author": {"role": role}, "create_time": at, "content": content}
    return {**message, "recipient": recipient, "metadata": {}}


def chatgpt(key, *messages, at=MARCH):
    """A text is the person's and the assistant's in turn."""
    mapping, parent = {"root": {"message": None, "parent": None}}, "root"
    for number, one in enumerate(messages):
        if isinstance(one, str):
            one = node(("user", "assistant")[number % 2], one, at + number)
        mapping[f"n{number}"], parent = {"message": one, "parent": parent}, f"n{number}"
    about = {"title": f"About {key}", "create_time": at, "conversation_id": key}
    return {**about, "mapping": mapping, "current_node": parent}


def claude(key, *texts, at=MARCH):
    def stamp(seconds):
        return f"{datetime.fromtimestamp(at + seconds, UTC):%Y-%m-%dT%H:%M:%S.%f}Z"

    messages = [
        {
            "uuid": f"m{number}",
            "sender": ("human", "assistant")[number % 2],
            "text": f"THINKING {text}" if number % 2 else text,
            "content": [
                {"type": "thinking", "thinking": "THINKING"},
                {"type": "text", "text": text},
            ]
            * (number % 2),
            "created_at": stamp(number),
            "attachments": [{"file_name": "a.txt", "extracted_content": "ATTACHED"}],
        }
        for number, text in enumerate(texts)
    ]
    return {"uuid": key, "name": f"About {key}", "created_at": stamp(0), "chat_messages": messages}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return data.getvalue()
