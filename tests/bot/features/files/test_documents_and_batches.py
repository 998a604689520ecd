import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import FILE_TOOLS


@pytest.fixture
def own(rada):
    rada.bound("coach", FILE_TOOLS.replace("]", ", search_files, send_file]"))
    for name in "abc":
        rada.write(f"workspaces/coach/artifacts/{name}.md", name)
    return rada.home / "workspaces/coach/artifacts"


def write_pdf(path, pages):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = dictionary(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        content.set_data(f"BT /F1 12 Tf 10 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    writer.write(path)


def test_pdf_and_docx_are_read_in_pages_and_searched(use, own):
    write_pdf(own / "lease.pdf", ["Deposit terms " * 700, "Notice period " * 700, "Signed"])
    letter = docx.Document()
    letter.add_paragraph("Výpověď smlouvy")
    letter.add_table(1, 2).rows[0].cells[1].text = "31 March"
    letter.save(own / "letter.docx")
    (own / "torn.pdf").write_bytes(b"%PDF-1.4 and no more")
    assert use("read_file", path="artifacts/lease.pdf").endswith("(Go on with page=2.)")
    assert use("read_file", path="artifacts/lease.pdf", page=2).endswith("[Page 3 of 3]\nSigned\n")
    assert use("read_file", path="artifacts/letter.docx") == "Výpověď smlouvy\n | 31 March"
    assert "damaged" in use("read_file", path="artifacts/torn.pdf")
    assert use("search_files", path="artifacts", query="vypoved march").splitlines() == [
        "artifacts/letter.docx: Výpověď smlouvy",
        "(Not searched in full, 1 in all: torn.pdf (is damaged, or no PDF (PdfiumError)).)",
    ]
    assert use("search_files", path=".", query="signed").startswith("artifacts/lease.pdf")


async def test_a_batch_shows_its_plan_first_and_undo_never_overwrites(own, attempt, phone):
    _, (plan, _) = await attempt(
        call("move_files", paths=[f"artifacts/{n}.md" for n in "abc"], to="artifacts/done")
    )
    assert "a.md in artifacts → the folder done" in plan.body and not list(own.glob("*.md"))
    (own / "b.md").write_text("A new b")
    phone.press(plan, "Undo")
    await until(lambda: "but for 1 of 3" in plan.body)
    assert [path.read_text() for path in sorted(own.rglob("*.md"))] == ["a", "A new b", "c", "b"]


async def test_an_approved_batch_has_undo_on_its_card(own, attempt, phone):
    _, (card,) = await attempt(call("delete_files", paths=["artifacts/a.md", "artifacts/b.md"]))
    await phone.tap(card, "Approve")
    assert list(card.buttons) == ["↩️ Undo"] and len(list(own.iterdir())) == 1
    phone.press(card, "Undo")
    await until(lambda: "Undone" in card.body)
    assert len(list(own.iterdir())) == 3


async def test_a_file_is_sent_as_it_was(own, attempt):
    (own / "plán 1.bin").write_bytes(bytes(range(256)))
    _, (sent, _) = await attempt(call("send_file", path="artifacts/plán 1.bin"))
    assert (sent.speaker, sent.document) == ("Coach", ("plán 1.bin", bytes(range(256))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
def test_a_change_keeps_the_encoding_and_each_line_end(use, own, encoding):
    text = "Příliš žluťoučký\r\nkůň úpěl\nďábelské ódy"
    (file := own / "a.txt").write_bytes(text.encode(encoding))
    use("edit_file", path="artifacts/a.txt", old="žluťoučký\nkůň", new="starý\nkůň")
    assert file.read_bytes() == text.replace("žluťoučký", "starý").encode(encoding)
    use("write_file", path="artifacts/a.txt", content="Příliš nový\nřádek\n")
    assert file.read_bytes() == (new := "Příliš nový\r\nřádek\r\n".encode(encoding))
    if encoding == "cp1250":
        assert "has no 😀" in use("edit_file", path="artifacts/a.txt", old="nový", new="😀")
        assert file.read_bytes() == new


def test_text_never_replaces_a_document(use, own):
    docx.Document().save(own / "letter.docx")
    before = (own / "letter.docx").read_bytes()
    (own / "unnamed").write_bytes(before)
    for name in ("letter.docx", "unnamed", "new.xlsx"):
        assert "no plain text" in use("write_file", path=f"artifacts/{name}", content="Hello")
    assert "no plain text" in use("edit_file", path="artifacts/letter.docx", old="P", new="x")
    assert (own / "letter.docx").read_bytes() == before and not (own / "new.xlsx").exists()
