"""The web page. Only `panels`, `sessions` and `shelf` are imported while it is off."""
