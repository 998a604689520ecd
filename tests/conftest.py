import gc
import sys
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

from bot.support import children
from tests.fakes.model import FakeModel
from tests.fakes.providers import CHAT_DIALECTS, DIALECTS
from tests.fakes.proxy import FakeProxy
from tests.fakes.telegram import FakeTelegram
from tests.fakes.web import FakeSite
from tests.forks import forker
from tests.harness import Rada, clean_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--models", action="store_true", help="also the tests that download models")
    parser.addoption("--quick", action="store_true", help="only the tests that need no home")


def pytest_sessionstart():
    gc.set_threshold(20_000)  # The collector would go over the libraries again and again.


def pytest_ignore_collect(collection_path, config):
    """A feature's tests go with the feature."""
    if config.option.quick and collection_path.name == "e2e":
        return True
    if collection_path.parent.name == "features" and collection_path.is_dir():
        return not find_spec(f"bot.features.{collection_path.name}") or None
    return None


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        is_slow = item.get_closest_marker("slow")
        if config.option.quick and (is_slow or "telegram" in item.fixturenames):
            return False
        return config.option.models or not item.get_closest_marker("hub")

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)
    # The long ones come first, so that no core waits for one of them at the end.
    items.sort(key=lambda item: item.path.parent.name != "e2e")
    gc.freeze()


START_CHILD = children.start


@pytest.fixture(scope="session", autouse=True)
def forks(tmp_path_factory):
    """On macOS a fork that runs on is not safe."""
    if sys.platform != "linux":
        yield
        return
    with forker(clean_environment(tmp_path_factory.getbasetemp())) as Rada.forker:
        children.start = Rada.forker.start_child
        yield


@pytest.fixture
def own_children(monkeypatch):
    """This process starts its children as Rada does."""
    monkeypatch.setattr(children, "start", START_CHILD)


async def _serving(server):
    yield await server.start()
    await server.stop()
    assert server.violations == []


@pytest.fixture
async def telegram():
    async for server in _serving(FakeTelegram()):
        yield server


@pytest.fixture
async def model():
    async for server in _serving(FakeModel()):
        yield server
    assert server.refusals == []


@pytest.fixture
def phone(telegram):
    return telegram.phone()


@pytest.fixture
async def newcomer(tmp_path, telegram, model):
    """No home yet."""
    rada = Rada(tmp_path, telegram, model)
    yield rada
    await rada.kill()
    if rada.process:
        print(rada.output)
    assert "Traceback" not in rada.read("run/logs/rada.log"), rada.read("run/logs/rada.log")


@pytest.fixture
def rada(newcomer):
    """A paired home with a coach and a finance advisor, not started."""
    return newcomer.furnish()


@pytest.fixture
async def serving(rada):
    await rada.start()
    return rada


@pytest.fixture(params=["openai", "anthropic"])
def either_api(request, rada):
    rada.configure(model={"api": request.param})


@pytest.fixture(params=DIALECTS)
def dialect(request, rada, model):
    if request.param in CHAT_DIALECTS:
        model.dialect = request.param
    else:
        rada.configure(model={"api": request.param})
    return request.param


@pytest.fixture
async def site():
    async for server in _serving(FakeSite()):
        yield server


@pytest.fixture
async def proxy():
    proxy = await FakeProxy().start()
    yield proxy
    proxy.stop()
