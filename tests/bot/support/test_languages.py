import asyncio
import re
import subprocess
import sys
from contextvars import copy_context
from datetime import date
from pathlib import Path
from string import Formatter

import pytest

from bot.support import children, languages
from bot.support.languages import available, retold, tr, trn
from bot.support.languages.catalogues import CORE, catalogue, files_of
from common.text import Text, dump_text, joined, load_text
from tests import catalogues
from tests.fakes.model import Fail, call
from workspaces.boundaries import parse_boundaries
from workspaces.text import FileError

OTHERS = available()[1:]


def in_language(language, function, *arguments, **values):
    context = copy_context()
    context.run(languages.follow, lambda: language)
    return context.run(function, *arguments, **values)


def fixed_parts(text):
    blanks = {(name, form) for _, name, form, _ in Formatter().parse(text) if name}
    return blanks, set(re.findall(r"`[^`]+`|(?<!\w)/[a-z]+", text))


def forms_of(translation):
    return [translation] if isinstance(translation, str) else list(translation)


@pytest.fixture(scope="module")
def source_texts():
    return catalogues.source_texts()


@pytest.mark.parametrize("language", OTHERS)
def test_every_text_is_translated_in_its_own_folder_or_in_the_core(language, source_texts):
    """`python -m tests.catalogues` moves texts, and lists those that lack a translation."""
    translated = {
        (message.id, path.parent)
        for path in files_of(language)
        for message in catalogues.read(path)
        if all(forms_of(message.string)) and not message.fuzzy
    }
    lacking = [
        text
        for text, folder in source_texts.items()
        if translated.isdisjoint([(text, folder), (text, CORE)])
    ]
    assert lacking == []


@pytest.mark.parametrize("language", OTHERS)
def test_a_translation_keeps_the_blanks_keys_and_commands(language):
    for english, forms in catalogue(language).forms.items():
        for form in forms:
            assert fixed_parts(form) == fixed_parts(english), form


@pytest.mark.parametrize("language", OTHERS)
def test_the_catalogues_are_read_as_babel_reads_them(language):
    by_babel = {text: forms_of(one) for text, one in catalogues.translations(language).items()}
    assert catalogue(language).forms == {text: one for text, one in by_babel.items() if all(one)}


def test_the_update_moves_a_translation_with_its_text_and_drops_unused_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogues, "files_of", lambda _: sorted(tmp_path.glob("*/cs.po")))
    first, second = tmp_path / "first", tmp_path / "second"
    catalogues.update("cs", {"Yes": first, "No": first}, {"Yes": "Ano", "No": "Ne"})
    lacking = catalogues.update("cs", {"Yes": second, ("A day", "Days"): second}, {})
    assert lacking == {"A day": ["", "", ""]}
    assert list(tmp_path.glob("*/cs.po")) == [second / "cs.po"]
    assert catalogues.translations("cs") == {"Yes": "Ano", "A day": ("", "", "")}


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", ["1 file", "2 files", "5 files", "22 files"]),
        ("cs", ["1 soubor", "2 soubory", "5 souborů", "22 souborů"]),
        ("pl", ["1 plik", "2 pliki", "5 plików", "22 pliki"]),
    ],
)
def test_a_count_gets_its_plural_form(language, words):
    counts = (1, 2, 5, 22)
    assert [in_language(language, trn, "{count} file", "{count} files", n) for n in counts] == words


@pytest.mark.parametrize(
    ("language", "written", "weekday"),
    [
        ("en", "2027-03-01 12,345.50 2027", "Monday"),
        ("cs", "01.03.2027 12\xa0345,50 2027", "pondělí"),
        ("pl", "1.03.2027 12\xa0345,50 2027", "poniedziałek"),
    ],
)
def test_dates_and_amounts_are_written_the_local_way(language, written, weekday):
    values = {"day": date(2027, 3, 1), "amount": 12345.5, "year": 2027}
    assert in_language(language, tr, "{day} {amount:,.2f} {year}", **values) == written
    assert in_language(language, languages.weekday_name, 0) == weekday


async def test_two_homes_in_one_process_keep_their_languages_in_tasks_and_threads():
    both_have_chosen = asyncio.Barrier(2)

    async def serve(language):
        languages.follow(lambda: language)
        await both_have_chosen.wait()
        return await asyncio.create_task(asyncio.to_thread(tr, "Stopped."))

    assert await asyncio.gather(serve("cs"), serve("pl")) == ["Zastaveno.", "Zatrzymano."]
    assert tr("Stopped.") == "Stopped."


def test_babel_is_not_loaded_in_any_language():
    program = (
        "import sys, datetime, bot.app.features; from bot.support import languages as l; "
        "l.tr('{day} {n:,}', day=datetime.date.today(), n=1000); l.weekday_name(0); "
        "l.follow(lambda: 'cs'); l.tr('{day} {n:,}', day=datetime.date.today(), n=1000); "
        "print(l.tr('Stopped.'), 'babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b"Zastaveno. False\n"


async def test_an_error_is_english_until_it_is_shown_even_from_a_child_or_from_storage():
    with pytest.raises(FileError) as raised:
        await children.call(parse_boundaries, "---\ntols: {x}\n---\n", Path("B.md"))
    english = "B.md, line 2: tols: is not a known key. Did you mean tools?"
    czech = "B.md, řádek 2: tols: není známý klíč. Nemysleli jste tools?"
    stored = load_text(dump_text(Text("{error}", error=raised.value)))
    for error in (raised.value, stored):
        assert str(error) == english
        assert in_language("cs", retold, error) == czech


def test_a_value_is_neither_translated_nor_taken_for_a_template():
    text = joined(" ", ["Stopped.", "{count}", Text("Stopped.")])
    assert in_language("cs", retold, text) == "Stopped. {count} Zastaveno."


@pytest.mark.parametrize(
    ("language", "count", "question", "buttons", "failure"),
    [
        ("cs", 3, "Smím smazat 3 soubory?", ["✅ Schválit", "❌ Zamítnout"], "odmítl klíč"),
        ("cs", 22, "Smím smazat 22 souborů?", ["✅ Schválit", "❌ Zamítnout"], "odmítl klíč"),
        ("pl", 22, "Czy mogę usunąć 22 pliki?", ["✅ Zatwierdź", "❌ Odrzuć"], "odrzucił klucz"),
        ("pl", 12, "Czy mogę usunąć 12 plików?", ["✅ Zatwierdź", "❌ Odrzuć"], "odrzucił klucz"),
    ],
)
async def test_cards_and_notices_follow_the_setting(
    rada, attempt, language, count, question, buttons, failure
):
    rada.configure(language=language)
    paths = [str(rada.write(f"workspaces/coach/artifacts/{n}", "x")) for n in range(count)]
    _, (card,) = await attempt(call("delete_files", paths=paths))
    assert card.body.startswith(question) and list(card.buttons)[:2] == buttons
    _, (notice,) = await attempt(Fail(401))
    assert failure in notice.body
