"""The shelf keeps all that the person sends, once, for whoever may see it."""
