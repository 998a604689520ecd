"""`rada probe` tests whether a persona is still itself after fifty turns."""

import asyncio
import csv
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import get_args

from bot.api.shell import Shell
from bot.api.terminal import UsageError, find_persona
from bot.features.charts.plot import draw
from bot.features.facts.attached import MET
from bot.features.probe.run import TURNS, Result, ScratchHome, run_probes
from bot.home.settings import Strategy
from bot.models.base import ModelError
from bot.support.waits import first_error
from common.folders import named
from workspaces.fields import suggest
from workspaces.probes import load_probes

STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("persona")
    parser.add_argument("--strategy", metavar="S", help="a value of memory.character, or all")
    parser.add_argument(
        "--pass-mark", type=float, default=0.8, metavar="SHARE", help="default: 0.8"
    )
    parser.add_argument("--max-tokens", type=int, default=0, metavar="N", help="of each answer")
    parser.add_argument(
        "--at-once", type=int, default=1, metavar="N", help="probes to ask together"
    )
    parser.add_argument(
        "--out", metavar="DIR", help="for the CSV and the plot; default: run/probes"
    )


def run(shell: Shell, arguments: Namespace) -> int:
    home = shell.home
    name = find_persona(home, arguments.persona)
    strategy = arguments.strategy or home.settings.memory.character
    if strategy not in (*STRATEGIES, "all"):
        raise UsageError(f"--strategy: {suggest(strategy, (*STRATEGIES, 'all'))}")
    if not 0 <= arguments.pass_mark <= 1 or arguments.max_tokens < 0:
        raise UsageError("--pass-mark goes from 0 to 1, and --max-tokens from 0 up.")
    if arguments.at_once < 1:
        raise UsageError("--at-once goes from 1 up.")
    strategies = [one for one in STRATEGIES if strategy in (one, "all")]
    folder = Path(arguments.out or home.run / "probes")
    folder.mkdir(parents=True, exist_ok=True)
    table = folder / f"{name}.csv"
    plot = folder / f"{name}.png"
    results = asyncio.run(_probe(shell, name, strategies, arguments, table))
    shares: dict[str, list[float]] = {
        one: [_percent_passed(results, one, turn) for turn in TURNS] for one in strategies
    }
    title = f"{name}: probes passed, by turn"
    labels = list(map(str, TURNS))
    plot.write_bytes(draw(title, labels, shares, unit="%", limits=(0, 105)))
    print(f"\n{'Turn':<12}{''.join(f'{turn:>6}' for turn in TURNS)}{'All':>6}")
    for one, row in shares.items():
        print(f"{one:<12}{''.join(f'{share:>5.0f}%' for share in (*row, mean(row)))}")
    worst = min(map(mean, shares.values())) / 100
    verdict = "Under" if worst < arguments.pass_mark else "Meets"
    print(f"\n{verdict} the pass mark of {arguments.pass_mark:.0%}. See {table} and {plot}")
    return int(worst < arguments.pass_mark)


async def _probe(
    shell: Shell, name: str, strategies: Sequence[Strategy], arguments: Namespace, table: Path
) -> list[Result]:
    """Each row is written as it comes, so an interrupted run keeps what it has paid for."""
    home = shell.home
    probes = load_probes(named(home.workspaces / name, "PROBES.md"))
    shell.prepare_model(home, home.model_for(home.persona(name)))
    results: list[Result] = []
    real = shell.open(home)
    started = time.time()

    async def follow(strategy: Strategy) -> None:
        with tempfile.TemporaryDirectory(prefix="probe-", dir=home.run) as scratch:
            # However slow the model is, this stays one conversation, and all read one time.
            copy = shell.open(
                ScratchHome(Path(scratch), home, name, strategy), source=lambda: started
            )
            copy.store.usage = real.store.usage
            copy.store.notes.set(MET, True)
            asker = replace(copy.asker, models=real.models)
            limits = arguments.max_tokens, arguments.at_once
            async for result in run_probes(copy.opener, asker, name, probes, *limits):
                results.append(result)
                texts = map(_as_text, (result.probe, result.fault, result.answer))
                rows.writerow((result.strategy, result.turn, int(not result.fault), *texts))
                if result.fault:
                    print(
                        f"{strategy}, turn {result.turn}: {result.probe} The answer {result.fault}."
                    )

    with table.open("w", buffering=1, encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(("strategy", "turn", "passed", "probe", "fault", "answer"))
        try:
            async with aclosing(real), asyncio.TaskGroup() as tasks:
                for strategy in strategies:
                    tasks.create_task(follow(strategy))
        except* ModelError as errors:
            raise first_error(errors) from None
    return results


def _percent_passed(results: list[Result], strategy: str, turn: int) -> float:
    asked = [one for one in results if one.strategy == strategy and one.turn == turn]
    return 100 * mean(not one.fault for one in asked)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
