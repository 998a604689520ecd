"""The finance advisor of an earlier release has the books, with no file changed."""

import shutil
from pathlib import Path

import pytest

import tests
from tests.bot.features.money import banks
from tests.bot.features.money.banks import Cut, paid
from tests.fakes.model import call


@pytest.mark.parametrize("release", ["2090bd4", "86401eb"])
async def test_its_finance_advisor_imports_and_asks(release, app, rada, phone, model, no_children):
    old = Path(tests.__path__[0], "releases", release, "home/workspaces/finance")
    shutil.copytree(old, rada.home / "workspaces/finance", dirs_exist_ok=True)
    rada.write("workspaces/finance/a.xml", banks.camt(Cut([paid("2027-01-05", -12, "Albert")])))
    query = call("query_table", path="money", sql="SELECT sum(amount) FROM data")
    model.script(call("import_statement", path="a.xml"), query, "Twelve.")
    phone.send("/finance Add it")
    card = next(one for one in await phone.unread() if "to the books" in one.body)
    await phone.choose(card, "Approve")
    assert "-12.00" in model.asked()[-1].last
    assert len(model.asked()[0].everything) < 14_546
