"""Tells a page that describes an advisor from any other note."""

import re
from itertools import pairwise
from pathlib import Path

from common.front_matter import split_page
from workspaces.text import fold

_FILES = ("agents", "soul", "claude", "identity", "gemini")
# The patterns are folded as the text is, so they can hold no capital, such as that of \W.
_ADVISOR = re.compile(
    fold(
        r"\b(advis[eo]r|assist[ae]nt|asistent|asystent|coach|mentor|tutor|trainer|persona\b"
        r"|agents?\b|counsel|consultant|therapist|companion|system prompt|(po)?radc[ei]|(po)?radkyn"
        r"|kouc|trener"
        r"|doradc|berater|conseill|asesor|consejer|consulent|советни|помощни|ассистент|наставни|коуч)"
        r"|顾问|顧問|助手|アドバイザ|アシスタント|コーチ|조언자|코치"
    )
)
# Notes from a visit to a therapist name one too.
_ABOUT_ONE = re.compile(
    r"\b(with|from|notes?|meeting|questions|poznamky|schuzka|notatki|spotkanie)\b"
)
_LABEL = re.compile(
    fold(
        r"(?m)^[^\w\n]*(your |its )?(rol[eal]?|rolle|ruolo|papel|роль|役割|角色|역할|personality"
        r"|temperament|tone|povaha|osobnost|osobowosc|boundaries|hranice|granice)\b[^\n]{0,30}?(:|$)"
    )
)
_ADDRESS = re.compile(
    fold(
        r"(?m)^(?:<\w+>)?[^\w\n]*(you(?: are|'re|’re)(?! (?!skilled|experienced|trained)\w+ed\b)"
        r"|you (will )?(be an?|be my|help|act|advise|answer|assist)|(i want you to )?act as"
        r"|your (job|role|task|name is)|(imagine|pretend) (that )?you|be my"
        r"|(always |never )?(answer|respond|reply) (briefly|in|only|as|with|concisely|like)"
        r"|help me|as my \w+( \w+)?(?=,)|this (gpt|assistant)"
        r"|jsi|jses|jste|budes (muj|moje|mi)|pomahas|pomahej|odpovidej|(chovej se|vystupuj) jako"
        r"|(tvym|vasim) ukolem|predstav si, ze jsi"
        r"|jestes|bedziesz (moim|moja|mi)|pomagasz|pomagaj|odpowiadaj|dzialaj jako|wciel sie"
        r"|zachowuj sie jak|twoim zadaniem|wyobraz sobie, ze jestes"
        r"|du bist|sie sind|tu es|vous etes|eres|sei un|voce e|je bent|ты|ти)\b"
        r"|^[^\w\n]*(你是|あなたは|당신은)"
    )
)
_GREETING = re.compile(r"(dear|hi|hello|ahoj|mil[ay]|vazen[ay]|czesc|drog[ai]|szanown[ay])\b.*,$")


def describes_an_advisor(path: Path, text: str) -> bool:
    """Looks for a title that names one, sections on its role, or an opening addressed to it."""
    front, body = split_page(text)
    body = fold(body)
    lines = [line for line in body.split("\n") if line.strip()]
    title = lines[0] if lines and lines[0].startswith("#") else ""
    names = (fold(path.stem).replace("_", " "), title, *fold(front or "").split("\n"))
    labels = list(_LABEL.finditer(body))
    # A job's description has a role too, but seldom as a section, or with a manner beside it.
    has_role = len(labels) > 1 or any(re.match(r"#.*(rol|ruolo|рол)", one[0]) for one in labels)
    openings = lines[:4] + [line for above, line in pairwise(lines) if above.startswith("#")]
    return bool(
        path.stem.lower() in _FILES
        or re.search(r"(?m)^(emoji|shared_memory|model):", front or "")
        or any(_ADVISOR.search(name) and not _ABOUT_ONE.search(name) for name in names)
        or has_role
        or (_ADDRESS.search("\n".join(openings)) and not _GREETING.match(lines[0].strip()))
    )
