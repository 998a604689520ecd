"""Tells a page that describes an advisor from any other note."""

import re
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
_LABEL = re.compile(
    fold(
        r"(?m)^[^\w\n]*(your |its )?(rol[eal]?|rolle|ruolo|papel|роль|役割|角色|역할|personality"
        r"|temperament|tone|povaha|osobnost|osobowosc|boundaries|hranice|granice)\b[^\n]{0,30}?(:|$)"
    )
)
_ADDRESS = re.compile(
    fold(
        r"(?m)^[^\w\n]*(you are|you're|you (will )?(help|act|advise|answer|assist)|act as"
        r"|your (job|role|task)|jsi|jste|pomahas|jestes|pomagasz|du bist|sie sind|tu es|vous etes"
        r"|eres|sei un|voce e|je bent|ты|ти)\b|^[^\w\n]*(你是|あなたは|당신은)"
    )
)


def describes_an_advisor(path: Path, text: str) -> bool:
    """Looks for a title that names one, a section on its role, or words addressed to it."""
    front, body = split_page(text)
    body = fold(body)
    title = body.lstrip().partition("\n")[0]
    names = f"{fold(path.stem).replace('_', ' ')}\n{fold(front or '')}\n{title[:120]}"
    has_own_keys = re.search(r"(?m)^(emoji|shared_memory|model):", front or "")
    return bool(
        path.stem.lower() in _FILES
        or has_own_keys
        or _ADVISOR.search(names)
        or _LABEL.search(body)
        or _ADDRESS.search(body[:1500])
    )
