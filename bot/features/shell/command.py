"""A command in the sandbox. Its text is never inspected: the sandbox is the boundary."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from bot.core.egress import Resolve
from bot.core.redo import Arguments, is_alike
from bot.core.tools import Action, Refused, Revised, ToolContext, ToolError, Trace, Uncertain
from bot.features.shell import guards, mounts, proxy, survey
from bot.features.shell.keeper import Keeper
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import block, code
from bot.support.wording import file_name, paragraphs
from common.text import Text

MAX_OUTPUT = 1_000_000
MAX_SECONDS = 600

_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}


def shell(
    resolve: Resolve, keeper: Keeper, context: ToolContext, command: str, seconds: int = 60
) -> Action:
    """Run a sh command in a sandbox that sees only your paths and hosts."""
    if problem := mounts.problem():
        raise Refused(Text("The shell is off, because {problem}", problem=problem))
    if not 0 < seconds <= MAX_SECONDS or not 0 < len(command) <= 20_000:
        raise ToolError(f"`seconds` goes up to {MAX_SECONDS}, and `command` to 20,000 characters.")
    rules = context.persona.boundaries
    trace = Trace()
    has_network = bool(rules.network.hosts)
    obstacle = _obstacle_to_keeping(mounts.area(mounts.modes_of(context.paths)))

    async def run() -> str:
        way_out = proxy.Proxy(resolve, context, trace)
        await asyncio.to_thread(mounts.make_own_folders, context.paths)
        modes = await asyncio.to_thread(mounts.modes_of, context.paths)
        area = mounts.area(modes)
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(keeper.alone_in(area))
            if await asyncio.to_thread(mounts.modes_of, context.paths) != modes:
                # The command that it waited for has moved a folder, or put a link in its place.
                raise Revised({})
            if not obstacle:
                await stack.enter_async_context(keeper.keeping(context, area, command))
            modes = await asyncio.to_thread(guards.guarded, modes)
            sandbox = mounts.command(modes, context.paths.folder, has_network)
            before, channel = (
                await stack.enter_async_context(way_out.serving()) if has_network else ([], None)
            )
            process = await asyncio.create_subprocess_exec(
                *(*sandbox, *before, *_limited(command)),
                env={**_ENVIRONMENT, **(proxy.ENVIRONMENT if has_network else {})},
                pass_fds=() if channel is None else (channel,),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
            )
            output = await _output(process, seconds)
        refused = "".join(
            f"\nRefused: {reason}" for reason in list(dict.fromkeys(way_out.refusals))[:5]
        )
        return f"Exit code {process.returncode}.{refused}\n{output}".strip()

    writable = [context.paths.shown(path) for path in (*context.paths.own_writable, *rules.write)]
    hosts = ", ".join(map(code, rules.network.hosts)) or tr("none")

    def told(named: Callable[[str], str]) -> str:
        paths = ", ".join(map(named, writable))
        reach = tr("It can change {paths}. Network: {hosts}.", paths=paths, hosts=hosts)
        return paragraphs(block(command, "sh"), reach, recovery)

    if obstacle:
        recovery = tr(
            "⚠️ What it deletes or replaces cannot be brought back, because {reason}.",
            reason=obstacle,
        )
        rule = tr("this command cannot be undone")
    else:
        recovery = tr("What it deletes or replaces goes to the trash, and Undo brings it back.")
        rule = ""
    effects = Effects(
        rules.level_of("shell"),
        is_exact=True,
        subject=command,
        asks_because=rule,
        is_composed=has_network,
    )
    return Action(
        effects,
        tr("run this command"),
        run,
        told(code),
        source="a command's output",
        trace=trace,
        is_outward=True,
        preview=recovery,
        wording=told(file_name),
    )


def is_redone(old: Arguments, new: Arguments) -> bool:
    return is_alike(old.get("command"), new.get("command"))


def _obstacle_to_keeping(area: survey.Area) -> str:
    """Says why the folders cannot be copied, in words that stay the same while a card waits."""
    try:
        survey.survey(area)
    except survey.TooLarge:
        return tr(
            "these folders hold more than I can keep a copy of ({size} MB, or {limit:,} files)",
            size=survey.MAX_BYTES // 10**6,
            limit=survey.MAX_FILES,
        )
    except survey.Unreadable:
        return tr("these folders hold something that I cannot read to keep a copy")
    return ""


def _limited(command: str) -> tuple[str, ...]:
    """Rada goes first for the processor, and last when the system runs out of memory."""
    half_kib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2048
    limits = f"ulimit -d {half_kib}; echo 1000 > /proc/self/oom_score_adj"
    return "/bin/sh", "-c", f'{{ {limits}; }} 2> /dev/null; exec nice /bin/sh -c "$0"', command


async def _output(process: asyncio.subprocess.Process, seconds: int) -> str:
    """Killing bubblewrap ends all that the command has started."""
    assert process.stdout
    output = bytearray()
    try:
        async with asyncio.timeout(seconds):
            while data := await process.stdout.read(65536):
                output += data
                if len(output) > MAX_OUTPUT:
                    problem = Text("It was ended after {most:,} bytes of output", most=MAX_OUTPUT)
                    raise Uncertain(problem)
            await process.wait()
    except TimeoutError:
        raise Uncertain(Text("It was ended after {seconds} seconds", seconds=seconds)) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    return output.decode(errors="replace")
