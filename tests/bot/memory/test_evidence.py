import pytest

from bot.memory import evidence

SAID = ["Well, I don’t eat  MEAT any more.", "My rent is 18 500", "ok", "私は東京に住んでいます"]


@pytest.fixture
def remember(use, rada):
    use.said += SAID

    def remember(**arguments):
        answer = use("remember", **{"topic": "Diet", "text": "Vegetarian", **arguments})
        assert answer.startswith("Remembered") is bool(rada.read("state/**/*.md")), answer
        return answer

    return remember


@pytest.mark.parametrize(
    "quote", ["i don't eat meat", "“I don’t eat\nmeat any more.”", "ok", "東京に"]
)
def test_a_quote_is_found_whatever_its_case_spacing_and_marks(remember, rada, quote):
    remember(quote=quote)
    assert rada.read("state/pages/coach.md").count("(2027-03-10, [[2027-03-10T10-00-00]])") == 1


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"quote": "I am a vegetarian"}, "did not write"),
        ({"quote": "rent is 18 50"}, "did not write"),
        ({"quote": "any more. My rent"}, "did not write"),
        ({"quote": " . "}, "did not write"),
        ({}, "did not write"),
        ({"quote": "I"}, "too short"),
        ({"quote": "eat meat", "text": 'Said "never again"'}, "not a checked quote"),
        ({"quote": "eat meat", "text": "Yes (2020-01-01, [[2020-01-01T00-00-00]])"}, "links"),
        ({"quote": "eat meat", "text": "x" * 601}, "Shorten"),
        ({"inferred": True, "text": "Decided to go vegan"}, "cannot claim"),
        ({"inferred": True, "text": "Rozhodla se skončit"}, "cannot claim"),
        ({"inferred": True, "text": "Is 'done with it'"}, "not a checked quote"),
        ({"inferred": True, "where": "profile"}, "your own page"),
        ({"inferred": True, "where": "preferences"}, "your own page"),
    ],
)
def test_without_evidence_nothing_is_stored_and_the_model_is_told_what_to_do(
    remember, arguments, advice
):
    assert advice in remember(**arguments)


def test_an_inference_is_marked_and_never_replaces_a_fact(use, rada):
    use.said += SAID
    use("remember", topic="Iron", text="May be low", inferred=True, quote="eat meat")
    use("remember", topic="Diet", text="Vegetarian", quote="I don't eat meat")
    assert "cannot replace a fact" in use("remember", topic="diet", text="Vegan", inferred=True)
    assert "- **Iron**: Inferred, not said by the person: May be low. (2027" in rada.read(
        "state/pages/*"
    )


def test_a_rows_text_cannot_start_another_row_or_section(use, parts):
    use.said += SAID
    use("remember", topic="A**: x\n- **B", text="y\n## Story\n- **C**: z", quote="eat meat")
    page = parts.store.pages.read(parts.store.pages.of("coach"))
    assert [row.section for row in page.rows(("board", "story"))] == ["board"]


def test_an_entrys_false_quotation_is_taken_out():
    entry = (
        "It's the kids' call. Said „my rent is 18 500“, 'I don't eat … any more' and \"I quit\"."
    )
    assert evidence.without_unverified(entry, SAID) == entry.replace(
        '"I quit"', evidence.UNVERIFIED
    )
