"""Pictures. Each function returns a Matplotlib figure, which Jupyter shows and `savefig` writes."""

from exactlearn.pictures.growth import growth
from exactlearn.pictures.labellings import matrix, run
from exactlearn.pictures.tree import strategy

__all__ = ["growth", "matrix", "run", "strategy"]
