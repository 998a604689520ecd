"""Which document a path means, and for whom."""

import re
from datetime import date

import pytest
from hypothesis import given

from bot.core.records.record import Origin
from bot.core.shelf.card import DOCUMENTS, Card, Deadline, cards_in, text_in
from bot.core.tools import ToolContext
from bot.features.documents.due_dates import deadlines_in
from bot.gate.paths import PathPolicy
from bot.gate.rules import Ask, Effects, Standing, judge
from state import shelf
from tests.harness import made_of
from workspaces.boundaries import Level

LEASE = "Tenancy of flat 4. The notice period is three months."


@pytest.mark.parametrize(
    "path",
    [
        "document:lease",
        "Document: the leases",
        "document:scan_07.txt",
        "document:Brabec contract",
        "document:notice period",
        "artifacts/received/scan_07.txt",
    ],
)
def test_a_document_is_found_by_its_title_name_card_or_text(use, shelve, path):
    shelve("scan_07.txt", LEASE, title="Lease", kind="contract", parties=("Ivo Brabec",))
    shelve("letter.txt", "About your lease, which Brabec has signed.")
    assert use("read_file", path=path) == LEASE


def test_words_that_fit_several_or_none_list_what_there_is(use, shelve, sent):
    car = shelve("a.txt", "Car", title="Car lease")
    flat = shelve("b.txt", "Flat", title="Flat lease")
    for words, problem in (("lease", "Several"), ("boat lease", "No document")):
        told = use("send_file", path=f"document:{words}")
        assert told.startswith(problem) and car.handle in told and flat.handle in told
    assert sent() == []
    assert use("send_file", path=flat.handle) == "Sent." and sent() == ["b.txt"]


def test_any_words_are_only_words(use, shelve):
    shelve("lease.txt", LEASE)

    @given(made_of('"', "*", " OR ", "NEAR(", "../", "/", "\0", "0card", "é", "字", "-", size=4))
    def check(words):
        assert re.match("No document|Tenancy", use("read_file", path=f"document:{words}"))

    check()


def test_a_colleague_reads_and_adds_up_a_shared_document_with_no_tool_of_its_own(
    sharing, use, shelve, rada
):
    shelve("costs.csv", "what,amount\nrent,800\ngas,45\n")
    rada.write("workspaces/finance/artifacts/own.txt", "Its own")
    use.persona = "finance"
    assert "rent,800" in use("read_file", path="document:costs")
    assert "845" in use("query_table", path="document:costs", sql="SELECT sum(amount) FROM data")
    assert "costs.csv, a file that the person sent to coach" in use("recall", query="rent")
    assert use("read_file", path="artifacts/own.txt").startswith("Refused")


def test_a_document_that_is_not_shared_is_sent_back_unread(use, shelve, sent):
    card = shelve("lease.txt", LEASE, to="finance")
    shelve("note.txt", "Ask about the lease")
    for path in (card.handle, "document:notice period", f"../../{card.file}"):
        assert "three months" not in use("read_file", path=path)
    assert "notice" not in use("recall", query="notice period")
    assert "may not read" in use("send_file", path="document:lease") and sent() == ["lease.txt"]


def test_a_private_document_is_its_advisors_alone(sharing, use, shelve, sent):
    card = shelve("lease.txt", LEASE, to="finance", is_private=True)
    for tool in ("read_file", "send_file", "list_files"):
        for path in ("document:lease", card.handle, "document:"):
            assert use(tool, path=path).startswith("No document")
    use.persona = "finance"
    assert use("send_file", path="document:lease") == "Sent." and sent() == ["lease.txt"]


def test_a_publisher_cannot_tell_whether_a_sensitive_advisor_has_a_document(
    sharing, use, shelve, sent, rada
):
    rada.bound("coach", "tools: [publish]")
    shelve("debts.txt", "Owed: 9,000", to="finance")
    missing = use("send_file", path="document:divorce")
    assert sent() == []
    assert use("send_file", path="document:debts") == missing and sent() == ["debts.txt"]
    assert use("read_file", path="document:debts").startswith("No document")


def test_reading_a_sensitive_colleagues_document_whole_takes_a_tap(sharing, use, shelve, parts):
    shelve("debts.txt", "Owed: 9,000", to="finance")
    parts.recall.catch_up(5)
    for name, asks in (("coach", True), ("finance", False)):
        persona = parts.personas.get(name)
        paths = PathPolicy(parts.home, persona)
        context = ToolContext(persona, paths, use.conversation, None, parts.clock.now(), [])
        effects = Effects(Level.READ, reads=(context.path("document:debts"),))
        assert isinstance(judge(effects, persona.boundaries, paths, Standing()), Ask) == asks


@pytest.mark.parametrize(("people", "asks"), [(1, False), (2, True)])
def test_a_colleagues_single_contact_takes_no_tap(sharing, use, shelve, parts, people, asks):
    contact = "BEGIN:VCARD\nFN:Olga\nTEL:+420600111222\nEND:VCARD\n"
    shelve("Olga.vcf", contact * people, to="finance")
    parts.recall.catch_up(5)
    persona = parts.personas.get("coach")
    paths = PathPolicy(parts.home, persona)
    context = ToolContext(persona, paths, use.conversation, None, parts.clock.now(), [])
    effects = Effects(Level.READ, reads=(context.path("document:Olga"),))
    assert isinstance(judge(effects, persona.boundaries, paths, Standing()), Ask) == asks


def test_the_same_file_is_kept_once_with_a_part_for_each_audience(sharing, use, shelve, rada):
    shelve("lease.txt", LEASE, to="finance", is_private=True, title="Proof against Ivo")
    card = shelve("copy.txt", LEASE, sent=date(2027, 5, 1))
    assert shelve("again.txt", LEASE) == cards_in(rada.home, card.file)[1]
    kept = sorted(path.name for path in rada.home.glob("state/documents/*/*/*"))
    assert kept == sorted([f"{card.digest}.md", "lease.txt"])
    assert "Ivo" not in use("list_files", path="document:") + use("recall", query="Ivo notice")
    assert use("read_file", path="document:proof").startswith("No document")


def test_a_hand_edit_renames_a_document_and_a_spoilt_stamp_hides_it(use, shelve, rada, parts):
    card = shelve("scan.txt", LEASE)
    assert use("read_file", path="document:scan") == LEASE
    rada.write(card.file, rada.read(card.file).replace("# scan.txt", "# Agreement\n\nMy remark"))
    assert use("read_file", path="document:agreement") == LEASE
    assert use("describe_document", path=card.handle, title="Lease", kind="contract")
    assert "# Lease\n\nMy remark\n- File: scan.txt\n- Kind: contract\n" in rada.read(card.file)
    rada.write(card.file, rada.read(card.file).replace("(to coach", "(coach"))
    assert use("read_file", path=card.handle).startswith("No document")
    (problem,) = DOCUMENTS.layout.problems(rada.home / card.file, rada.read(card.file))
    assert "whose this document is" in str(problem)


def test_a_document_is_copied_out_or_deleted_and_never_changed(use, shelve, rada):
    card = shelve("lease.txt", LEASE)
    assert use("move_files", paths=["document:lease"], to="knowledge/").startswith("Copied")
    assert rada.read("workspaces/coach/knowledge/lease.txt") == LEASE
    assert "overwritten" in use("move_files", paths=[card.handle], to="knowledge/")
    assert "never changes" in use("write_file", path="document:lease", content="Forged")
    assert card.path(rada.home).read_text() == LEASE
    assert use("delete_files", paths=["document:lease"]).startswith("Deleted")
    assert not list(rada.home.glob("state/documents/*/*"))
    assert rada.read("run/trash/**/lease.txt") == LEASE


def test_no_text_can_pass_for_a_part_of_its_card():
    lines = ("# A", "## Text", "- Sent: 2027-01-01 (to -)", "```", "````", "\n", "word", '"')

    @given(made_of(*lines, size=8))
    def check(text):
        deadline = Deadline(date(2027, 4, 1), "Pay", " ".join(text.split()))
        card = Card(id="abcdef", origin=Origin("coach", True), title="T", deadlines=(deadline,))
        written = shelf.with_text(DOCUMENTS.layout.added("", [card]), text, is_whole=True)
        assert DOCUMENTS.layout.records("", written) == [card]
        assert shelf.sections(written).text == text.strip()

    check()


def test_a_described_deadline_needs_the_documents_own_words(use, shelve, rada):
    card = shelve("lease.txt", LEASE)
    due = {"day": "2027-06-30", "what": "Give notice", "quote": "notice period is one month"}
    arguments = {"path": "lease", "title": "Flat lease", "deadlines": [due]}
    assert use("describe_document", **arguments).startswith("Not stored")
    due["quote"] = "notice period is three months"
    assert use("describe_document", **arguments) == "Described."
    assert cards_in(rada.home, card.file)[0].deadlines[0].day == date(2027, 6, 30)
    assert text_in(rada.home, card.file) == LEASE


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "Rent is 800. Notice must be given by 30 June 2027.",
            "Notice must be given by 30 June 2027",
        ),
        ("Invoice 12\nIssued: 2027-03-09\nDue date: 2027-06-30\n", "Due date: 2027-06-30"),
        ("The policy expires on June 30th, 2027", "The policy expires on June 30th, 2027"),
        ("Datum splatnosti: 30. 6. 2027", "Datum splatnosti: 30. 6. 2027"),
        ("Výpověď podejte do 30. června 2027.", "Výpověď podejte do 30. června 2027"),
        ("Termin płatności: 30.06.2027", "Termin płatności: 30.06.2027"),
        ("Signed on 30 June 2027. The party is on 2 July 2027.", None),
        ("It was due on 30 June 2026.", None),
        ("Pay by 04/05/2027.", None),
        ("Due 31 June 2027", None),
    ],
)
def test_code_finds_a_plain_deadline_and_no_other_date(text, found):
    expected = (Deadline(date(2027, 6, 30), found),) if found else ()
    assert deadlines_in(text, date(2027, 3, 10)) == expected


def test_a_search_shows_the_number_that_follows_an_abbreviation(sharing, use, shelve, parts):
    shelve("receipt.txt", "Paid by card. Ultrasound serial no. BT-99317. Owed: 900.", to="finance")
    parts.recall.catch_up(5)
    found = use("recall", query="ultrasound serial")
    assert "BT-99317" in found and "Owed" not in found
    shelve("form.txt", "Travel insurance: no. Diagnosed with gout.", to="finance")
    parts.recall.catch_up(5)
    found = use("recall", query="travel insurance")
    assert "insurance: no." in found and "gout" not in found
