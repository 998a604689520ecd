"""What Rada itself says in a chat, and its buttons. Texts are Markdown."""

import difflib
import re
import unicodedata

from bot.languages import phrase

SPEAKER = "Rada"

APPROVE = phrase("✅ Approve")
DENY = phrase("❌ Deny")
ALWAYS = phrase("♾️ Always")
DONE = phrase("✅ Done")
SNOOZE = phrase("💤 Snooze")
CANCEL = phrase("Cancel {number}")
REVOKE = phrase("Revoke {number}")
UNDO = phrase("↩️ Undo")
CORRECT = phrase("✏️ Correct")
FORGET = phrase("🗑 Forget")
MORE = phrase("More ({count})")

COMMANDS = {
    "who": phrase("Choose whom to talk to"),
    "council": phrase("Ask several advisors at once"),
    "new": phrase("Start a new conversation"),
    "stop": phrase("Stop the answer"),
    "memory": phrase("Show what this advisor knows"),
    "pending": phrase("Show what waits for your approval"),
    "tasks": phrase("Show the open tasks"),
    "grants": phrase("Show and revoke what you allowed with Always"),
    "reminders": phrase("Show and cancel reminders"),
    "usage": phrase("Show today's tokens"),
    "topics": phrase("Give each advisor a topic"),
    "interview": phrase("Answer four questions for your profile"),
    "help": phrase("Show the commands"),
}

WELCOME = phrase(
    "This phone is paired. Just write, and {persona} will answer. "
    "What you tell one advisor, the others will know. /help lists the commands."
)
PAIRING_EXPIRED = phrase("This link has expired or was used. Run `rada pair` for a new one.")
WHO = phrase("You are talking to {persona}. Whom would you like?")
SWITCHED = phrase("I'm listening.")
NEW = phrase("Your next message starts a new conversation.")
STOPPED = phrase("Stopped.")
NOTHING_TO_STOP = phrase("There is nothing to stop.")
UNKNOWN_COMMAND = phrase("There is no command {command}. /help lists them.")
NO_SUCH_PERSONA = phrase("That persona's folder is gone. /who shows the others.")
HELP_REPLY = phrase("You can also reply to a message to talk to whoever wrote it.")

HEARD = phrase("🎤 {text}")
NO_WORDS = phrase("I could not hear any words in that.")
NO_VOICE = phrase(
    "I cannot listen to voice notes yet. Install Rada with its `voice` extra, "
    "on Python 3.14 or older, or set `voice.base_url` in rada.yaml."
)
FETCHING_WHISPER = phrase("I am downloading the speech model, once. It may take a few minutes.")
NOT_TRANSCRIBED = phrase("I could not transcribe that, because {reason}.")
CANNOT_SEE = phrase(
    "The model cannot see this picture. It is saved; tell me in words what it shows."
)
CANNOT_OPEN = phrase("I can take text, voice, photos and documents, but not a video or the like.")
TOO_LARGE = phrase(
    "{name} is over the {megabytes} MB that a bot may download. "
    "Send a smaller one, or put it in the advisor's folder."
)
NOT_DOWNLOADED = phrase("{name} could not be downloaded. Please send it again.")
NOT_SHARED = phrase(
    "{name} lies on your Bot API server, in {folder}, which I cannot read. Share that folder with "
    "Rada under the same path, or run the server without `--local`."
)
NOT_READ = phrase(
    "{name} is saved, but I cannot read it. I read PDF and DOCX files that are not locked, "
    "and text or CSV of up to 4 MB."
)
WORKING = phrase("⏳ One moment, while I {summary}…")

INTRODUCE = phrase("👋 Introduce myself")
SKIP = phrase("Skip")
INTERVIEW_OVER = phrase("Thank you. All your advisors know that now, and /memory shows it.")
ASK_COLLEAGUE = phrase("Ask {persona}")

COUNCIL = phrase("🏛 Council")
COUNCIL_QUESTION = phrase("What should the council consider? Write it, or say it.")
COUNCIL_SIZE = phrase("Name from 2 to {most} advisors, or none.")
UNKNOWN_ADVISOR = phrase("There is no advisor {name}. /who shows them.")
KEEPS_APART = phrase("{name} has `shared_memory: false`, and so cannot sit on a council.")
COUNCIL_ASKING = phrase("⏳ Asking {names}…")
COUNCIL_COMPARING = phrase("⏳ {names} are reading each other's answers…")
OBJECTION = phrase("**On the others' answers:**")
ABSENT = phrase("⚠️ {persona} could not answer, because {reason}.")
SPENT = phrase("Tokens")

TOPIC_OPENED = phrase("This is the topic of {persona}.")
TOPICS_MADE = phrase("Each advisor has a topic, and writes there. New ones: {count}.")
NO_TOPICS = phrase(
    "I cannot make topics here ({reason}). Turn on the bot's threaded mode in @BotFather, "
    "or make it an admin that may manage topics in a forum group of your own."
)
IN_OWN_TOPIC = phrase("{persona} answers in its own topic.")
HAS_NO_TOPIC = phrase("{persona} has no topic yet. /topics makes it.")
EXPOSED = phrase(
    "I do not speak in a group that is public, or has a member who is not you. "
    "What I would send there comes here."
)

MODEL_FAILED = phrase("I could not answer, because {reason}; your message is kept.")
SERVER_SAID = phrase("The server said: {words}")
OUTAGE = phrase(
    "I cannot answer yet, because {reason}. Your message is kept, and I will answer it by myself "
    "when the model is back. /stop ends the wait."
)
TURN_FAILED = phrase(
    "Something went wrong in Rada, and your message is kept; run/logs/rada.log says more."
)
FILE_BROKEN = phrase("A file needs mending: {problem}")
LAST_GOOD = phrase("Until then, its last good version stays in force.")
SEND_AGAIN = phrase("Then send your message again.")
HEARTBEAT_FAILED = phrase("I could not go through my checklist, because {reason}.")
CUT_OFF = phrase("_(The answer was cut off at the model's length limit.)_")
NOTHING_DONE = phrase("_(The model used no tool, so nothing has been set, saved or changed.)_")
OVER_BUDGET = phrase(
    "{file} is about {tokens} tokens over what fits the prompt, so its end is left out. "
    "Shorten it, or {fix}."
)

NOTHING_PENDING = phrase("Nothing waits for your approval.")
STILL_PENDING = phrase(
    "An approval is still waiting. If you tapped while I was off, please tap again: /pending"
)
CARD_CLOSED = phrase("That request is already closed.")
CARD = phrase("**May I {summary}?**")
CARD_RULE = phrase("Asking because {rule}.")
CARD_ALWAYS = phrase("Always would allow {scope} from now on.")
CARD_SEE_ABOVE = phrase("The details are attached above.")
CARD_DONE = phrase("✅ Approved and done.")
CARD_FAILED = phrase("⚠️ Approved, but it failed: {reason}")
CARD_DENIED = phrase("❌ Denied. Nothing was done.")
CARD_EXPIRED = phrase("⌛ Expired. Nothing was done.")
CARD_CHANGED = phrase("⚠️ It has changed since I asked, so nothing was done.")
CARD_UNCERTAIN = phrase(
    "⚠️ Approved, but it was cut short, so it may or may not have happened. "
    "It will not be repeated unasked."
)

PLAN = phrase("**I will {summary}:**\n\n{details}")
PARTLY_UNDONE = phrase(
    "↩️ Undone, but for {stuck} of {all} that have moved again or whose place is taken."
)
REFUSED = phrase("🛑 Rada refused {tool}: {reason}")
UNCERTAIN = phrase(
    "⚠️ {reason}, so {tool} may or may not have happened. It will not be repeated unasked."
)
SIGN_IN = phrase("The MCP server {name} wants you to sign in. On Rada's machine, run {command}.")
NO_GRANTS = phrase("Nothing is allowed with Always.")
REVOKED = phrase("Revoked: {scope}")

REMINDER_SET = phrase("⏰ {when}: {text}")
NO_REMINDERS = phrase("There are no reminders.")
CANCELLED = phrase("Cancelled.")
SNOOZED = phrase("💤 Again in 10 minutes.")
LATE = phrase("\n\n(Late: it was due on {when}.)")

REMEMBERED = phrase("Remembered: {fact}")
INFERRED = phrase("Remembered: {fact} (my own inference)")
REPLACES = phrase("It replaces: {fact}")
FORGOT = phrase("Forgot: {topic}")
UNDONE = phrase("↩️ Undone.")
CANNOT_UNDO = phrase("That has changed since, so I left it. /memory shows it as it is now.")
MEMORY_EMPTY = phrase("I have no facts about you yet, only the journal of recent conversations.")
MEMORY_PLACES = {
    (True, "board"): phrase("Your profile, which all advisors read"),
    (True, "details"): phrase("Your profile's details"),
    (False, "board"): phrase("My board"),
    (False, "details"): phrase("My details"),
}
MEMORY_HOW = phrase("Choose one to correct or forget it.")
NO_SOURCE = phrase("(no source)")
ROW_CHANGED = phrase("That has changed since. /memory shows it as it is now.")
ASK_CORRECTION = phrase(
    "Write what is right for {topic}, as your next message. Any command cancels."
)
FINDINGS = phrase("New findings in your files: {count}. `rada check` lists them all.\n\n{lines}")

SKILL_NEW = phrase("The skill {name} above is new, and inactive until you approve it.")
SKILL_CHANGED = phrase(
    "The skill {name} has changed as above, and is inactive until you approve it."
)
SKILL_APPROVED = phrase("✅ That version is approved.")
SKILL_DENIED = phrase("❌ It stays inactive. /pending asks again.")

NO_TASKS = phrase("There are no open tasks.")
TASKS_DONE = phrase("Done: {count}.")
STALE = phrase("⚠️ Stale: {sources} changed.")
HANDED_OVER = phrase("Handed to {persona}: {title}")
TAKE_UP = phrase("Please take up the task that you were handed.")
PUBLISHED = phrase("📣 Published, and checked: {url}")
PROFILE_OFFER = phrase(
    "**Add this to your profile, which all advisors read?** It is from {origin}."
)
CANNOT_TAP_THERE = phrase("This is from {machine}, and cannot be answered with a tap from here.")
SYNC_FAILED = phrase("I cannot sync: {problem}")

JOB_FAILED = phrase(
    "The job {job} failed, because {reason}. I will not say so again until it has worked."
)
BACKGROUND_PAUSED = phrase(
    "Heartbeats and jobs are paused for today, because of `limits.{key}` in rada.yaml. "
    "Reminders still fire."
)
BRIEF = phrase("**Today**")
CLASH = phrase("⚠️ These overlap:")
SOON = phrase("In {minutes} minutes:")
CALENDAR_FAILED = phrase("I cannot read a calendar: {problem}")

USAGE_LINE = phrase("{name}: {input:,} in ({cached:,} cached), {output:,} out, calls: {calls}")
COST = phrase(", cost {cost:.4f}")
USAGE_SINCE = phrase("Since {day}")
BY_PERSONA = phrase("By persona")
BY_CAUSE = phrase("By cause")
CEILINGS = phrase("A day may take {all:,} tokens, {background:,} of them for heartbeats and jobs.")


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
