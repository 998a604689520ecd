"""What Rada itself says in a chat, and its buttons. Texts are Markdown."""

import difflib
import re
import unicodedata

SPEAKER = "Rada"

APPROVE = "✅ Approve"
DENY = "❌ Deny"
ALWAYS = "♾️ Always"
DONE = "✅ Done"
SNOOZE = "💤 Snooze"
CANCEL = "Cancel {number}"
REVOKE = "Revoke {number}"
UNDO = "↩️ Undo"
CORRECT = "✏️ Correct"
FORGET = "🗑 Forget"
MORE = "More ({count})"

COMMANDS = {
    "who": "Choose whom to talk to",
    "new": "Start a new conversation",
    "stop": "Stop the answer",
    "memory": "Show what this advisor knows",
    "pending": "Show what waits for your approval",
    "grants": "Show and revoke what you allowed with Always",
    "reminders": "Show and cancel reminders",
    "usage": "Show today's tokens",
    "help": "Show the commands",
}

WELCOME = (
    "This phone is paired. Just write, and {persona} will answer. "
    "What you tell one advisor, the others will know. /help lists the commands."
)
PAIRING_EXPIRED = "This link has expired or was used. Run `rada pair` for a new one."
WHO = "You are talking to {persona}. Whom would you like?"
SWITCHED = "I'm listening."
NEW = "Your next message starts a new conversation."
STOPPED = "Stopped."
NOTHING_TO_STOP = "There is nothing to stop."
UNKNOWN_COMMAND = "There is no command {command}. /help lists them."
NO_SUCH_PERSONA = "That persona's folder is gone. /who shows the others."
HELP_REPLY = "You can also reply to a message to talk to whoever wrote it."
CANNOT_READ = "I can only read text, so I could not open this {attachment}. Please type it out."

MODEL_FAILED = "I could not answer, because {reason}; your message is kept."
TURN_FAILED = "Something went wrong in Rada, and your message is kept; run/logs/rada.log says more."
FILE_BROKEN = "A file needs mending: {problem}"
SEND_AGAIN = "Then send your message again."
HEARTBEAT_FAILED = "I could not go through my checklist, because {reason}."
CUT_OFF = "_(The answer was cut off at the model's length limit.)_"
OVER_BUDGET = (
    "{file} is about {tokens} tokens over what fits the prompt, so its end is left out. "
    "Shorten it, or {fix}."
)

NOTHING_PENDING = "Nothing waits for your approval."
STILL_PENDING = (
    "An approval is still waiting. If you tapped while I was off, please tap again: /pending"
)
CARD_CLOSED = "That request is already closed."
CARD = "**May I {summary}?**"
CARD_RULE = "Asking because {rule}."
CARD_ALWAYS = "Always would allow {scope} from now on."
CARD_SEE_ABOVE = "The details are attached above."
CARD_DONE = "✅ Approved and done."
CARD_FAILED = "⚠️ Approved, but it failed: {reason}"
CARD_DENIED = "❌ Denied. Nothing was done."
CARD_EXPIRED = "⌛ Expired. Nothing was done."
CARD_CHANGED = "⚠️ It has changed since I asked, so nothing was done."
CARD_UNCERTAIN = (
    "⚠️ Approved, but it was cut short, so it may or may not have happened. "
    "It will not be repeated unasked."
)

PLAN = "**I will {summary}:**\n\n{details}"
PARTLY_UNDONE = "↩️ Undone, but for {stuck} of {all} that have moved again or whose place is taken."
REFUSED = "🛑 Rada refused {tool}: {reason}"
UNCERTAIN = "⚠️ {reason}, so {tool} may or may not have happened. It will not be repeated unasked."
NO_GRANTS = "Nothing is allowed with Always."
REVOKED = "Revoked: {scope}"

REMINDER_SET = "⏰ {when}: {text}"
NO_REMINDERS = "There are no reminders."
CANCELLED = "Cancelled."
SNOOZED = "💤 Again in 10 minutes."
LATE = "\n\n(Late: it was due on {when}.)"

REMEMBERED = "Remembered: {fact}"
INFERRED = "Remembered: {fact} (my own inference)"
FORGOT = "Forgot: {topic}"
UNDONE = "↩️ Undone."
CANNOT_UNDO = "That has changed since, so I left it. /memory shows it as it is now."
MEMORY_EMPTY = "I have no facts about you yet, only the journal of recent conversations."
MEMORY_PLACES = {
    (True, "board"): "Your profile, which all advisors read",
    (True, "details"): "Your profile's details",
    (False, "board"): "My board",
    (False, "details"): "My details",
}
MEMORY_HOW = "Choose one to correct or forget it."
NO_SOURCE = "(no source)"
ROW_CHANGED = "That has changed since. /memory shows it as it is now."
ASK_CORRECTION = "Write what is right for {topic}, as your next message. Any command cancels."
FINDINGS = "New findings in your files: {count}. `rada check` lists them all.\n\n{lines}"

SKILL_NEW = "The skill {name} above is new, and inactive until you approve it."
SKILL_CHANGED = "The skill {name} has changed as above, and is inactive until you approve it."
SKILL_APPROVED = "✅ That version is approved."
SKILL_DENIED = "❌ It stays inactive. /pending asks again."

JOB_FAILED = "The job {job} failed, because {reason}. I will not say so again until it has worked."
BACKGROUND_PAUSED = (
    "Heartbeats and jobs are paused for today, because of `limits.{key}` in rada.yaml. "
    "Reminders still fire."
)
BRIEF = "**Today**"
CLASH = "⚠️ These overlap:"
SOON = "In {minutes} minutes:"
CALENDAR_FAILED = "I cannot read a calendar: {problem}"

USAGE_LINE = "{name}: {input:,} in ({cached:,} cached), {output:,} out, calls: {calls}"
USAGE_SINCE = "Since {day}"
BY_PERSONA = "By persona"
BY_CAUSE = "By cause"
CEILINGS = "A day may take {all:,} tokens, {background:,} of them for heartbeats and jobs."


def code(text: object) -> str:
    """Any text on one line, shown as it is. What would be invisible is spelt out."""
    shown = _visible(str(text), keep="")
    ticks = "`" * (_longest_run(shown) + 1)
    pad = " " * (ticks != "`" or shown != shown.strip())
    return f"{ticks}{pad}{shown or ' '}{pad}{ticks}"


def block(text: str, language: str = "") -> str:
    """Any text on many lines, shown as it is."""
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n" + _visible(text, keep="\n\t").rstrip("\n") + f"\n{fence}"


def diff(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=1)
    return block("\n".join(list(lines)[2:]), "diff")


def plain(text: str) -> str:
    """Any text inside a line of prose, with no markup of its own."""
    line = _visible(" ".join(text.split()), keep="\u200d")
    return re.sub(r"[*`~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line).replace("](", "] (")


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _visible(text: str, keep: str) -> str:
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(
        ascii(c)[1:-1] if c not in keep and unicodedata.category(c) in hidden else c for c in text
    )
