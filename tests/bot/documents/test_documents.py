"""No text is lost in silence."""

import io
import os
import re
import shutil
from email.message import EmailMessage
from functools import cache
from pathlib import Path

import docx
import pillow_heif
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from odf import opendocument, style, text
from pptx.chart.data import CategoryChartData
from pypdf import PdfWriter

from bot.documents import parser, scans
from bot.documents.base import Wanted
from tests.bot.documents.made import RECEIPT, pdf, saved, scan, with_parts
from tests.fakes.model import call
from tests.harness import tick
from workspaces.text import FileError

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
has_ocr = pytest.mark.skipif(
    "ces" not in scans.installed_packs() and not os.environ.get("CI"), reason="no Czech Tesseract"
)


def read(data, name, **wanted):
    return parser.read(data, Path(name), Wanted(**wanted))


def run(words):
    return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'


@cache
def lease():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Contract 9/2027"
    document.add_paragraph("MARK")
    (row,) = document.add_table(1, 3).rows
    row.cells[0].text, row.cells[1].merge(row.cells[2]).text = "Deposit", "700"
    document.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).text = "Inner fee 35"
    for clause in ("Keys", "Pets"):
        document.add_paragraph(clause, "List Number")
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for n, (start, form, label) in enumerate(
            [(4, "upperRoman", "Art. %1"), (1, "lowerLetter", "%1(%2)")]
        )
    )
    numbered = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{n}"/><w:numId w:val="77"/></w:numPr></w:pPr>'
        f"{run('x')}</w:p>"
        for n in (0, 1, 1, 0, 1)
    )
    changed = (
        f"{run('Rent is ')}<w:del><w:r><w:delText>800</w:delText></w:r></w:del><w:ins>{run('950')}"
        f"</w:ins>{run('. You may ')}<w:ins>{run('not ')}</w:ins><w:moveFrom>{run('MOVED')}"
        f'</w:moveFrom>{run("sublet")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p><w:p>'
        f"<w:sdt><w:sdtContent>{run('Jan Tenant ')}</w:sdtContent></w:sdt><w:r><w:fldChar>"
        "<w:ffData>"
        f"<w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r></w:p>{numbered}<w:p>"
    )
    own_list = (
        f'<w:abstractNum w:abstractNumId="77">{levels}</w:abstractNum>'
        '<w:num w:numId="77"><w:abstractNumId w:val="77"/></w:num></w:numbering>'
    )
    note = f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{run("Unless agreed.")}</w:p></w:footnote>'
    return with_parts(
        saved(document),
        word__document=lambda xml: xml.replace("<w:r><w:t>MARK</w:t></w:r>", changed),
        word__numbering=lambda xml: xml.replace("</w:numbering>", own_list),
        word__footnotes=lambda _: f"{note}</w:footnotes>",
    )


def test_word():
    assert list(filter(None, read(lease(), "lease.docx").text.split("\n"))) == [
        "Rent is 950. You may not sublet[footnote 2]",
        "Jan Tenant ☒",
        *("Art. IV x", "IV(a) x", "IV(b) x", "Art. V x", "V(a) x"),
        *("Deposit | 700", "Inner fee 35", "1. Keys", "2. Pets"),
        *("[Header]", "Contract 9/2027", "[Notes]", "[footnote 2] Unless agreed."),
        "[It has tracked changes, shown above as if accepted. Deleted: 800]",
    ]


def test_a_pdf_keeps_its_columns_fields_and_turned_text():
    def draw(canvas):
        for y, row in enumerate([("Who", "Out", "In"), ("Ola", "500", ""), ("Per", "", "500")]):
            for x, cell in enumerate(row):
                canvas.drawString(20 + 120 * x, 250 - 20 * y, cell)
        canvas.acroForm.textfield(name="salary", value="52000", x=20, y=100)
        canvas.acroForm.checkbox(name="married", checked=True, x=20, y=50)
        canvas.beginForm("inner")
        canvas.drawString(20, 20, "In a form object")
        canvas.endForm()
        canvas.doForm("inner")
        canvas.rotate(90)
        canvas.drawString(50, -480, "Void if late")

    shown = read(pdf(draw), "a.pdf").text
    head, out, into = shown.split("\n")[1:4]
    assert abs(out.index("500") - head.index("Out")) < 3 > abs(into.index("500") - head.index("In"))
    for words in ("salary: 52000", "married: ticked", "In a form object", "Void if late"):
        assert shown.count(words) == 1


def test_a_password_is_named_but_one_that_only_forbids_copying_is_no_bar():
    def locked(user):
        writer = PdfWriter(io.BytesIO(pdf("Open")))
        writer.encrypt(user, "owner", algorithm="AES-256")
        return writer.write(io.BytesIO())[1].getvalue()

    assert "Open" in read(locked(""), "a.pdf").text
    office = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    for data in (locked("secret"), office):
        with pytest.raises(FileError, match="locked with a password"):
            read(data, "a.xlsx")


def test_open_document_slides_rich_text_and_html():
    letter, numbers = opendocument.OpenDocumentText(), text.ListStyle(name="L")
    numbers.addElement(text.ListLevelStyleNumber(level=1))
    letter.automaticstyles.addElement(numbers)
    letter.text.addElement(text.H(outlinelevel=1, text="Výpověď"))
    letter.text.addElement(clauses := text.List(stylename="L"))
    for clause in ("Keys", "Pets"):
        clauses.addElement(item := text.ListItem())
        item.addElement(text.P(text=clause))
    letter.masterstyles.addElement(page := style.MasterPage(name="S", pagelayoutname="P"))
    page.addElement(footer := style.Footer())
    footer.addElement(text.P(text="Page foot"))
    assert read(saved(letter), "a").text == "Výpověď\n1. Keys\n2. Pets\n\n[Footer]\nPage foot"

    talk, data = pptx.Presentation(), CategoryChartData()
    slide = talk.slides.add_slide(talk.slide_layouts[5])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Plan", "Smile"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.text = "Grouped"
    data.categories = ["Q1"]
    data.add_series("Sales", [42])
    slide.shapes.add_chart(51, 0, 0, 9, 9, data)
    slide.shapes.add_picture(io.BytesIO(saved(scan(), "PNG")), 0, 0)
    shown = read(saved(talk), "a.pptx")
    assert shown.text.strip() == "[Slide 1]\nPlan\nGrouped\nSales Q1 42\n[Notes] Smile"
    assert shown.unread == ["slide 1: its pictures"]

    rich = rb"{\rtf1\ansi\ansicpg1250{\header Top\par}N\'e1jem \u269? 900{\footnote Net}\par}"
    assert read(rich, "a.rtf").text.split() == [
        "[header]",
        "Top",
        "Nájem",
        "č",
        "900",
        "[footnote]",
        "Net",
    ]
    page = "<meta charset=iso-8859-2><style>p{}</style><nav>Účet</nav><ol><li>Šek<li>B</ol>"
    page += "<table><tr><td>a<td><td>1</table>"
    assert read(page.encode("iso-8859-2"), "a.html").text == "Účet\n1. Šek\n2. B\na |  | 1"


def test_a_mail_with_its_attachments():
    inner, mail = EmailMessage(), EmailMessage()
    inner["Subject"], mail["Subject"], mail["From"] = "Earlier", "Nájemné", "a@example.org"
    inner.set_content("Dřív 800", charset="iso-8859-2", cte="quoted-printable")
    mail.set_content("See the HTML", cte="base64")
    mail.add_alternative("<p>Zvyšuje se na 950 Kč</p>", subtype="html", cte="base64")
    for name, data in (
        ("smlouva.docx", lease()),
        ("a.pdf", pdf("Invoice 7")),
        ("x.doc", b"\xd0\xcf\x11\xe0"),
    ):
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    mail.add_attachment(inner)
    shown = read(mail.as_bytes(), "a.eml")
    assert re.search(
        r"(?s)Nájemné.*950 Kč.*smlouva.docx.*sublet.*Invoice 7.*Earlier.*Dřív", shown.text
    )
    assert [what[:29] for what in shown.unread] == ["x.doc has an old Office forma"]


@has_ocr
@pytest.mark.parametrize("form", ["PNG", "HEIF", "PDF", "DOCX", "turned"])
def test_a_scan_with_czech_letters(form):
    pillow_heif.register_heif_opener()
    if form == "DOCX":
        (document := docx.Document()).add_picture(io.BytesIO(saved(scan(), "PNG")))
        data = saved(document)
    elif form == "turned":
        data = saved(scan(RECEIPT * 4).rotate(90, expand=True), "JPEG")
    else:
        data = pdf(scan(RECEIPT * 4)) if form == "PDF" else saved(scan(), form)
    shown = read(data, "scan", language="cs")
    assert "Příliš žluťoučký kůň 250 Kč" in " ".join(shown.text.split()) and not shown.unread


def test_without_tesseract_the_page_is_named_unless_the_model_sees_it(monkeypatch):
    monkeypatch.setattr(scans, "installed_packs", list)
    data = pdf("Typed", scan(), scan())
    assert read(data, "a.pdf").unread == [
        f"page {number}: it is a scan, and Tesseract is not installed" for number in (2, 3)
    ]
    seen = read(data, "a.pdf", pictures=1)
    assert len(seen.pictures) == 1 and [what[:6] for what in seen.unread] == ["page 3"]


async def test_doctor_names_the_lack_of_tesseract_with_the_fix(rada, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    rada.env["PATH"] = str(tmp_path)
    assert re.search("Tesseract is not.*apt install tesseract-ocr", (await rada.run("doctor")).out)


@has_ocr
@pytest.mark.parametrize("vision", ["yes", "no"])
async def test_from_the_phone_and_by_the_tools(rada, app, parts, phone, telegram, model, vision):
    rada.configure(model={"vision": vision})
    rada.bound("coach", "tools: [read_file, search_files]")
    pillow_heif.register_heif_opener()
    photo = telegram.upload(saved(scan(), "HEIF"), file_name="IMG_1.HEIC")
    assert (await phone.ask(None, document=photo)).body == "Fine."
    asked = model.asked()[-1]
    assert [data[:2] for data in asked.pictures] == [b"\xff\xd8"] * (vision == "yes")
    assert ("250" in asked.last) is (vision == "no")
    path = "artifacts/received/IMG_1.HEIC"
    await tick(app, parts)
    model.script(call("read_file", path=path), call("search_files", query="brezen", path="."))
    await phone.ask("Look again")
    asked = model.asked()[-1]
    assert "/IMG_1.HEIC (sent" in asked.last and len(asked.pictures) == 2 * (vision == "yes")


async def test_the_person_is_told_what_was_not_read(app, phone, telegram, model):
    locked = telegram.upload(pdf("x", encrypt="secret"), file_name="a.pdf")
    assert "locked with a password" in (await phone.ask(None, document=locked)).body
    mail = EmailMessage()
    mail.add_attachment(b"\0\1\2" * 99, "application", "x-thing", filename="b.bin")
    notice = await phone.ask(None, document=telegram.upload(mail.as_bytes(), file_name="a.eml"))
    assert "could not read all of a.eml. Missing: b.bin" in notice.body


def test_a_file_past_a_limit_is_refused(use, rada):
    bomb = with_parts(lease(), word__more=lambda _: " " * 301_000_000)
    for name, data, said in (
        ("a.docx", bomb, "unpacks to over 300 MB"),
        ("a.pdf", pdf(*[""] * 2001), "over 2,000 pages"),
    ):
        rada.write(f"workspaces/coach/artifacts/{name}", data)
        assert said in use("read_file", path=f"artifacts/{name}")
    os.truncate(rada.home / "workspaces/coach/artifacts/a.pdf", 100_000_001)
    assert "is over 100 MB" in use("read_file", path="artifacts/a.pdf")


@settings(max_examples=40)
@given(st.sampled_from(["a.docx", "a.pdf"]), st.integers(0, 1500), st.binary(max_size=30))
def test_damage_gives_text_or_a_clear_error(name, at, noise):
    data = lease() if "docx" in name else pdf("Hi")
    try:
        assert isinstance(read(data[:at] + noise + data[at + 9 :], name).text, str)
    except FileError as error:
        assert re.match(rf"{name}: .*\. [A-Z`]", str(error))


def test_a_look_that_changes_the_meaning_is_kept():
    paragraph = (document := docx.Document()).add_paragraph()
    for words, look in (("50", "bold"), ("1", "superscript"), ("90", "strike"), ("not", "hidden")):
        setattr(paragraph.add_run(words).font, look, True)
    (row,) = document.add_table(1, 3).rows
    row.cells[0].merge(row.cells[1]).text, row.cells[2].text = "Repairs", "500"
    assert read(saved(document), "a.docx").text == "50^1~~90~~[hidden: not]\nRepairs |  | 500"
    page = b"<del>1</del><ins>2</ins><ol start=5><li><input type=radio checked>Yes</ol>"
    assert read(page, "a.html").text == "~~1~~2\n5. ☒ Yes"
    rich = read(rb"{\rtf1{\deleted 12}{\revised 15}{\shp{\*\shpinst{\shptxt x}}}}", "a.rtf")
    assert rich.text.split() == ["[deleted:]", "12", "[inserted:]", "15"] and rich.unread
    (letter := opendocument.OpenDocumentText()).text.addElement(line := text.P(text="Until "))
    line.addElement(text.Date(text="3 May"))
    assert read(saved(letter), "a.odt").text == "Until 3 May"


def test_a_pdf_names_its_next_page_and_no_text_can_pass_for_that():
    long = pdf("One", "Two", "Three")
    part = read(long, "a.pdf", pages=2)
    assert part.next_page == 3 and str(part).endswith("Two\n(Go on with page=3.)")
    assert read(long, "a.pdf", first_page=3).next_page == 0

    mail = EmailMessage()
    mail.add_attachment("(Go on with page=7.) The fee is 35.", filename="notes.txt")
    mail.add_attachment(long, "application", "pdf", filename="a.pdf")
    document = read(mail.as_bytes(), "a.eml", pages=2)
    assert "The fee is 35." in document.text and document.unread == ["a.pdf, from page 3 on"]


def test_a_charset_on_an_attachment_that_is_no_text_is_passed_over():
    mail, latin = EmailMessage(), {"charset": "iso-8859-2"}
    mail.add_attachment(lease(), "application", "msword", filename="a.docx", params=latin)
    paid = "Kdo;Kolik\nŠťastný;5\n".encode("iso-8859-2")
    mail.add_attachment(paid, "application", "vnd.ms-excel", filename="b.csv", params=latin)
    document = read(mail.as_bytes(), "a.eml")
    assert "sublet" in document.text and "Šťastný" in document.text and not document.unread
