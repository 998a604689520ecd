"""An issued invoice is permanent, and its number is never given twice."""

from datetime import date

import pdfplumber
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.events import Restored
from bot.features.invoices import issued, series
from tests.fakes.model import call
from tests.harness import needs

REGISTER, PDFS = "workspaces/coach/INVOICES.md", "workspaces/coach/artifacts/invoices"


def draft(buyer, more="", currency="EUR", item="price: 80"):
    items = f"items: [{{text: Work, {item}}}]"
    return f"seller: [Eva]\nbuyer: [{buyer}]\ncurrency: {currency}\n{items}\n{more}"


@pytest.fixture
def make(use, rada):
    rada.bound("coach", "tools: [make_invoice]")

    def make(*about, **more):
        rada.write("workspaces/coach/artifacts/draft.yaml", draft(*about, **more))
        return use("make_invoice", path="artifacts/draft.yaml")

    return make


@pytest.mark.parametrize(
    ("last", "issued_on", "next_on", "following"),
    [
        ("200045", "2026-12-01", "2026-12-29", "200046"),
        ("200045", "2026-12-01", "2027-01-02", "200046"),
        ("99", "2026-12-01", "2027-01-02", "100"),
        ("2026", "2026-12-01", "2027-01-02", "2027"),
        ("2027-099", "2027-03-01", "2027-03-02", "2027-100"),
        ("FV2026-41", "2026-12-01", "2027-01-02", "FV2027-01"),
        ("20260015", "2026-12-01", "2027-01-02", "20270001"),
        ("202699", "2026-12-01", "2026-12-02", "2026100"),
        ("26FV0007", "2026-12-01", "2027-01-02", "27FV0001"),
        ("007-2026", "2026-12-01", "2026-12-02", "008-2026"),
        ("007-2026", "2026-12-01", "2027-01-02", "001-2027"),
        ("2026-11-04", "2026-11-20", "2026-12-02", "2026-12-01"),
    ],
)
def test_a_series_follows_the_invoices_own_date(last, issued_on, next_on, following):
    known = series.parse(last, date.fromisoformat(issued_on))
    assert series.following(known, date.fromisoformat(next_on), [known]) == following


@given(
    st.from_regex(r"[A-Z]{0,2}-?(2026|26|2000)?-?[0-9]{1,4}", fullmatch=True),
    st.lists(st.dates(date(2025, 11, 1), date(2028, 2, 1)), min_size=2, max_size=12),
)
def test_no_order_of_dates_gives_a_number_twice(first, days):
    known = [series.parse(first, days[0])]
    for day in days[1:]:
        known.append(series.parse(series.following(known[-1], day, known), day))
    assert len({one.text for one in known}) == len(days)


def test_a_merge_keeps_a_number_that_one_side_deleted():
    both = "2027-001 2027-01-05\n"
    merged = issued.merge(both, "2027-002 2027-01-06\n", both)
    assert both in merged and "2027-002" in merged


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("- 2027", "- [x] 2027"),
        lambda text: text.replace("- 2027-002", "- ~~2027-002~~ paid"),
        lambda text: "\n".join(reversed(text.splitlines())),
        lambda text: "",
    ],
    ids=["ticked", "struck out", "sorted", "emptied"],
)
@pytest.mark.parametrize("is_older_home", [False, True])
def test_no_edit_of_the_register_frees_a_number(make, rada, edit, is_older_home):
    make("Anna"), make("Bert")
    before = {path: path.read_bytes() for path in rada.home.glob(f"{PDFS}/*")}
    rada.write(REGISTER, edit(rada.read(REGISTER)))
    if is_older_home:
        (rada.home / issued.FILE).unlink()
    assert "2027-003.pdf" in make("Cyril")
    assert len(before) == 2 and all(path.read_bytes() == data for path, data in before.items())


def test_a_late_invoice_for_december_continues_the_old_year(make):
    make("Anna", "issued: 2026-12-20")
    assert "2027-001.pdf" in make("Bert")
    assert "2026-002.pdf" in make("Cyril", "issued: 2026-12-31")
    assert "2027-002.pdf" in make("Dana")


@pytest.mark.parametrize(
    ("currency", "price", "total"),
    [("JPY", "4563", "5,019"), ("¥", "4563", "5,019"), ("KWD", "45.6300", "50.193")],
)
def test_each_currency_has_its_own_decimals(make, rada, currency, price, total):
    told = make("Anna", currency=currency, item=f"price: {price}, tax: 10")
    assert f": {total.replace(',', '')} {currency}," in told
    with pdfplumber.open(rada.home / PDFS / "2027-001.pdf") as pdf:
        assert f"{total} {currency}" in pdf.pages[0].extract_text()


async def test_a_correction_asks_and_keeps_the_old_pdf_and_the_persons_tick(
    make, attempt, rada, phone
):
    make("Anna")
    first = (rada.home / PDFS / "2027-001.pdf").read_bytes()
    rada.write(REGISTER, rada.read(REGISTER).replace("- 2", "- [x] 2").rstrip() + " paid in cash\n")
    make("Anna")
    rada.write("workspaces/coach/artifacts/draft.yaml", draft("Anne", "number: 2027-001"))
    _, shown = await attempt(call("make_invoice", path="artifacts/draft.yaml"))
    assert "has been made before" in shown[-1].body
    assert (rada.home / PDFS / "2027-001.pdf").read_bytes() == first
    phone.press(shown[-1], "Approve")
    await phone.unread()
    assert (rada.home / PDFS / "2027-001 replaced.pdf").read_bytes() == first
    (row,) = rada.read(REGISTER).splitlines()[2:]
    assert row.startswith("- [x] 2027-001 · 2027-03-10 · Anne") and row.endswith("paid in cash")


@needs("facts")
async def test_an_erased_buyer_frees_no_number(make, app, rada, phone):
    make("Anna Zlatohlavkova")
    await phone.unread()
    (rada.home / issued.FILE).unlink()
    (rada.home / PDFS / "2027-001.pdf").unlink()
    await phone.tap(await phone.ask("/memory"), "Erase")
    await phone.choose(await phone.ask("Zlatohlavkova"), "Erase for good")
    assert "Zlatohlavkova" not in rada.read(REGISTER)
    assert "2027-002.pdf" in make("Bert")


def test_a_note_in_the_register_is_no_invoice(make, rada):
    make("Anna")
    rada.write(REGISTER, rada.read(REGISTER) + "\n## Totals\n- Q4 · 8 EUR so far\n")
    assert "2027-002.pdf" in make("Bert")


def test_a_correction_does_not_bring_its_series_back(make):
    make("Anna")
    make("Bert", "number: FV2027-01")
    make("Anne", "number: 2027-001")
    assert "FV2027-02.pdf" in make("Cyril")


@pytest.mark.parametrize("number", ["'2027001'", "FV2027-01"])
async def test_a_new_form_of_number_asks_though_it_begins_at_one(make, attempt, rada, number):
    make("Anna")
    rada.write("workspaces/coach/artifacts/draft.yaml", draft("Bert", f"number: {number}"))
    _, shown = await attempt(call("make_invoice", path="artifacts/draft.yaml"))
    assert "begins a new series" in shown[-1].body


async def test_after_a_restore_a_correction_confirms_no_number(make, attempt, parts, rada):
    make("Anna")
    parts.registry.emit(Restored())
    make("Anne", "number: 2027-001")
    rada.write("workspaces/coach/artifacts/draft.yaml", draft("Bert"))
    _, shown = await attempt(call("make_invoice", path="artifacts/draft.yaml"))
    assert "restored from a backup" in shown[-1].body
