"""A model's failure in words for the person: the reason, the server's own words, and the fix."""

from bot import notices
from bot.languages import tr
from bot.logs import redact
from bot.models.base import ModelError
from bot.services import Services

_QUOTED = 400


def notice(services: Services, error: ModelError) -> str:
    return notices.MODEL_FAILED(reason=reason(services, error)) + details(services, error)


def reason(services: Services, error: ModelError) -> str:
    return redact(tr(error.reason), services.home.secrets_in_use)


def details(services: Services, error: ModelError) -> str:
    """Paragraphs to follow the reason."""
    said = error.said and notices.SERVER_SAID(words=_quoted(services, error))
    return "".join(f"\n\n{paragraph}" for paragraph in (said, error.fix) if paragraph)


def in_a_line(services: Services, error: ModelError) -> str:
    why = reason(services, error)
    return f"{why} ({_quoted(services, error)})" if error.said else why


def _quoted(services: Services, error: ModelError) -> str:
    # Servers repeat the key that they refuse.
    return notices.code(redact(error.said, services.home.secrets_in_use)[:_QUOTED])
