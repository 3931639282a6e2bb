"""A class as a plain table: its labels, its distances, and how it is saved and shown."""
