"""The query games, a file for each kind."""
