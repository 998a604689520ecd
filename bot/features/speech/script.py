"""What is said aloud: the words without their markup, and the silences."""

import re

import regex

from channels.render import render

Script = list[str | float]
"""Each part is some words, or seconds of silence."""
_PAUSE = re.compile(r"(?i)\[pause ?(\d{0,4}) ?(s|m)?[a-z]*\]")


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
    pieces = _PAUSE.split(text)
    script = Script()
    for words, count, unit in zip(
        pieces[::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True
    ):
        script += filter(None, [words_of(words)])
        if count is not None:
            script.append(float(count or 10) * (60 if (unit or "").lower() == "m" else 1))
    return script
