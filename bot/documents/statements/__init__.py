"""A bank's own formats, as payments and balances. `reader.read` takes any of them."""
