"""A command in the sandbox. Its text is never inspected: the sandbox is the boundary."""

import asyncio
import os
from contextlib import AsyncExitStack, suppress

from bot.core.routes import Resolve
from bot.core.tools import Action, Refused, ToolContext, ToolError, Trace, Uncertain
from bot.features.shell import mounts, proxy
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import block, code

MAX_OUTPUT = 1_000_000
MAX_SECONDS = 600

_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}


def shell(resolve: Resolve, context: ToolContext, command: str, seconds: int = 60) -> Action:
    """Run a sh command in a sandbox that sees only your paths and hosts."""
    if problem := mounts.problem():
        raise Refused(f"The shell is off, because {problem}")
    if not 0 < seconds <= MAX_SECONDS or not 0 < len(command) <= 20_000:
        raise ToolError(f"`seconds` goes up to {MAX_SECONDS}, and `command` to 20,000 characters.")
    rules, trace = context.persona.boundaries, Trace()
    has_network = bool(rules.network.hosts)

    async def run() -> str:
        way_out = proxy.Proxy(resolve, context, trace)
        async with AsyncExitStack() as stack:
            before, channel = (
                await stack.enter_async_context(way_out.serving()) if has_network else ([], None)
            )
            process = await asyncio.create_subprocess_exec(
                *(*mounts.command(context.paths, has_network), *before, *_limited(command)),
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

    writable = ", ".join(
        code(context.paths.shown(path)) for path in (*context.paths.own_writable, *rules.write)
    )
    hosts = ", ".join(map(code, rules.network.hosts)) or tr("none")
    details = f"{block(command, 'sh')}\n\n"
    details += tr("It can change {paths}. Network: {hosts}.", paths=writable, hosts=hosts)
    effects = Effects(rules.level_of("shell"), is_exact=True, subject=command)
    return Action(
        effects,
        tr("run this command"),
        run,
        details,
        source="a command's output",
        trace=trace,
        is_outward=True,
    )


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
                    raise Uncertain(f"It was ended after {MAX_OUTPUT:,} bytes of output")
            await process.wait()
    except TimeoutError:
        raise Uncertain(f"It was ended after {seconds} seconds") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    return output.decode(errors="replace")
