from hypothesis import given
from hypothesis import strategies as st

from bot.memory import read_set
from bot.memory.audience import Audience
from bot.models.tokens import estimate


def month(entries, words=20):
    return "".join(
        f"## 2027-01-{day:02}T09-00-00 · coach\n{'word ' * words}end{day}.\n\n"
        for day in range(entries, 0, -1)
    )


def test_the_read_set_fits_any_budget_and_cuts_only_whole_entries(parts, rada):
    persona = Audience(parts.home, parts.home.persona("coach"))

    @given(st.integers(0, 3000), st.integers(0, 200), st.integers(0, 200), st.integers(1, 28))
    def check(budget, profile_rows, board_rows, entries):
        rada.write("state/profile.md", "- **Fact**: příliš žluťoučký\n" * profile_rows)
        rada.write("state/pages/coach.md", "## Board\n" + "- **Goal**: 10 km\n" * board_rows)
        rada.write("state/stream/2027-01.md", month(entries))
        taken = read_set.take(parts.store, persona, budget, estimate, budget)
        _, board, _, stream = taken
        assert sum(estimate(part.text) for part in taken) <= budget
        assert stream.text.count("## 2027") == stream.text.partition("# Earlier")[0].count(" end")
        if budget >= 500:
            assert f"end{entries}." in stream.text
            assert ("left out" in stream.text) is ("## 2027-01-01" not in stream.text)
            assert ("left out" in board.text) is (board.text.count("Goal") < board_rows)

    check()


def test_the_budget_is_lowered_to_what_the_context_allows(parts, rada):
    rada.configure(model={"context": 4096})
    rada.write("state/stream/2027-01.md", month(28, words=200))
    prompt = parts.prompts.of(parts.home.persona("coach"))
    assert 500 < sum(estimate(part.text) for part in prompt.fresh_read_set()) < 2048


def test_older_months_are_short_digests_that_link_to_their_entries(parts, rada, use):
    for number in range(36):
        name = f"{2024 + number // 12}-{number % 12 + 1:02}"
        days = [
            f"## {name}-{day:02}T09-00-00 · coach\nSaid hello x{day}.\n\n" for day in range(1, 29)
        ]
        days[9] = (
            f"## {name}-10T09-00-00 · finance\nThe rent on the flat rose to 9{number}0 euros.\n\n"
        )
        rada.write(f"state/stream/{name}.md", "".join(reversed(days)))
    stream = parts.prompts.of(parts.home.persona("coach")).fresh_read_set()[-1]
    recent, _, older = stream.text.partition("# Earlier months, in brief\n")
    assert 3000 < estimate(stream.text) <= 3900 and recent.count("\n## 2026-12") == 28
    digests = older.split("\n")[:-2]
    assert 10 <= len(digests) <= 12 and read_set.oldest_month(stream) == digests[-1][2:9]
    for digest in digests[1:]:
        assert f"euros. [[{digest[2:9]}-10T09-00-00]]" in digest
    assert "euros" in use("recall", query=digests[-1][:11])
