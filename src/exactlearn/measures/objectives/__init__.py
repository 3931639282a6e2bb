"""Other questions about a game than its worst case, a file each."""
