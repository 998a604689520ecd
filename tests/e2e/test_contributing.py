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
    for name in ("bot", "channels", "workspaces", "state", "tests", "docs"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "copy")
    return tmp_path / "copy"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def enlist(path, imported, before, line):
    text = path.read_text().replace(before, f"{before}{line}\n", 1)
    path.write_text(f"{imported}\n{text}")


def test_add_a_feature(copy):
    write(copy / "bot/features/water/__init__.py", EXAMPLES[0])
    write(copy / "tests/bot/features/water/test_water.py", EXAMPLES[1])
    enlist(copy / "bot/app/features.py", "", "FEATURES = [\n", '"water",')
    command = [sys.executable, "-m", "pytest", "-n0", "tests/bot/features/water"]
    assert "1 passed" in subprocess.run(command, cwd=copy, capture_output=True, text=True).stdout


async def test_add_a_channel(copy, rada, phone):
    write(copy / "channels/folder/channel.py", EXAMPLES[2])
    write(copy / "bot/app/folder.py", EXAMPLES[3])
    enlist(copy / "bot/app/channels.py", "from bot.app import folder", "= [\n", "folder.connected,")
    rada.env["PYTHONPATH"], rada.command = str(copy), [sys.executable, "-P", "-m", "bot.cli"]
    rada.write("chat/in/1.txt", "Hello")
    await rada.start()
    await until(lambda: rada.read("chat/out/*") == "Coach: Fine.")
    assert (await phone.ask("And here?")).body == "Fine."
