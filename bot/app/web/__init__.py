"""The web page. While it is off, neither its server nor any of its libraries is imported."""
