"""Suggests a schedule from a checklist's words. Where they are unclear, it suggests none."""

import json
import re

from workspaces.text import fold

_DAYS = {
    "MON": r"mon\b|monday|poniedzial|pondel",
    "TUE": r"tues?\b|tuesday|wtor[ek]|utery",
    "WED": r"wed\b|wednesday|srod[aey]\b|stred[au]\b",
    "THU": r"thu(rs?)?\b|thursday|czwart(ek|ki)|ctvrtek",
    "FRI": r"fri\b|friday|piat(ek|ki)|patek",
    "SAT": r"sat\b|weekend|vikend|saturday|sobot",
    "SUN": r"sun\b|weekend|vikend|sunday|niedziel|nedel",
}
_EVERY = re.compile(r"\b(?:every|co|kazd\w+) (\d{1,3} )?(min|hour|godzin|hodin)")
_TIME = re.compile(r"(?<![\d:+-])(\d\d?)(?::([0-5]\d))?(?: ?([ap])\.?m\b\.?|(?<=:\d\d)(?!\d|:\d))")
_WEEKDAYS = re.compile(r"weekdays?|mon\w* ?(-|–|to) ?fri|work(ing)? ?days|pracovni|vsedni|robocz")
# A time that is a limit, in another zone, or on days that a weekday cannot say.
_UNCLEAR = re.compile(
    r"\d(?: ?[ap]\.?m\.?)? ?[-–—] ?\d|[+−]\d\d?:|\b(silen\w+|quiet|never|not|don.?t|except|unless"
    r"|between|until|till|before|after|utc|gmt|[ecmp][sd]?t|ces?t|month\w*|year\w*|other|first|last"
    r"|\d+(st|nd|rd|th)|like|e\.g|mezi|pred|po|krome|mesic\w*|miedzy|przed|oprocz|nie|miesi\w+)\b"
)


def suggested_keys(text: str) -> list[str]:
    """Gives lines of HEARTBEAT.md's front matter."""
    jobs: list[str] = []
    every = ""
    for line in filter(None, (line.strip(" -*\t") for line in text.split("\n"))):
        if interval := _EVERY.search(fold(line)):
            every = f"{(interval[1] or '1').strip()}{'m' if interval[2] == 'min' else 'h'}"
        elif line.startswith(("#", "<!--")):
            continue
        elif cron := _cron(fold(line)):
            do = json.dumps(line, ensure_ascii=False)
            jobs.append(f'  - {{name: job-{len(jobs) + 1}, cron: "{cron}", do: {do}}}')
    beat = [f"every: {every or '1h'}"] if every or not jobs else []
    return beat + (["jobs:", *jobs] if jobs else [])


def _cron(words: str) -> str:
    times = list(_TIME.finditer(words))
    if len(times) != 1:
        return ""
    hour, minute, half = times[0].groups("")
    # What follows the time is mostly the task, whose words say nothing of when.
    when = words[: times[0].end()] + "".join(re.findall(r"^ ?[-–—]? ?\w+", words[times[0].end() :]))
    if _UNCLEAR.search(when) or re.search(r"\b(silent|quiet|except|month\w*)\b", words):
        return ""
    if int(hour) > (12 if half else 23):
        return ""
    days = [day for day, names in _DAYS.items() if re.search(rf"\b({names})", when)]
    days = days or [
        day for day, names in _DAYS.items() if re.search(rf"\b(on|every|w|v) ({names})", words)
    ]
    if _WEEKDAYS.search(words):
        days = ["MON-FRI"]
    elif len(days) == 2 and re.search(r"[a-z] ?(–|-| to | az | do ) ?[a-z]", when):
        return ""
    hours = int(hour) % 12 if half else int(hour)
    if half == "p":
        hours += 12
    return f"{int(minute or 0)} {hours} * * {','.join(days) or '*'}"
