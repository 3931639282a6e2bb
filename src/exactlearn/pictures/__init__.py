"""The pictures of `exactlearn.draw`."""
