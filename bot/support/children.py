"""Work that is heavy, or that parses outside data, runs in a child process.

Rada then stays small and awake, and cancelling the wait ends the work.
"""

import asyncio
import os
import pickle
import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from bot.support.startup import long_lived
from common.text import Text

T = TypeVar("T")

SECONDS = 60
MEGABYTES = 1000


class ChildError(Exception):
    pass


def command(module: str, *arguments: str) -> list[str]:
    # -P: a `bot` folder in the working directory must not stand in for this package.
    return [sys.executable, "-P", "-m", module, *arguments]


async def start(module: str, *arguments: str) -> asyncio.subprocess.Process:
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        *command(module, *arguments), stdin=pipe, stdout=pipe, stderr=pipe
    )


async def run(module: str, *arguments: str, given: bytes = b"", seconds: float) -> bytes:
    """Returns the module's output. Raises ChildError with its last line of errors."""
    process = await start(module, *arguments)
    try:
        async with asyncio.timeout(seconds):
            output, errors = await process.communicate(given)
    except TimeoutError:
        raise ChildError(Text("it took over {seconds:.0f} seconds", seconds=seconds)) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        said = errors.decode(errors="replace").strip().rpartition("\n")[2][:300]
        raise ChildError(said or Text("the system ended it"))
    return output


async def call(function: Callable[..., T], *arguments: object, seconds: float = SECONDS) -> T:
    """Returns what the function returns, and raises what it raises.

    Past a limit, raises ChildError.
    """
    given = pickle.dumps((function, arguments))
    output = await run(__name__, str(round(seconds)), given=given, seconds=seconds)
    result: T
    result, error = pickle.loads(output)
    if error:
        raise error
    return result


def _serve_call(seconds: int) -> None:
    os.nice(5)  # The chat comes first, but on a busy machine this must not starve.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each would reserve memory of its own.
    # The limit on processor time ends it even if Rada has been killed meanwhile.
    for limit, most in (
        (resource.RLIMIT_DATA, MEGABYTES * 10**6),
        (resource.RLIMIT_CPU, seconds + 5),
    ):
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (most, most))
    answer = sys.stdout.buffer
    sys.stdout = sys.stderr
    with long_lived():  # This imports the function's modules.
        function, arguments = pickle.load(sys.stdin.buffer)
    try:
        outcome: tuple[object, Exception | None] = (function(*arguments), None)
    except MemoryError:
        sys.exit(f"it needs over {MEGABYTES} MB of memory")
    except Exception as error:  # noqa: BLE001 (the caller gets it)
        outcome = (None, error)
    pickle.dump(outcome, answer)
    answer.flush()
    sys.stderr.flush()
    os._exit(0)  # Taking the modules apart would cost a quarter of a short call's time.


if __name__ == "__main__":
    _serve_call(int(sys.argv[1]))
