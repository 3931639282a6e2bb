"""Classes, distances and coordinates in files."""

from exactlearn.files.geometry import read_distance
from exactlearn.files.reading import read

__all__ = ["read", "read_distance"]
