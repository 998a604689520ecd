import pytest


@pytest.fixture
def talk(app, phone, model, clock):
    """Writes a minute later, with the model's replies. Gives all that the phone then shows."""

    async def talk(text, *replies, **more):
        clock.at += 60
        model.script(*replies)
        phone.send(text, **more)
        return await phone.unread()

    return talk


@pytest.fixture
def health(rada):
    page = "---\nsensitive: true\n---\nYou are this person's advisor on sleep and symptoms."
    rada.write("workspaces/health/AGENTS.md", page)
