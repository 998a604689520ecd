"""Each feature can be removed by deleting its folder and its line, as CONTRIBUTING.md says."""

import asyncio
import multiprocessing
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from itertools import combinations
from pathlib import Path

import pytest

from bot.app.features import FEATURES, manifests
from bot.cli.arguments import parser
from tests.e2e.pruned import run_commands_and_serve

ROOT = Path(__file__).parents[2]
# Each case is forked from a process that has these loaded, and nothing of Rada's.
LIBRARIES = ["telegram", "httpcore", "markdown_it", "msgspec", "yaml", "regex", "pytest"]
LIBRARIES += ["mcp.client.oauth", "PIL.ImageDraw", "PIL.ImageFont"]
LIBRARIES += ["anyio._backends._asyncio", "dotenv", "email.mime.base", "sqlite3", "tarfile"]
LIBRARIES += ["prompt_toolkit", "tomllib", "tzlocal", "xml.etree.ElementTree"]
# Each with its exit code and a part of its output. The last ones change a second home.
COMMANDS = [
    ("chat -m Hello", 0, "Fine."),
    ("prompt coach Hello", 0, "── total"),
    ("doctor", 0, "No problems found."),
    ("audit", 0, "No decisions yet."),
    ("usage --json", 0, "coach"),
    ("schedule", 0, "No persona has `jobs`"),
    ("skills add watering", 0, "Copied to"),
    ("skills approve watering", 0, "Approved."),
    ("new garden --yes", 0, "Made "),
    ("rename garden yard", 0, "garden is now /yard"),
    ("export yard exported", 0, "Exported yard"),
    ("import exported --name lawn", 0, "Imported."),
    ("forget tomatoes --yes", 0, "Erased"),
    ("money", 0, "decimal-mark"),
    ("check", 0, "No findings."),
    ("probe coach", 0, "Meets the pass mark"),
    ("login wiki", 2, "has no server wiki"),
    ("signin", 2, "has `oauth`"),
    ("pair", 0, "https://t.me/"),
    ("service install", 0, "Wrote "),
    ("backup saved.tar.gz", 0, "Wrote "),
    ("--home second restore saved.tar.gz", 0, "Restored"),
    ("--home second sync remote.git", 0, "Synced."),
    ("--home second web", 0, "The page is now on"),
    ("--home second model", 0, "Model: "),
    ("--home second init --yes", 0, "Ready."),
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in ("bot", "channels", "workspaces", "state", "common", "docs"):
        shutil.copytree(ROOT / name, copy / name)
    return copy


@pytest.fixture
def furnished(rada):
    rada.bound("coach", "tools: []")
    rada.model.checks_types = False
    rada.write("state/profile.md", "## Board\n- **Plants**: tomatoes\n")
    rada.write("workspaces/coach/PROBES.md", "## How are you?\nMust: fine\n")
    (rada.user / "watering").mkdir()
    (rada.user / "watering/SKILL.md").write_text("---\nname: watering\ndescription: How.\n---\nDo.")
    subprocess.run(["git", "init", "--quiet", "--bare", rada.user / "remote.git"], check=True)
    return rada


@contextmanager
def without(source, name):
    folder = source / "bot/features" / name
    listing = source / "bot/app/features.py"
    text = listing.read_text()
    listing.write_text(text.replace(f'    "{name}",\n', ""))
    # Two lists of one size, written within a second, would share their bytecode.
    for compiled in listing.parent.glob("__pycache__/features.*"):
        compiled.unlink()
    folder.rename(source / f"removed-{name}")
    try:
        yield
    finally:
        (source / f"removed-{name}").rename(folder)
        listing.write_text(text)


@contextmanager
def running(source, rada, commands):
    """Gives a function that waits for the next command's exit code and output."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    receiver, sender = context.Pipe(duplex=False)
    arguments = (str(source), rada.env, [line.split() for line in commands], sender)
    process = context.Process(target=run_commands_and_serve, args=arguments)
    process.start()
    sender.close()
    try:
        yield lambda: asyncio.to_thread(receiver.recv)
    finally:
        process.kill()
        process.join()


def command_in(line):
    return line.removeprefix("--home second ").split()[0]


def requirers_of(name):
    return [manifest.name for manifest in manifests() if name in manifest.requires]


def commands_of(features):
    grammar = parser([manifest for manifest in manifests() if manifest.name in features], ())
    return set(grammar._subparsers._group_actions[0].choices)


def test_every_shell_command_is_tried():
    assert commands_of(FEATURES) <= {"serve", *(command_in(line) for line, _, _ in COMMANDS)}


def removals(runs=7):
    """Each feature is gone in its own three runs, so of any two, one run has only the second.

    That finds every need of one feature for another, at a quarter of the cost of a run for each.
    """
    names = [name for name in FEATURES if not requirers_of(name)]
    patterns = list(combinations(range(runs), 3))
    assert len(names) <= len(patterns), "add a run"
    gone_in = dict(zip(names, patterns, strict=False))
    return [[name for name in names if run in gone_in[name]] for run in range(runs)]


@pytest.mark.parametrize("names", removals(), ids="-".join)
async def test_all_else_works_without_a_feature(source, furnished, phone, names):
    remaining = commands_of(set(FEATURES).difference(names))
    cases = [case for case in COMMANDS if command_in(case[0]) in remaining]
    with ExitStack() as stack:
        for name in names:
            stack.enter_context(without(source, name))
        next_result = stack.enter_context(running(source, furnished, [one[0] for one in cases]))
        for line, expected_code, expected_text in cases:
            code, output = await next_result()
            assert code == expected_code and expected_text in output, f"rada {line}: {output}"
        assert (await phone.ask("Hello")).body == "Fine."
        listed = (await phone.ask("/help")).body
        assert not [name for name in names if f"/{name} " in listed]


@pytest.mark.parametrize("name", [name for name in FEATURES if requirers_of(name)])
async def test_the_start_names_each_feature_that_requires_a_removed_one(source, rada, name):
    with without(source, name), running(source, rada, ["serve"]) as next_result:
        code, output = await next_result()
    assert code == 2
    for requirer in requirers_of(name):
        assert f"The feature {requirer} requires {name}," in output
