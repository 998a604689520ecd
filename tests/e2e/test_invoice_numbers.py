"""No invoice's number is given twice: not on two machines, and not after a restore."""

import shutil
import subprocess

import pytest

from tests.fakes.model import call
from tests.harness import Rada, needs

pytestmark = needs("invoices", "sync")


async def invoice(machine, buyer):
    text = f"seller: [Eva]\nbuyer: [{buyer}]\ncurrency: EUR\nissued: 2026-12-01\n"
    machine.write(f"workspaces/coach/artifacts/{buyer}.yaml", text + "items: [{text: A, price: 8}]")
    machine.model.script(call("make_invoice", path=f"artifacts/{buyer}.yaml"))
    return (await machine.run("chat", "-m", f"Invoice {buyer}")).out


def numbers(machine):
    return sorted(path.stem for path in machine.home.glob("workspaces/*/artifacts/invoices/*.pdf"))


@pytest.fixture(autouse=True)
def _with_the_tool(rada):
    rada.bound("coach", "tools: [make_invoice]")


async def test_only_the_serving_machine_issues_also_across_a_handover(
    rada, tmp_path, telegram, model
):
    remote = tmp_path / "remote.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    await rada.run("sync", str(remote), "--machine", "server", "--serve-here", "--plain")
    (tmp_path / "laptop").mkdir()
    laptop = Rada(tmp_path / "laptop", telegram, model)
    await laptop.run("sync", str(remote), "--machine", "laptop")

    assert "Only the machine that serves, server" in await invoice(laptop, "Anna")
    await invoice(rada, "Bert")
    await laptop.run("sync", "--serve-here")
    # The old server has not synced since, and still believes that it serves.
    assert "Only the machine that serves, laptop" in await invoice(rada, "Cyril")
    await invoice(laptop, "Dana")
    assert (numbers(rada), numbers(laptop)) == (["2026-001"], ["2026-001", "2026-002"])

    remote.rename(tmp_path / "unreachable")
    await invoice(laptop, "Emil")
    assert "the sync failed" in model.asked()[-1].last and len(numbers(laptop)) == 2
    (tmp_path / "unreachable").rename(remote)
    await invoice(laptop, "Filip")
    assert numbers(laptop) == ["2026-001", "2026-002", "2026-003"]


async def test_a_restore_goes_on_after_the_numbers_that_were_issued_since(rada, tmp_path):
    await invoice(rada, "Anna")
    await rada.run("backup", backup := str(tmp_path / "backup.tgz"), "--with-secrets")
    await invoice(rada, "Bert")
    shutil.rmtree(rada.home)
    await rada.run("restore", backup)
    card = await invoice(rada, "Cyril")
    assert "2026-003" in card and "restored from a backup" in card
    await rada.run("chat", "-m", "approve")
    await invoice(rada, "Dana")
    assert numbers(rada) == ["2026-001", "2026-003", "2026-004"]
