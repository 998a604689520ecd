"""Rada's time zone says where the person is, which need not be where they live."""

from state.notes import Note

TRAVELS = Note("travels", bool)
"""An advisor has offered to move the clock for a journey."""
