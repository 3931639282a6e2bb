"""Classes, distances and coordinates in files."""

from exactlearn.classes.files.geometry import read_distance
from exactlearn.classes.files.reading import read

__all__ = ["read", "read_distance"]
