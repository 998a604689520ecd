"""What the person has asked for in one conversation. Each note's key is its ID."""

from state.notes import Note

BEYOND_THE_BRIEF = frozenset(
    {
        *("recall", "remember", "forget", "remind", "list_files", "search_files", "move_files"),
        *("propose_skill", "propose_lesson", "write_file", "edit_file", "pass_to", "background"),
    }
)
"""With these tools, a persona would learn what it was told before, or keep the brief for later."""
KEPT_PRIVATE = Note("kept-private", bool)
"""It tells a wish for privacy from a conversation that only has a persona who stands apart."""
BRIEF_ONLY = Note("brief-only", bool)
"""The card has promised that the persona knows nothing of the person but the brief."""
FOLLOWS_LINKS = Note("follows-links", bool)
