"""Advisors' long answers do not crowd the person's own words off a page."""

from datetime import UTC, datetime

from state import logs

ADVICE = "Swimming many times a week builds stamina, and each swim in the pool counts. " * 20


def write(rada, day, *entries):
    name = f"2027-02-{day:02}T09-00-00"
    at = datetime(2027, 2, day, tzinfo=UTC)
    text = "".join(logs.entry(at, speaker, words) for speaker, words in entries)
    rada.write(logs.in_home(name), logs.title(name, logs.Head("coach")) + text)


def test_every_time_that_they_did_it_is_on_the_first_page(use, rada):
    for day in range(1, 13):
        write(rada, day, (logs.PERSON, f"Went swimming, lane {day}."), ("coach", f"{day} {ADVICE}"))
    page = use("recall", query="How many times did I go swimming in the pool?")
    assert [day for day in range(1, 13) if f"lane {day}." not in page] == []


def test_advice_that_is_asked_for_comes_first_and_whole(use, rada):
    advice = "For the knee, do wall sits daily. " + "Hold each for a minute. " * 20
    write(rada, 1, (logs.PERSON, "It hurts"), ("coach", advice))
    for day in range(2, 20):
        write(rada, day, (logs.PERSON, f"My knee on day {day}"))
    assert advice.strip() in use("recall", query="knee wall sits").partition("\n\n")[0]


def test_a_short_reply_is_found_by_the_question_that_it_answers(use, rada):
    write(rada, 1, ("coach", f"{ADVICE} What is your rent?"), (logs.PERSON, "About 800"))
    assert "About 800" in use("recall", query="rent")


def test_a_long_fact_is_found_whole(use, rada):
    fact = "Films that I like: " + ", ".join(f"Picture {number}" for number in range(100))
    rada.write("state/pages/coach.md", f"## Board\n\n- **Cinema**: {fact}, but no horror.\n")
    assert f"{fact}, but no horror." in use("recall", query="cinema films")
