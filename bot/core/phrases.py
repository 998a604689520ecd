"""Several modules say these phrases. The others stand where they are said."""

from bot.support.languages import phrase, retold, tr
from bot.support.markup import code

APPROVE = phrase("✅ Approve")
DENY = phrase("❌ Deny")
DONE = phrase("✅ Done")
ASK_AGAIN = phrase("Ask me again")
UNDO = phrase("↩️ Undo")
STOPPED = phrase("Stopped.")
NO_VOICE = phrase(
    "I cannot listen to voice notes yet. Install Rada with its `voice` extra, on Python 3.14 or "
    "older, or set `voice.base_url` in rada.yaml."
)
CANNOT_SEE = phrase(
    "The model cannot see this picture. It is saved; tell me in words what it shows."
)
CUT_OFF = phrase("_(The answer was cut off at the model's length limit.)_")
STOPPED_HERE = phrase("_(Stopped here.)_")
BROKE_OFF = phrase("_(The answer broke off here.)_")
CARD_CLOSED = phrase("That request is already closed.")
CARD = phrase("**May I {summary}?**")
CARD_SEE_ABOVE = phrase("The details are attached above.")
CARD_DONE = phrase("✅ Approved and done.")
CARD_DENIED = phrase("❌ Denied. Nothing was done.")
AFTER_UNTRUSTED = phrase(
    "⚠️ It has read a file, a page or a mail here, which may have suggested this."
)
REPLACED = phrase("🔄 Replaced by a newer version. Nothing was done.")
UNDONE = phrase("↩️ Undone.")


def file_broken(error: Exception) -> str:
    return tr("A file needs mending: {problem}", problem=code(retold(error)))
