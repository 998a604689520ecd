"""Which tool an English message plainly asks for, for models too weak to tell."""

import re

_ASKING = r"(^|[.!?,] )\W*((please|can you|could you|would you),? )*"
_A_FILE = r"\b.*(\bfiles?\b|\bfolders?\b|\w\.[a-z]{2,4}\b|\w/\w)"
# The first that fits counts.
_CUES = {
    "notify": r"<heartbeat>",
    "remind": (
        rf"{_ASKING}(remind me(?! (wh(at|o|ere|y|ich)|how)\b)|(set|add|make) (me )?a reminder)\b"
    ),
    "remember": (
        rf"{_ASKING}(remember(?! when| how| what)|note (that|down)|make a note"
        r"|(keep|bear) in mind|(don.t|do not) forget|(save|note) (that|this)\W*$)(?!\w)"
    ),
    "forget": rf"{_ASKING}forget (about|what|the|my|that)\b",
    "fetch": rf"{_ASKING}(fetch|open|read|summari[sz]e)\b.*https?://",
    "chart": rf"{_ASKING}(plot|chart|(draw|make|show)\b.*\b(chart|graph))\b.*\d",
    "delete_files": rf"{_ASKING}(delete|remove|trash|throw away){_A_FILE}",
    "move_files": rf"{_ASKING}(move|rename|sort|put){_A_FILE}",
    "write_file": rf"{_ASKING}(write|save|create){_A_FILE}",
    "list_files": rf"{_ASKING}(list|what|which) (the )?files\b",
    "read_file": rf"{_ASKING}(read|open|show|summari[sz]e|what does|what.{{1,2}}s in){_A_FILE}",
}
_CHANGING = ("remind", "remember", "forget", "delete_files", "move_files", "write_file")


def tool_for(words: str) -> str:
    """Empty if it asks for none."""
    return next((name for name, cue in _CUES.items() if re.search(cue, words, re.IGNORECASE)), "")


def asks_for_a_change(words: str) -> bool:
    return tool_for(words) in _CHANGING


def fact_in(words: str) -> str:
    """Without the words that ask to remember it."""
    return re.sub(rf"(?i){_CUES['remember']}( that\b)?[\s:,.]*", r"\1", words).strip()
