"""Certificates as Lean theorems. The folder `library` holds the Lean sources that each exported project gets."""
