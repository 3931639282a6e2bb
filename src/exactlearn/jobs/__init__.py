"""Work on many processes, and the store that keeps it."""
