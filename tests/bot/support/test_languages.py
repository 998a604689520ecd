import re
from string import Formatter

import pytest

from bot.support.languages import available, catalogue
from tests.bot.support.texts import english
from tests.fakes.model import Fail, call


def fixed_parts(text):
    if "{}" in text or text.startswith("~"):
        return text.count("{}")
    blanks = {(name, form) for _, name, form, _ in Formatter().parse(text) if name}
    return blanks, set(re.findall(r"`[^`]+`|(?<!\w)/[a-z]+", text))


@pytest.mark.parametrize("language", available()[1:])
def test_every_text_is_translated_with_its_blanks_keys_and_commands(language):
    texts = catalogue(language)
    assert [text for text in english() if text not in texts] == []
    for source, forms in texts.items():
        for form in forms if isinstance(forms, list) else [forms]:
            assert fixed_parts("~" * (source[0] == "~") + form) == fixed_parts(source), form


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
