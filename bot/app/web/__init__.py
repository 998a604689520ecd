"""The web page. Only `panels`, `sessions`, `settings` and `shelf` are imported while it is off."""
