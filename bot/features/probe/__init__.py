"""Whether a persona is still itself after fifty turns. It adds only `rada probe`."""
