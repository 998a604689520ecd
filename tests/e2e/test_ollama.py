"""Ollama: the real one with a small model made here, and its cloud, which can only be faked."""

import asyncio
import os
import shutil
import signal

import pytest
import yaml

from bot.home.model_settings import ModelSettings
from bot.models import discovery
from bot.models.embedded import catalog
from tests.fakes.server import free_port, is_listening, until
from tests.fakes.telegram import TOKEN
from tests.harness import HUB_CACHE

CONTEXT = 6144


@pytest.fixture
async def ollama(newcomer, tmp_path, monkeypatch):
    if not shutil.which("ollama") and not os.environ.get("CI"):
        pytest.skip("ollama is not installed")
    monkeypatch.setenv("XDG_CACHE_HOME", str(HUB_CACHE))
    weights = (await asyncio.to_thread(catalog.obtain, "smollm2-135m")).path
    # Several threads wait for each other, and so crawl while other tests have the cores.
    parameters = "PARAMETER num_predict 60\nPARAMETER num_thread 1\n"
    (tmp_path / "Modelfile").write_text(f"FROM {weights}\n{parameters}")
    port = free_port()
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "OLLAMA_HOST": f"127.0.0.1:{port}"}
    env |= {"OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": str(CONTEXT)}

    def start(*arguments):
        return asyncio.create_subprocess_exec(
            "ollama", *arguments, env=env, cwd=tmp_path, start_new_session=True
        )

    server = await start("serve")
    try:
        await until(lambda: is_listening(port))
        assert await (await start("create", "tiny")).wait() == 0
        newcomer.env["RADA_MODEL_SERVERS"] = f"http://127.0.0.1:{port}"
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        await server.wait()


@pytest.mark.hub
async def test_set_up_finds_a_real_ollama_and_the_phone_gets_its_answer(
    ollama, newcomer, phone, telegram
):
    not_loaded = await discovery.measure(ModelSettings("openai", ollama, "tiny"))
    assert not_loaded.context == CONTEXT

    set_up = await newcomer.run("init", "--yes")
    assert "tiny:latest is a weak model" in set_up.out and "OLLAMA_CONTEXT_LENGTH" in set_up.out
    found = yaml.safe_load(newcomer.read("rada.yaml"))["model"]
    assert (found["name"], found["context"]) == ("tiny:latest", CONTEXT)

    newcomer.settings["model"] = found
    # A starter's prompt would take one thread a minute to read.
    newcomer.write("workspaces/teller/AGENTS.md", "---\nshared_memory: false\n---\nTell stories.")
    newcomer.configure(default_persona="teller")
    newcomer.write(".env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n")
    await newcomer.start()
    phone.send("Tell me a long story about a fox.")
    answer = await phone.next(timeout=180)
    assert answer.speaker != "Rada" and "could not answer" not in answer.body
    assert telegram.drafts and answer.body.startswith(telegram.drafts[0].body[:3])
    await until(lambda: newcomer.read("state/conversations/*/*").count("\n## ") >= 2)
    assert "about a fox" in newcomer.read("state/conversations/*/*")


@pytest.mark.parametrize(
    ("name", "about", "context"),
    [
        ("gpt-oss:120b-cloud", {}, 131072),
        ("mine:latest", {"remote_host": "https://ollama.com:443"}, 131072),
        ("unloaded", {"parameters": "top_k 20\nnum_ctx      12000"}, 12000),
        ("Loaded", {}, 32768),
    ],
)
async def test_the_context_of_a_cloud_model_and_of_a_tagged_one(model, name, about, context):
    model.pages["/api/ps"] = {"models": [{"name": "loaded:latest", "context_length": 32768}]}
    model.pages["/api/show"] = {"model_info": {"gptoss.context_length": 131072}, **about}
    measured = await discovery.measure(ModelSettings("openai", f"{model.url}/v1", name))
    assert measured.context == context


async def test_set_up_prefers_a_model_that_can_advise(newcomer, model):
    sizes = {"llama3.2:latest": "3.2B", "gemma:latest": "12.2B"}
    model.pages["/v1/models"] = {"data": [{"id": name} for name in sizes]}
    model.pages["/api/tags"] = {
        "models": [{"name": name, "details": {"parameter_size": n}} for name, n in sizes.items()]
    }
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    set_up = await newcomer.run("init", "--yes")
    assert "Model: gemma:latest" in set_up.out and "weak" not in set_up.out


async def test_set_up_takes_the_responses_api_where_the_server_asks_for_it(newcomer, model):
    model.pages["/v1/models"] = {"data": [{"id": "gpt-6-luna"}]}
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    await newcomer.run("init", "--yes")
    assert "api: responses" in newcomer.read("rada.yaml") and model.refusals.pop()
