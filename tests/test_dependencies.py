"""The tests run beside the dev group, which would hide an import that fails for users."""

import re
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def names(requirements):
    return {re.match(r"[\w.-]+", one)[0].lower().replace("_", "-") for one in requirements}


def test_the_product_imports_nothing_that_only_the_dev_group_installs():
    own = PROJECT["project"]
    installed = names(chain(own["dependencies"], *own["optional-dependencies"].values()))
    for_tests = names(PROJECT["dependency-groups"]["dev"]) - installed
    modules = {name for name, by in packages_distributions().items() if names(by) <= for_tests}
    assert {"babel", "wordfreq"} <= modules
    found = {
        (str(path.relative_to(ROOT)), module)
        for package in PROJECT["tool"]["importlinter"]["root_packages"]
        for path in (ROOT / package).rglob("*.py")
        for module in re.findall(r"(?m)^ *(?:from|import) (\w+)", path.read_text("utf-8"))
        if module in modules
    }
    assert found == set()
