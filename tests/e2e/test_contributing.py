"""The worked examples of CONTRIBUTING.md, followed in a copy of the source."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes.server import until

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text())


@pytest.fixture
def copy(tmp_path):
    for name in ("bot", "channels", "workspaces", "state", "common", "tests", "docs"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "copy")
    return tmp_path / "copy"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def enlist(path, imported, before, line):
    text = path.read_text().replace(before, f"{before}{line}\n", 1)
    path.write_text(f"{imported}\n{text}")


def test_a_new_feature_passes_its_own_test_and_the_contract_of_all_collections(copy):
    write(copy / "bot/features/loans/__init__.py", EXAMPLES[0])
    write(copy / "tests/bot/features/loans/test_loans.py", EXAMPLES[1])
    enlist(copy / "bot/app/features.py", "", "FEATURES = [\n", '"loans",')
    tests = ["tests/bot/features/loans", "tests/bot/records/test_contract.py", "-k", "loan"]
    # In its usual folder, pytest would end by deleting the files of earlier runs, for minutes.
    own_folder = f"--basetemp={copy.with_name('tmp')}"
    command = [sys.executable, "-m", "pytest", "-n0", own_folder, *tests]
    result = subprocess.run(command, cwd=copy, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > 10


async def test_a_new_channel_runs_beside_the_others(copy, rada, phone):
    write(copy / "channels/folder/channel.py", EXAMPLES[2])
    listing = copy / "bot/app/channels.py"
    listed = re.sub(r"(?m)^(KINDS.* = [(\[])", r"\1FOLDER, ", listing.read_text())
    listing.write_text(f"from channels.folder.channel import FOLDER\n{listed}")
    rada.env["PYTHONPATH"], rada.command = str(copy), [sys.executable, "-P", "-m", "bot.cli"]
    rada.configure(folder={"path": str(rada.home / "chat")})
    rada.write("chat/in/1.txt", "Hello")
    await rada.start()
    await until(lambda: rada.read("chat/out/*") == "Coach: Fine.")
    assert (await phone.ask("And here?")).body == "Fine."
