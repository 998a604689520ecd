"""Runs `rada` many times in one process, from a copy of the source that lacks a feature."""

import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress


def run_commands_and_serve(source, environment, commands, results):
    """Sends each command's exit code and output to `results`, and serves until it is killed."""
    os.environ.clear()
    os.environ.update(environment, PYTHONPATH=source)
    os.chdir(environment["HOME"])
    sys.path.insert(0, source)
    from bot.cli import main

    assert main.__file__.startswith(source)
    with suppress(ImportError):
        from bot.features.probe import run

        run.TURNS = (1,)  # Fifty would take longer than all other commands together.
    for words in commands:
        output = io.StringIO()
        with redirect_stdout(output), redirect_stderr(output):
            code = main.main(words)
        results.send((code, output.getvalue()))
    main.main(["serve"])
