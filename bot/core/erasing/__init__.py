"""Erasing follows a thing to its sources, and takes it out of the files, the database and git."""
