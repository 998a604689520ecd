import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import bot
from bot.support.languages import catalogue
from tests.fakes.model import Fail, call


def english():
    """Each literal text that the source passes to `tr` or `phrase`."""
    for path in sorted(Path(bot.__file__).parent.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            is_ours = isinstance(node, ast.Call) and getattr(node.func, "id", "") in (
                "tr",
                "phrase",
            )
            if is_ours and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value


def fixed_parts(text):
    blanks = {(name, form) for _, name, form, _ in Formatter().parse(text) if name}
    return blanks, set(re.findall(r"`[^`]+`|(?<!\w)/[a-z]+", text))


@pytest.mark.parametrize("language", ["cs", "pl"])
def test_every_text_is_translated_with_its_blanks_keys_and_commands(language):
    texts = catalogue(language)
    assert [text for text in english() if text not in texts] == []
    for source, forms in texts.items():
        for form in forms if isinstance(forms, list) else [forms]:
            assert fixed_parts(form) == fixed_parts(source), form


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
