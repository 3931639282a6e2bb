import pytest

from exactlearn_solvers.search import schedule


@pytest.fixture
def eager_search(monkeypatch):
    """The search turns to symmetry and covers at once, and not only when it has proved slow."""
    for name, value in {"PATIENCE": 50, "SYMMETRY_COST": 0, "STABILISER_COST": 0}.items():
        monkeypatch.setattr(schedule, name, value)
