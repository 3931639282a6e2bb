"""Identification games, and what the searches over them share."""
