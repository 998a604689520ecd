"""Work that needs a large library runs in a child process, so that Rada itself stays small."""

import asyncio
import sys
from contextlib import suppress


class ChildError(Exception):
    pass


async def run(module: str, *arguments: str, given: bytes = b"", seconds: float) -> bytes:
    """The module's output. Raises ChildError with its last line of errors."""
    pipe = asyncio.subprocess.PIPE
    # -P: a `bot` folder in the working directory must not stand in for this package.
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, *arguments, stdin=pipe, stdout=pipe, stderr=pipe
    )
    try:
        output, errors = await asyncio.wait_for(process.communicate(given), seconds)
    except TimeoutError:
        raise ChildError(f"it took over {seconds:.0f} seconds") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise ChildError(errors.decode(errors="replace").strip().rpartition("\n")[2][:300])
    return output
