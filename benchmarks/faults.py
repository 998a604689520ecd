"""The fault simulation at full length. docs/figures.md has the method."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from tests.e2e.simulation import Simulation
from tests.fakes.model import FakeModel
from tests.fakes.telegram import FakeTelegram
from tests.harness import Rada


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    telegram, model = await FakeTelegram().start(), await FakeModel().start()
    rada = Rada(Path(tempfile.mkdtemp(prefix="rada-faults-")), telegram, model).furnish()
    print(f"The home stays in {rada.home}")
    simulation = Simulation(rada, arguments.seed)
    try:
        done, broken = await simulation.run(arguments.faults)
    finally:
        await rada.kill()
        await telegram.stop()
        await model.stop()
        print(f"Faults: {dict(simulation.faults)}")
    broken["a request that a real server would refuse"] = telegram.violations + model.violations
    print(f"Done: {done}")
    for promise, cases in broken.items():
        print(f"{len(cases):>4}  {promise}", *cases[:10])
    return int(any(broken.values()))


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main()))
