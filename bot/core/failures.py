"""Words a model's failure for the person: the reason, the server's own words, and the fix."""

from bot.core import phrases
from bot.home.home import Home
from bot.models.base import ModelError, Reply
from bot.support.languages import phrase, retold, tr
from bot.support.markup import code, with_fence_closed
from common.text import Text

_QUOTED = 400
_MODEL_FAILED = phrase("I could not answer, because {reason}; your message is kept.")
_UNKNOWN_ENDING = phrase(
    "_(The answer may be incomplete: the model's server ended it with {reason}.)_"
)


def declined(reply: Reply, kind: type[ModelError] = ModelError) -> ModelError:
    error = kind(Text("the model declined this request"))
    error.said = reply.finish_reason
    return error


def marked(text: str, reply: Reply) -> str:
    """Adds a line under the text of a reply that did not come to its end."""
    if not text or reply.ending == "complete":
        return text
    if reply.ending == "cut":
        return f"{with_fence_closed(text)}\n\n{phrases.CUT_OFF()}"
    return f"{with_fence_closed(text)}\n\n{_UNKNOWN_ENDING(reason=code(reply.finish_reason[:80]))}"


def notice(home: Home, error: ModelError) -> str:
    return _MODEL_FAILED(reason=reason(home, error)) + details(home, error)


def reason(home: Home, error: ModelError) -> str:
    return home.redact(tr(error.reason))


def details(home: Home, error: ModelError) -> str:
    """Returns the paragraphs that follow the reason."""
    said = error.said and tr("The server said: {words}", words=_quoted(home, error))
    return "".join(f"\n\n{paragraph}" for paragraph in (said, retold(error.fix)) if paragraph)


def in_a_line(home: Home, error: ModelError) -> str:
    why = reason(home, error)
    return f"{why} ({_quoted(home, error)})" if error.said else why


def _quoted(home: Home, error: ModelError) -> str:
    # Servers repeat the key that they refuse.
    return code(home.redact(error.said)[:_QUOTED])
