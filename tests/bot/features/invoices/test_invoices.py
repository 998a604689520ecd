import pdfplumber

DRAFT = """
seller: [Jitka Nová, "Příční 1, Brno"]
buyer: ["<b>Müller</b> & Syn"]
currency: CZK
language: cs
payment: ["VS {number}"]
items:
  - {text: Překlad, quantity: 2.5, unit: h, price: "1 000,10", tax: 21}
  - {text: Tisk, quantity: 3, price: 0.335, tax: 12}
"""


def test_invoices_are_numbered_in_sequence_and_added_up_by_code(use, rada):
    rada.bound("coach", "tools: [make_invoice]")

    def make(text):
        rada.write("workspaces/coach/artifacts/draft.yaml", text)
        return use("make_invoice", path="artifacts/draft.yaml")

    assert (
        make(DRAFT)
        == make(DRAFT)
        == "Sent artifacts/invoices/2027-001.pdf: 3026.43 CZK, due 2027-03-24."
    )
    with pdfplumber.open(rada.home / "workspaces/coach/artifacts/invoices/2027-001.pdf") as pdf:
        text = " ".join(pdf.pages[0].extract_text().split())
    for words in ("Faktura 2027-001", "<b>Müller</b> & Syn", "2 500,25 525,05", "3 026,43 CZK"):
        assert words in text
    assert "VS 2027001" in text and "24.03.2027" in text
    assert 'line 8: items.price: "1,000" can be read in two' in make(
        DRAFT.replace("1 000,10", "1,000")
    )
    assert "leave a gap" in make(f"{DRAFT}number: 2027-009")
    assert "2027-002.pdf" in make(DRAFT.replace("Tisk", "Vazba"))
    assert rada.read("workspaces/coach/INVOICES.md").count("\n- 2027-00") == 2
