"""What a feature is given."""
