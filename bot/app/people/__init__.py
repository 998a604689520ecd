"""What every home has for a household: inviting, leaving, and hearing of a withdrawal."""
