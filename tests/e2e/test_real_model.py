"""The embedded back end with a real small model, and the real tokenizer, from the model hub."""

import hashlib
import re
import sqlite3
from pathlib import Path

import psutil
import pytest

from bot.models import tokens
from tests.fakes.server import until
from tests.harness import HUB_CACHE

pytestmark = pytest.mark.hub


async def test_a_real_model_answers_on_the_phone_and_reuses_its_prefix(rada, phone):
    rada.settings["model"] = {"api": "local", "name": "smollm2-135m", "max_tokens": 40}
    rada.configure()
    rada.env["XDG_CACHE_HOME"] = str(HUB_CACHE)
    rada.write("workspaces/finance/AGENTS.md", "You answer questions about the world.")
    await rada.start()
    answers = []
    for question in ("/finance What is the capital of France?", "And the capital of Italy?"):
        phone.send(question)
        answers.append(await phone.next(timeout=200))
    assert [answer.speaker for answer in answers] == ["Finance", "Finance"]
    assert re.search("Paris|Rome", answers[0].body + answers[1].body)
    assert "smollm2-135m is a weak model" in rada.output
    with sqlite3.connect(rada.home / "run/rada.db") as db:
        (first, _), *_, (_, reused) = db.execute("SELECT input, cached FROM usage").fetchall()
    assert reused >= first > 100

    (child,) = (p for p in psutil.Process(rada.process.pid).children() if "git" not in p.name())
    await rada.kill()
    await until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


async def test_a_real_model_fills_in_the_blank_of_its_form(rada):
    rada.settings["model"] = {"api": "local", "name": "smollm2-135m", "max_tokens": 80}
    rada.configure()
    rada.env["XDG_CACHE_HOME"] = str(HUB_CACHE)
    rada.bound("coach", "tools: [remember]")
    await rada.run("chat", "-m", "Remember that my dog is called Bublina")
    assert re.search(r"\*\*\w.*\*\*: my dog is called Bublina", rada.read("state/pages/coach.md"))


def test_the_estimate_is_cautious_beside_a_real_tokenizer(tmp_path, monkeypatch):
    """GPT-2's vocabulary is the one of tiktoken's that the model hub has."""
    from huggingface_hub import hf_hub_download

    for theirs, ours in (("vocab.bpe", "merges.txt"), ("encoder.json", "vocab.json")):
        url = f"https://openaipublic.blob.core.windows.net/gpt-2/encodings/main/{theirs}"
        source = Path(hf_hub_download("openai-community/gpt2", ours, cache_dir=HUB_CACHE))
        (tmp_path / hashlib.sha1(url.encode()).hexdigest()).write_bytes(source.read_bytes())
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    count = tokens.exact_counter(tmp_path, "gpt2")
    assert count("hello world<|endoftext|>") == 9
    for path in Path(__file__).parents[2].glob("workspaces/starters/*/AGENTS.md"):
        assert 1 <= tokens.estimate(path.read_text()) / count(path.read_text()) <= 1.5
