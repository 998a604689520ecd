"""Installed outside the checkout, as users install it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.fakes.model import call
from tests.fakes.server import until

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **more):
    done = subprocess.run(command, cwd=cwd, env=os.environ | more, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_the_chat_the_manual_and_the_page_work_once_installed(
    newcomer, model, tmp_path, source
):
    copy = tmp_path / "copy"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    # No package index is asked: the libraries come from uv's cache, and hatchling from here.
    python = tmp_path / "venv/bin/python"
    uv, building = ("uv", "--offline"), {"PYTHONPATH": sysconfig.get_path("purelib")}
    sync = (*uv, "sync", "--frozen", "--no-install-project", "--python", sys.executable)
    run(*sync, cwd=copy, UV_PROJECT_ENVIRONMENT=str(tmp_path / "venv"), UV_COMPILE_BYTECODE="0")
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=copy)
        (package,) = copy.glob("dist/*.whl")
    else:
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        for command in (("init",), ("add", "."), (*author, "commit", "-m", "Copy")):
            run("git", *command, cwd=copy)
        package = f"git+{copy.as_uri()}"
    install = (*uv, "pip", "install", "--no-build-isolation", "--python", python, package)
    run(*install, cwd=tmp_path, **building)
    shutil.rmtree(copy)

    newcomer.command = [str(python.with_name("rada"))]
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    assert (await newcomer.run("init", "--yes", cwd=tmp_path)).code == 0
    result = await newcomer.run("chat", "--persona", "health", "-m", "Hello", cwd=tmp_path)
    assert result.out == "🩺 Health advisor:\nFine.\n\n"

    model.script(call("use_skill", name="rada"), "See /settings.")
    await newcomer.run("chat", "-m", "How do I turn the brief off?", cwd=tmp_path)
    assert "/settings" in model.asked()[-1].last

    newcomer.env["RADA_WEB_LISTEN"] = "127.0.0.1:0"
    await newcomer.run("web", cwd=tmp_path)
    await newcomer.start()
    await until(lambda: "The page is at" in newcomer.output)
    link = httpx.URL(re.search(r"http\S+", (await newcomer.run("web", cwd=tmp_path)).out)[0])
    async with httpx.AsyncClient(trust_env=False, follow_redirects=True) as browser:
        page = (await browser.get(link)).text
        assert "Today" in page and "Life" in page
        for path in re.findall(r'"(/static/[^"]+)"', page):
            assert (await browser.get(link.join(path))).status_code == 200
