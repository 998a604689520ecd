import pytest

pytestmark = pytest.mark.slow


async def test_with_standard_input_closed_nothing_is_asked(rada):
    rada.command = ["sh", "-c", 'exec "$@" <&-', "sh", *rada.command]
    assert (await rada.run("new", "garden")).code == 0
    chat = await rada.run("chat")
    assert chat.code == 0 and "There is no input to read" in chat.out
