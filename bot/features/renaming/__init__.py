"""Gives a persona another name, with all that it has. It adds only `rada rename`."""
