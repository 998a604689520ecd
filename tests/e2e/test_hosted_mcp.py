"""A real MCP server that wants OAuth, has `anyOf` at a schema's top, and returns resources."""

import asyncio
import sys
from pathlib import Path

import httpx
import pytest

from tests.fakes.model import call
from tests.fakes.server import free_port, is_listening, until


@pytest.fixture
async def wiki(rada):
    port, script = free_port(), Path(__file__).parents[1] / "mcp_wiki.py"
    process = await asyncio.create_subprocess_exec(sys.executable, script, str(port))
    await until(lambda: is_listening(port))
    rada.configure(mcp={"wiki": {"url": f"http://127.0.0.1:{port}/mcp"}})
    rada.bound("coach", "tools: [wiki.page]", "levels: {wiki.page: read}")
    rada.env["BROWSER"] = "true"
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as browser:
        yield browser
    process.kill()
    await process.wait()


async def sign_in(rada, browser, is_elsewhere):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    login = await asyncio.create_subprocess_exec(
        *rada.command, "login", "wiki", env=rada.env, **pipes
    )
    page = (await login.stderr.readline()).decode().split()[-1]
    last_page = (await browser.get(page)).headers["location"]
    if is_elsewhere:
        login.stdin.write(f"oops\n{last_page}\n".encode())
    else:
        await browser.get(last_page)
    assert await login.wait() == 0, await login.stderr.read()
    return (await login.stdout.read()).decode()


async def test_sign_in_use_renewal_and_signing_in_again(wiki, serving, phone, model):
    async def read_page():
        model.script(call("wiki__page", number="7"))
        phone.send("/new Read it")
        await phone.unread()
        return model.asked()[-1].last

    assert "rada login wiki" in (await phone.ask("Hello")).body
    assert "wiki.page" in await sign_in(serving, wiki, is_elsewhere=False)
    told = await read_page()
    assert all(part in told for part in ("Page 7 is on bees.", "Wasps too.", "wiki://hives"))
    request = model.asked()[-1]
    schema = request.body["tools"][request.tools.index("wiki__page")]["function"]["parameters"]
    assert list(schema["properties"]) == ["number", "title"] and "required" not in schema

    await wiki.post("/expire/access")
    assert "bees" in await read_page()
    await wiki.post("/expire/access")
    await wiki.post("/expire/refresh")
    assert "rada login wiki" in await read_page()
    assert "not its address" in await sign_in(serving, wiki, is_elsewhere=True)
    assert "bees" in await read_page()


async def test_login_names_a_server_that_is_not_in_the_settings(rada):
    result = await rada.run("login", "wiki")
    assert result.code == 2 and "rada.yaml has no server wiki" in result.err
