from hypothesis import given
from hypothesis import strategies as st

from bot.memory import read_set
from bot.models.tokens import estimate


def month(entries, words=20):
    return "".join(
        f"## 2027-01-{day:02}T09-00-00 · coach\n{'word ' * words}end{day}.\n\n"
        for day in range(entries, 0, -1)
    )


def test_the_read_set_fits_any_budget_and_cuts_only_whole_entries(parts, rada):
    persona = parts.home.persona("coach")

    @given(st.integers(0, 3000), st.integers(0, 200), st.integers(0, 200), st.integers(1, 28))
    def check(budget, profile_rows, board_rows, entries):
        rada.write("state/profile.md", "- **Fact**: příliš žluťoučký\n" * profile_rows)
        rada.write("state/pages/coach.md", "## Board\n" + "- **Goal**: 10 km\n" * board_rows)
        rada.write("state/stream/2027-01.md", month(entries))
        profile, board, stream = read_set.take(parts.store, persona, budget, estimate, budget)
        assert sum(estimate(part.text) for part in (profile, board, stream)) <= budget
        assert stream.text.count("## 2027") == stream.text.count(" end")
        if budget >= 500:
            assert f"end{entries}." in stream.text
            assert ("left out" in stream.text) is ("end1." not in stream.text)
            assert ("left out" in board.text) is (board.text.count("Goal") < board_rows)

    check()


def test_the_budget_is_lowered_to_what_the_context_allows(parts, rada):
    rada.configure(model={"context": 4096})
    rada.write("state/stream/2027-01.md", month(28, words=200))
    prompt = parts.prompts.of(parts.home.persona("coach"))
    assert 500 < sum(estimate(part.text) for part in prompt.fresh_read_set()) < 2048
