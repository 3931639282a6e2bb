"""Concepts and classes as formulas."""
