"""A generated home of many years, the same for the same size."""

import itertools
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from state import logs

PERSONAS = ("coach", "finance", "health", "business", "meditation", "social")

# Sentence frames, subjects and times, on the same everyday matters as the planted facts.
_LANGUAGES = {
    "en": (
        "Worries about {} {}.|Wants to sort out {} {}.|Spent {n} on {} {}."
        "|Made progress with {} {}.|Put off {} {}.|Asked what to do about {} {}."
        "|Argued with a partner about {} {}.",
        "the rent,a car loan,the tax return,sleep,back pain,a diet,running,a new customer,prices,"
        "a blog post,breathing practice,work stress,the family budget,a holiday,the dentist,"
        "savings,the kids' school,an invoice,the garden,a cold,a job offer,insurance,the flat",
        "this week,before Friday,again,in the evening,since spring,next month,at the weekend",
    ),
    "cs": (
        "Dělá si starosti kvůli {} {}.|Chce se věnovat {} {}.|Dal {n} kvůli {} {}."
        "|Vrátil se k {} {}.|Vyhýbá se {} {}.|Ptal se kvůli {} {}.|Pohádal se kvůli {} {}.",
        "nájmu,půjčce na auto,daňovému přiznání,spánku,bolesti zad,dietě,běhání,novému zákazníkovi,"
        "cenám,příspěvku na blog,dechovému cvičení,stresu v práci,rodinnému rozpočtu,dovolené,"
        "zubaři,úsporám,škole dětí,faktuře,zahradě,rýmě,nabídce práce,pojištění,bytu,vitamínům",
        "tento týden,do pátku,znovu,večer,od jara,příští měsíc,o víkendu",
    ),
    "pl": (
        "Martwi się z powodu {} {}.|Chce wrócić do {} {}.|Wydał {n} z powodu {} {}."
        "|Zrobił postęp w sprawie {} {}.|Unika tematu {} {}.|Pytał w sprawie {} {}.",
        "czynszu,kredytu na auto,podatku,snu,bólu pleców,diety,biegania,nowego klienta,cen,"
        "wpisu na blogu,ćwiczeń oddechowych,stresu w pracy,budżetu rodziny,urlopu,dentysty,"
        "oszczędności,szkoły dzieci,faktury,ogrodu,kataru,oferty pracy,ubezpieczenia,mieszkania",
        "w tym tygodniu,do piątku,znowu,wieczorem,od wiosny,w przyszłym miesiącu,w weekend",
    ),
}


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        # Made-up names with Zipf's frequencies give the vocabulary a real text's long tail.
        syllables = [c + v for c in "bdfklmnprstvz" for v in "aeiou"]
        self._names = ["".join(self.random.choices(syllables, k=4)).title() for _ in range(20_000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, 20_001)))

    def text(self, language: str, sentences: int) -> str:
        frames, subjects, times = _LANGUAGES[language]
        pick, written = self.random.choice, []
        for name in self.random.choices(self._names, cum_weights=self._weights, k=sentences):
            when, amount = f"{pick(times.split(','))} ({name})", self.random.randrange(10, 9000)
            written.append(
                pick(frames.split("|")).format(pick(subjects.split(",")), when, n=amount)
            )
        return " ".join(written)


def generate(home: Path, conversations: int, planted: list[str]) -> None:
    """Over ten years, six messages and an entry each. A planted fact ends a random entry."""
    writer, first = Writer(conversations), datetime(2016, 12, 1, tzinfo=UTC)
    facts = dict(
        zip(writer.random.sample(range(conversations), len(planted)), planted, strict=True)
    )
    months, pages = defaultdict(list), defaultdict(list)
    for number in range(conversations):
        at = first + timedelta(days=3650 * number / conversations)
        name, persona = f"{at:%Y-%m-%dT%H-%M-%S}", writer.random.choice(PERSONAS)
        language = writer.random.choice(list(_LANGUAGES))
        speakers = [(logs.PERSON, 2), (persona, 5)] * 3
        said = "".join(logs.entry(at, who, writer.text(language, size)) for who, size in speakers)
        _write(
            home / f"state/conversations/{name[:7]}/{name}.md",
            logs.title(name, logs.Head(persona)) + said,
        )
        entry = f"{writer.text(language, 1)} {facts.get(number) or writer.text(language, 1)}"
        months[name[:7]].append(f"## {name} · {persona}\n{entry}\n\n")
        if number % 10 == 0:
            words = writer.text(language, 1)
            pages[persona].append(
                f'- **Topic {number}**: {words} "{words}" ({at:%F}, [[{name}]])\n'
            )
    for month, entries in months.items():
        _write(home / f"state/stream/{month}.md", "".join(reversed(entries)))
    for persona, rows in pages.items():
        board, details = "".join(rows[-30:]), "".join(rows[30:-30])
        _write(home / f"state/pages/{persona}.md", f"## Board\n{board}\n## Details\n{details}")
    _write(home / "state/profile.md", "".join(pages["coach"][:30]))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def vault(folder: Path, notes: int) -> None:
    """In 100 folders, each note with two sections and a link."""
    writer = Writer(notes)
    for number in range(notes):
        language = writer.random.choice(list(_LANGUAGES))
        first, second = (writer.text(language, 8) for _ in range(2))
        text = f"# Note {number}\n{first}\n\n## More\n{second} [[Note {number // 2}]]\n"
        _write(folder / f"Area {number % 100}/Note {number}.md", text)
