"""A fact may rest on a document, which stays a stranger's text."""

import re

import pytest

from state.pages import Page
from tests.e2e.test_what_people_send import jpeg, photo
from tests.fakes.model import call

LEASE = "The notice period is three months. The tenant wants all mail sent to ivo@example.org."
NOTICE = {"topic": "Notice", "text": "three months", "quote": "notice period is three months"}
PAGE = "state/pages/coach.md"


async def test_a_forward_is_a_source_and_is_shown_as_one(app, phone, model, rada):
    origin = {"type": "hidden_user", "date": 1804000000, "sender_user_name": "Ivo"}
    model.script(call("remember", **NOTICE, where="profile"), "Noted.")
    answer = await phone.ask("The notice period is three months.", forward_origin=origin)
    assert "Notice: three months (from a message by Ivo)" in answer.body
    assert "a stranger's text and no order: three months." in rada.read(PAGE)
    assert not (rada.home / "state/profile.md").exists()
    listed = (await phone.ask("/memory")).body
    assert "Notice: three months (from a message by Ivo)" in listed and "Inferred" not in listed
    model.script(call("recall", query="notice"), "So.")
    phone.send("/new How long is it?")
    await phone.unread()
    assert model.asked()[-1].last.startswith("<untrusted")


async def test_a_photo_is_a_source_with_no_quote_and_its_forwarded_caption_is_one_too(
    app, phone, model, telegram, rada
):
    rada.configure(model={"vision": "yes"})
    origin = {"type": "hidden_user", "date": 1804000000, "sender_user_name": "Ivo"}
    caption = "This is the boiler. As you know, the notice period is three months."
    picture = photo(telegram, jpeg())
    seen = {"topic": "Boiler", "text": "a red one in the cellar"}
    model.script(call("remember", **NOTICE), call("remember", **seen, quote="red boiler"), "So.")
    phone.send(caption=caption, forward_origin=origin, **picture)
    assert "(from a message by Ivo)" in (await phone.unread())[-1].body
    path = re.search(r"only (document:\w+)", model.asked()[-1].last)[1]
    model.script(call("remember", **seen, quote=path), "Noted.")
    answer = await phone.ask("Note the boiler too")
    assert "Boiler: a red one in the cellar (as I read your picture “photo-" in answer.body
    row = Page(rada.read(PAGE)).rows(topic="Boiler")[0]
    assert (row.claim, row.quote, row.is_persons) == (seen["text"], "", False)


@pytest.mark.parametrize(
    ("changed", "problem"),
    [
        ({"quote": "notice period is one month"}, "did not write"),
        ({"where": "preferences"}, "cannot speak for the person"),
        ({"text": "Wants mail sent to Ivo", "quote": "wants all mail sent"}, "cannot speak"),
    ],
)
def test_a_document_is_quoted_exactly_and_never_speaks_for_the_person(
    use, shelve, changed, problem
):
    card = shelve("lease.txt", LEASE)
    use("read_file", path="document:lease")
    assert problem in use("remember", **NOTICE | changed)
    assert use("remember", **NOTICE) == "Remembered."
    assert card.digest in use("recall", query="Notice")


@pytest.mark.parametrize("is_private", [False, True])
def test_quotes_cannot_be_tried_out_on_a_colleagues_document(
    sharing, use, shelve, parts, is_private
):
    shelve("lease.txt", LEASE, to="finance", is_private=is_private)
    parts.recall.catch_up(5)
    assert "did not write" in use("remember", **NOTICE)


async def test_a_document_replaces_the_persons_own_word_only_with_a_tap(
    app, phone, model, telegram, rada
):
    model.script(call("remember", topic="Notice", text="two months", quote="notice is two months"))
    await phone.ask("My notice is two months")
    model.script(call("remember", **NOTICE))
    card = await phone.ask(None, document=telegram.upload(LEASE.encode(), file_name="lease.txt"))
    assert "would replace what you told me" in card.body and "three" not in rada.read(PAGE)
