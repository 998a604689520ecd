"""From pairing to an erasure with no laptop, and then a restart."""

import re
import subprocess
from functools import partial

from tests.fakes.model import call
from tests.fakes.server import until
from tests.fakes.telegram import OWNER
from tests.harness import needs

HEARTBEAT = '---\njobs: [{name: check, cron: "0 9 * * MON", do: Ask about the runs.}]\n---'


@needs("settings", "history", "files")
async def test_a_model_an_advisor_a_folder_and_an_erasure(rada, phone, telegram, model):
    rada.configure(telegram={"owners": []})
    rada.write("rada.yaml", f"# Mine.\n{rada.read('rada.yaml')}")
    rada.bound("coach", "tools: [propose_persona]")
    (runs := rada.user / "Documents/Runs").mkdir(parents=True)
    (runs / "march.txt").write_text("Five kilometres")
    model.pages["/v1/models"]["data"].append({"id": "wiser-model"})
    await rada.start()
    code = await until(lambda: re.search(r"start=(\S+)", rada.output))
    sender = {"id": OWNER, "is_bot": False, "first_name": "T", "language_code": "cs"}
    assert "spárován" in (await phone.ask(f"/start {code[1]}", **{"from": sender})).body
    await phone.ask("/language en")

    panel = await phone.choose(await phone.ask("/settings"), "Model", "wiser-model")
    assert "Saved" in panel.body and model.requests[-1].body["model"] == "wiser-model"
    # An erasure folds the commits that still wait into its own.
    log = partial(subprocess.run, ["git", "log"], cwd=rada.home, capture_output=True, text=True)
    await until(lambda: "Set model.name" in log().stdout)
    model.script(
        call(
            "propose_persona",
            title="Running coach",
            instructions="You coach runs.",
            heartbeat=HEARTBEAT,
        )
    )
    card = await phone.ask("I want a running coach who checks on me on Mondays")
    assert "You coach runs." in card.body and "on Mondays at 9:00" in card.body
    await phone.tap(card, "Approve")
    await until(lambda: any("running_coach" in str(c) for c in telegram.called("setMyCommands")))
    assert len(telegram.called("setMyCommands")[-1]["commands"]) == 3 + 10

    await phone.choose(
        panel, "Advisors", "Running coach", "Open a folder", "Documents", "Runs", "Read only"
    )
    assert "It may read: ~/Documents/Runs" in panel.body
    model.script(call("remember", topic="Knee", text="Torn meniscus", quote="I tore my meniscus"))
    phone.send("/running_coach I tore my meniscus")
    await phone.unread()
    row = await phone.tap(await phone.ask("/memory"), "Knee")
    shown = await phone.tap(row, "Erase for good")
    assert "Torn meniscus" in shown.body and "state/" not in shown.body
    assert "Erased" in (await phone.choose(shown, "Erase for good")).body
    assert "meniscus" not in rada.read("state/**/*.md")

    await rada.restart()
    model.script(call("read_file", path="~/Documents/Runs/march.txt"))
    assert (await phone.ask("How far did I run?")).speaker == "Running coach"
    last = model.asked()[-1]
    assert "Five kilometres" in last.last and last.body["model"] == "wiser-model"
    assert "meniscus" not in last.everything and rada.read("rada.yaml").startswith("# Mine.\n")
    assert "running_coach" in (await rada.run("schedule")).out
    assert "No problems found" in (await phone.ask("/status")).body
