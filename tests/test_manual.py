import re

from tests import reference
from tests.harness import needs

ROOT = reference.PAGE.parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@needs("council", "reminders")
def test_the_reference_is_what_the_code_says():
    assert reference.PAGE.read_text() == reference.written(), "run: python -m tests.reference"


def test_every_link_leads_somewhere():
    dead = []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
            path = page.parent / target if target else page
            headings = (
                re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor and path.exists() else []
            )
            anchors = {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}
            dead += (
                []
                if path.exists() and anchor in ("", *anchors)
                else [f"{page.name}: {target}#{anchor}"]
            )
    assert dead == []
