"""Set-up, the terminal chat, `prompt` and `doctor`."""

import asyncio
import json
import os
import pty
import re
import signal

import pytest
import yaml

from tests.fakes.model import KEY, Fail, call
from tests.fakes.server import until
from tests.fakes.telegram import TOKEN


class Screen:
    """`rada` on a real pseudo-terminal."""

    async def start(self, rada, *arguments):
        self._master, slave = pty.openpty()
        self.text, self._seen = "", 0
        rada.process = await asyncio.create_subprocess_exec(
            *rada.command,
            *arguments,
            env=rada.env,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)
        asyncio.get_running_loop().add_reader(self._master, self._read)
        rada._output.touch()
        return self

    async def expect(self, pattern, answer=None):
        found = await until(lambda: re.compile(pattern).search(self.text, self._seen))
        self._seen = found.end()
        if answer is not None:
            os.write(self._master, f"{answer}\n".encode())
        return found

    def _read(self):
        try:
            self.text += os.read(self._master, 65536).decode(errors="replace")
        except OSError:
            asyncio.get_running_loop().remove_reader(self._master)
            os.close(self._master)


def chosen_model(rada):
    return yaml.safe_load(rada.read("rada.yaml"))["model"]


async def test_a_first_run_checks_the_key_and_the_token_and_pairs_the_phone(
    newcomer, model, telegram, phone
):
    model.key = KEY
    newcomer.env |= {"ANTHROPIC_BASE_URL": model.url, "TELEGRAM_API_URL": telegram.url}
    screen = await Screen().start(newcomer)
    for key in ("sk-mistyped-key", KEY):
        await screen.expect(r"2\. I have an API key(?s:.*)Number \[1\]: ", "2")
        await screen.expect(r"1\. Anthropic(?s:.*)Number \[1\]: ", "")
        await screen.expect(r"The key \(hidden\): ", key)
        await screen.expect(r"name \[.*\]: ", "")
    await screen.expect(r"time zone \[.*\]: ", "Mars/Olympus")
    await screen.expect(r"not a time zone(?s:.*)\]: ", "europe/warsaw")
    await screen.expect(r"Enter to skip: ", TOKEN[:-1] + "x")
    await screen.expect(r"does not accept(?s:.*)Enter to skip: ", TOKEN)
    code = (await screen.expect(r"start=(\S+)\s"))[1]
    welcome = await phone.ask(f"/start {code}")
    assert 0 < len(welcome.buttons) <= 3
    assert (await phone.ask("Hello")).speaker == "🧭 Coach"
    await screen.expect("Paired")
    assert "refused the key" in screen.text and KEY not in screen.text and TOKEN not in screen.text
    assert newcomer.read(".env") == f"ANTHROPIC_API_KEY={KEY}\nTELEGRAM_BOT_TOKEN={TOKEN}\n"
    assert "Europe/Warsaw" in newcomer.read("rada.yaml")
    newcomer.process.send_signal(signal.SIGINT)
    assert await newcomer.process.wait() == 0


@pytest.mark.parametrize(
    ("typed", "expected"), [("", "first meeting"), ("My own words\n", "My own words")]
)
async def test_with_no_terminal_the_first_run_asks_nothing_and_ends_in_an_answer(
    newcomer, model, typed, expected
):
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    model.script("OK", "I am your coach.")
    result = await newcomer.run(typed=typed)
    assert (result.code, "🧭 Coach:\nI am your coach." in result.out) == (0, True)
    assert expected in model.asked()[-1].last and len(model.asked()) == 2


async def test_each_advisors_first_request_is_within_half_of_nanobots(newcomer, model):
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    await newcomer.run("init", "--yes")
    sizes = {}
    for name in ("coach", "finance", "health", "business", "meditation", "social"):
        await newcomer.run("chat", "--persona", name, "-m", "Hello")
        sizes[name] = len(model.asked()[-1].everything)
    assert len(set(sizes.values())) == 6 and max(sizes.values()) < 29_092 / 2, sizes


@pytest.mark.parametrize(
    ("pages", "context", "warning"),
    [
        ({"/props": {"default_generation_settings": {"n_ctx": 16384}}}, 16384, ""),
        (
            {"/api/ps": {"models": [{"name": "test-model", "context_length": 4096}]}},
            4096,
            "OLLAMA_CONTEXT",
        ),
        (
            {"/api/v0/models": {"data": [{"id": "test-model", "loaded_context_length": 9000}]}},
            9000,
            "",
        ),
    ],
)
async def test_a_running_server_is_found_with_its_real_context(
    newcomer, model, pages, context, warning
):
    model.pages |= pages
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    assert warning in (await newcomer.run("init", "--yes")).out
    assert chosen_model(newcomer) == {
        "api": "openai",
        "base_url": f"{model.url}/v1",
        "name": "test-model",
        "context": context,
    }


async def test_a_key_in_the_environment_is_used_only_if_it_works(newcomer, model):
    model.key = KEY
    newcomer.env |= {"ANTHROPIC_API_KEY": "sk-outdated", "ANTHROPIC_BASE_URL": model.url}
    newcomer.env |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{model.url}/v1"}
    assert "refused the key" in (await newcomer.run("init", "--yes")).out
    assert chosen_model(newcomer)["key_env"] == "OPENAI_API_KEY"
    assert (await newcomer.run("chat", "-m", "Hello")).out == "🧭 Coach:\nFine.\n\n"


async def test_the_requests_that_try_a_model_are_counted(newcomer, model):
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    await newcomer.run("init", "--yes")
    await newcomer.run("model")
    assert re.search(r"check: .* 14 out, calls: 2", (await newcomer.run("usage")).out)


async def test_a_local_model_that_refuses_tools_gets_them_as_text(newcomer, model):
    refusal = Fail(400, '{"error": {"message": "test-model does not support tools"}}')
    model.otherwise["chat"] = lambda request: refusal if request.tools else "Fine."
    newcomer.env["RADA_MODEL_SERVERS"] = model.url
    assert (await newcomer.run(typed="Hello")).code == 0
    assert "- read_file(path, page" in model.asked()[-1].system


async def test_init_never_overwrites(rada):
    before = rada.read("rada.yaml"), rada.read("workspaces/coach/*.md")
    assert (await rada.run("init", "--yes")).code == 0
    assert (rada.read("rada.yaml"), rada.read("workspaces/coach/*.md")) == before
    assert rada.read("workspaces/health/AGENTS.md")


async def test_the_terminal_has_the_same_commands_and_approvals(rada, model):
    rada.write("workspaces/finance/AGENTS.md", "---\nsensitive: false\n---\nYou advise on money.")
    old = rada.write("workspaces/coach/artifacts/old.md", "x")
    delete = call("delete_files", paths=["artifacts/old.md"])
    model.script("Noted.", delete, "Left alone.", delete)
    typed = "/who\nfinance\nI earn 900\n/coach Delete it\ndeny\nDelete it after all\n"
    out = (await rada.run("chat", typed=typed)).out
    assert re.search(
        r"Finance:\nNoted.*\[✅ Approve\].*Denied.*Left alone.*\[✅ Approve\]", out, re.S
    )
    assert old.exists() and "I earn 900" in model.asked()[1].system
    assert "Approved and done" in (await rada.run("chat", "-m", "approve")).out
    assert not old.exists()


async def test_chat_works_while_serve_runs_and_they_share_memory(serving, phone, model):
    serving.write(
        "workspaces/finance/AGENTS.md", "---\nsensitive: false\n---\nYou advise on money."
    )
    await phone.ask("/finance Said on the phone")
    result = await serving.run("chat", "--persona", "coach", "-m", "Said at the desk")
    assert result.out == "Coach:\nFine.\n\n"
    assert "Said on the phone" in model.asked()[-1].system
    assert await phone.unread() == []
    await phone.ask("/coach Hello")
    assert "Said at the desk" in model.asked()[-1].system


async def test_a_single_message_that_fails_exits_1(rada, model):
    model.script(Fail(401))
    assert (await rada.run("chat", "-m", "Hello")).code == 1


async def test_prompt_shows_the_parts_that_are_really_sent(rada, model):
    for name in ("workspaces/coach/SOUL.md", "workspaces/coach/MEMORY.md", "state/profile.md"):
        rada.write(name, f"Text of {name}")
    rada.write("state/pages/coach.md", "## Board\nA goal")
    rada.write("state/stream/2026-01.md", "## 2026-01-02T03-04-05 · finance\nAn entry.")
    report = json.loads((await rada.run("prompt", "coach", "Hi", "--json", "--full")).out)
    parts = {part["name"]: part for part in report["parts"]}
    assert list(parts) == [
        *("AGENTS.md", "boundaries", "SOUL.md", "skills", "MEMORY.md"),
        *("colleagues", "preferences", "profile", "board", "topics", "stream", "tools"),
        *("recalled", "loaded skills", "message", "reminder"),
    ]
    assert report["total_tokens"] == sum(part["tokens"] for part in parts.values())
    assert report["read_set_tokens"] == sum(
        parts[n]["tokens"] for n in ("profile", "board", "topics", "stream")
    )
    table = (await rada.run("prompt", "coach")).out
    assert "cacheable prefix" in table and "estimates" in table
    await rada.run("chat", "-m", "Hi")
    assert model.asked()[0].system == "\n\n".join(
        p["text"] for p in report["parts"][:11] if p["text"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chat", "--persona", "finanse"], "Did you mean finance?"),
        (["--home", "nowhere", "serve"], "rada.yaml: does not exist. Run `rada init`."),
        (["chat", "-m", " "], "empty"),
        (["dance"], "invalid choice"),
    ],
)
async def test_a_mistake_exits_2_with_the_fix(rada, arguments, message):
    result = await rada.run(*arguments, cwd=rada.user)
    assert (result.code, message in result.err) == (2, True)


async def test_doctor_names_each_problem_with_its_fix(rada, model, telegram):
    assert (await rada.run("doctor")).code == 0
    rada.configure(
        telegram={"owners": []}, model={"fallback": {"name": "b", "key_env": "SPARE_KEY"}}
    )
    (rada.home / ".env").chmod(0o644)
    rada.write("workspaces/finance/HEARTBEAT.md", "- Check the bills")
    rada.write("workspaces/help/AGENTS.md", "Help.")
    rada.bound("coach", "tools: [read_files]")
    model.pages["/api/ps"], telegram.webhook = {"models": []}, "https://example.org"
    result = await rada.run("doctor")
    problems = [line for line in result.out.splitlines() if line.startswith("PROBLEM")]
    fixes = (
        "chmod 600",
        "Rename",
        "mean read_file?",
        "every: 1h",
        "OLLAMA_CONTEXT",
        "SPARE_KEY=",
        "webhook",
        "rada pair",
    )
    assert result.code == 1
    assert all(fix in line for fix, line in zip(fixes, problems, strict=True)), result.out
