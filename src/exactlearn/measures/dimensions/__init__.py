"""The combinatorial dimensions, a file each."""
