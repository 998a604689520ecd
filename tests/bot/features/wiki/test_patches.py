import random

import pytest

from bot.features.wiki import placing
from bot.features.wiki.patches import patch_for, reverted
from bot.features.wiki.vault import links_in

LINES = ["", "", "# Title", "## Plan", "## Related", "- [[A]]", "Prose.", "| a | b |", "![[x.png]]"]


def note(chance):
    lines = ["---", "tags:  [a]", "---"] * chance.randint(0, 1)
    lines += chance.choices(LINES, k=chance.randint(1, 9))
    return "".join(one + chance.choice(["\n", "\n", "\r\n"]) for one in lines) + chance.choice(
        ["", "The end"]
    )


@pytest.mark.parametrize("seed", range(4))
def test_additions_leave_every_byte_and_are_taken_back_in_any_order(seed):
    chance = random.Random(seed)
    for _ in range(150):
        first = text = note(chance)
        patches = []
        for number in range(3):
            entry = chance.choice([f"- item {number}", f"Words {number}.\n\nMore {number}."])
            heading = chance.choice(["", "Plan", "New"])
            wanted = placing.with_entry(text.replace("\r\n", "\n"), entry, heading)
            before = text
            patch, text = patch_for("", text, wanted)
            assert text.replace("\r\n", "\n") == wanted and not any(h.old for h in patch.hunks)
            assert reverted(patch, text) == before
            patches.append((number, patch))
        kept = iter(text.splitlines(keepends=True))
        assert all(any(k.startswith(one) for k in kept) for one in first.splitlines(keepends=True))
        chance.shuffle(patches)
        for done, (number, patch) in enumerate(patches):
            text = reverted(patch, text)
            assert f" {number}" not in text
            assert all(f" {other}" in text for other, _ in patches[done + 1 :])
        worded = [one for one in text.splitlines() if one and one[0] != "#"]
        assert worded == [one for one in first.splitlines() if one and one[0] != "#"]


def test_a_line_that_was_edited_since_is_not_taken_back():
    patch, text = patch_for("", "One\nTwo\n", "One\nThree\n")
    assert reverted(patch, f"Zero\n{text}") == "Zero\nOne\nTwo\n"
    assert reverted(patch, text.replace("Three", "Three!")) is None


def test_links_are_read_as_obsidian_reads_them():
    text = (
        "[[A#h|shown]] ![[b.png]] [c](Deep/C%20c.md#x) [[D\\|in a table]] [[#own]] "
        "[e](https://e.org) `[[code]]` %%[[hidden]]%%\n```\n[[fenced]]\n```\n"
    )
    assert [one.target for one in links_in(text) if one.target] == [
        "A",
        "b.png",
        "Deep/C c.md",
        "D",
    ]
