"""What the person has asked for in one conversation. Each note's key is its ID."""

from state.notes import Note

KEPT_PRIVATE = Note("kept-private", bool)
"""It tells a wish for privacy from a conversation that only has a persona who stands apart."""
FOLLOWS_LINKS = Note("follows-links", bool)
