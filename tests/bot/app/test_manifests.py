import sys
from importlib import import_module
from subprocess import run

import grimp
import pytest

from bot.app.features import FEATURES, manifests
from bot.app.manifests import FOLDER, FeatureError, read_manifests


@pytest.fixture
def folder(tmp_path):
    for name in ("council", "reminders"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
    (tmp_path / "council/feature.toml").write_text('requires = ["reminders"]')
    return tmp_path


def test_a_feature_imports_only_the_features_that_it_requires():
    graph = grimp.build_graph("bot", cache_dir=None)
    undeclared = [
        f"{manifest.name} imports {other}"
        for manifest in manifests()
        for other in set(FEATURES) - {manifest.name, *manifest.requires}
        if graph.direct_import_exists(
            importer=f"bot.features.{manifest.name}",
            imported=f"bot.features.{other}",
            as_packages=True,
        )
    ]
    assert undeclared == []


def test_every_folder_is_a_listed_feature():
    assert sorted(path.parent.name for path in FOLDER.glob("*/__init__.py")) == sorted(FEATURES)


def test_each_declared_command_has_its_code_and_one_owner():
    commands = [(name, one.module_of(name)) for one in manifests() for name in one.commands]
    assert len(dict(commands)) == len(commands)
    for _, module in commands:
        assert {"add_arguments", "run"} <= set(vars(import_module(module)))


def test_a_missing_feature_is_named_with_the_one_that_requires_it(folder):
    assert read_manifests(["council", "reminders"], folder)[0].requires == ["reminders"]
    with pytest.raises(FeatureError, match="The feature council requires reminders"):
        read_manifests(["council"], folder)


def test_a_listed_feature_without_a_folder_is_named(folder):
    with pytest.raises(FeatureError, match="Take water out of FEATURES"):
        read_manifests(["water"], folder)


@pytest.mark.parametrize("text", ['require = ["reminders"]', "requires = [reminders"])
def test_a_mistake_in_a_manifest_is_named_with_its_file(folder, text):
    (folder / "council/feature.toml").write_text(text)
    with pytest.raises(FeatureError, match=r"council/feature\.toml"):
        read_manifests(["council", "reminders"], folder)


def test_help_lists_the_features_commands_without_importing_a_feature():
    command = [sys.executable, "-X", "importtime", "-m", "bot.cli", "--help"]
    finished = run(command, capture_output=True, text=True, check=True)
    for manifest in manifests():
        assert all(f"\n    {name} " in finished.stdout for name in manifest.commands)
    assert "bot.app.manifests" in finished.stderr
    assert "bot.features" not in finished.stderr and "bot.core" not in finished.stderr
