import pytest
from hypothesis import HealthCheck, settings

from tests.fakes.model import FakeModel
from tests.fakes.providers import CHAT_DIALECTS, DIALECTS
from tests.fakes.proxy import FakeProxy
from tests.fakes.telegram import FakeTelegram
from tests.fakes.web import FakeSite
from tests.harness import Rada

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
