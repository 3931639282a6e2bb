"""`solve`, and what it returns."""
