"""The query games, a file each."""
