import sys

import pytest

from tests.e2e.simulation import FAULTS, Simulation
from tests.forks import OWN_CHILDREN
from tests.harness import needs


@needs("reminders", "mcp")
@pytest.mark.skipif(sys.platform != "linux", reason="the full disk needs prlimit")
async def test_no_promise_breaks_among_faults(rada):
    rada.env |= OWN_CHILDREN  # A restore waits for them, and a full disk must reach them.
    simulation = Simulation(rada, seed=1)
    done, broken = await simulation.run(faults=30)
    assert {promise: cases for promise, cases in broken.items() if cases} == {}
    assert set(simulation.faults) == set(FAULTS) and done["messages"] > 30
