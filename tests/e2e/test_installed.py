"""Installed outside the checkout, as users install it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_init_and_chat_work_once_installed(newcomer, model, tmp_path, source):
    copy = tmp_path / "copy"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    # Offline: `uv sync` has already put all that is needed into uv's cache.
    if source == "wheel":
        run("uv", "build", "--offline", "--wheel", "--out-dir", tmp_path / "dist", cwd=copy)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        for command in (("init",), ("add", "."), (*author, "commit", "-m", "Copy")):
            run("git", *command, cwd=copy)
        package = f"git+{copy.as_uri()}"
    python = tmp_path / "venv/bin/python"
    run("uv", "venv", "--python", sys.executable, tmp_path / "venv", cwd=tmp_path)
    run("uv", "pip", "install", "--offline", "--python", python, package, cwd=tmp_path)
    shutil.rmtree(copy)

    newcomer.command = [str(python.with_name("rada"))]
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    assert (await newcomer.run("init", "--yes", cwd=tmp_path)).code == 0
    result = await newcomer.run("chat", "--persona", "health", "-m", "Hello", cwd=tmp_path)
    assert result.out == "🩺 Health advisor:\nFine.\n\n"
