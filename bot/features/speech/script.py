"""What is said aloud: the words without their markup, the silences, and the language."""

import re

import regex

from channels.render import render

Script = list[str | float]
"""Words, or seconds of silence."""
_PAUSE = re.compile(r"(?i)\[pause ?(\d{0,4}) ?(s|m)?[a-z]*\]")
_OWN_LETTERS = {"cs": "ěščřůýáíé", "pl": "ąęłńśźż"}


def words_of(markdown: str) -> str:
    styled = render(markdown)
    text = styled.text
    for span in reversed([one for one in styled.spans if one.style == "pre"]):
        text = text[: span.start] + text[span.end :]
    text = regex.sub(r"https?://\S+|[\p{Extended_Pictographic}\p{Cf}\ufe0f•|\[\]*_#`~─]", " ", text)
    lines = (" ".join(line.split()) for line in re.sub(r"(?<!\w)/(?=\w)", "", text).splitlines())
    return "\n".join(
        line if line[-1] in ".!?:;," else f"{line}." for line in lines if re.search(r"\w", line)
    )


def with_pauses(text: str) -> Script:
    pieces, script = _PAUSE.split(text), Script()
    for words, count, unit in zip(
        pieces[::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True
    ):
        script += filter(None, [words_of(words)])
        if count is not None:
            script.append(float(count or 10) * (60 if (unit or "").lower() == "m" else 1))
    return script


def language_of(text: str, usual: str) -> str:
    """By its letters, since it need not be the home's. "" if unknown."""
    letters, lower = regex.findall(r"\p{L}", text), text.lower()
    shares = {
        name: sum(map(lower.count, own)) / max(len(letters), 1)
        for name, own in _OWN_LETTERS.items()
    }
    if shares[best := max(shares, key=shares.__getitem__)] > 0.025 and regex.search(
        "[ěščřůžąęłńśźż]", lower
    ):
        return best
    if sum(not letter.isascii() for letter in letters) > len(letters) / 50:
        return "" if usual in ("en", *_OWN_LETTERS) and len(letters) > 60 else usual
    return "en" if usual in _OWN_LETTERS and len(letters) > 60 else usual
