import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import exactlearn as el
from exactlearn.jobs import store


@pytest.fixture
def version_1(tmp_path):
    """A store that release 0.1.0 wrote."""
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript(Path(__file__).with_name("store_version_1.sql").read_text())
    return tmp_path / "old.db"


def query(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return [tuple(map(str, row)) for row in db.execute(statement)]


def test_a_store_of_version_1_opens_whole(version_1):
    query(version_1, "UPDATE cells SET lower = 9223372036854775807, upper = NULL, certificate = 'ab' WHERE class = 9")
    query(version_1, "CREATE VIEW mine AS SELECT * FROM cells")
    before = [query(version_1, f"SELECT * FROM {table}") for table in ("cells", "contents", "mine")]
    store.Store(version_1).close()
    assert [query(version_1, f"SELECT * FROM {table}") for table in ("cells", "contents", "mine")] == before
    assert query(version_1, "PRAGMA user_version") == [("2",)]


def test_the_cells_of_version_1_are_found(version_1):
    def stored(*given, **options):
        return el.table(*given, **options, store=version_1, time_limit=0).to_numpy().tolist()

    assert stored("monomials:2..3", "mq,cs_min,cs_prox,sd,vc") == [[4, 2, 2, 2, 2], [7, 2, 3, 2, 3]]
    assert stored("thresholds:6", "mq", eps="1/3", goal="diameter") == [[2]]
    assert stored([[[0, 1], [2, 1], [2, 2]]], "cs_min", distance=[[0, 3], [1, 0]]) == [[1]]
    assert query(version_1, "SELECT count(*) FROM cells") == [("13",)]


def test_a_conversion_that_fails_leaves_the_store_as_it_was(version_1, monkeypatch):
    before = version_1.read_bytes()
    monkeypatch.setattr(store, "FROM_VERSION_1", [*store.FROM_VERSION_1[:3], "SELECT * FROM missing"])
    with pytest.raises(store.StoreFailed):
        store.Store(version_1)
    assert version_1.read_bytes() == before


@pytest.mark.parametrize("lower", ["x", "1/0", "7.0", "8"])
def test_a_damaged_bound_is_not_used(version_1, lower):
    store.Store(version_1).close()
    query(version_1, f"UPDATE cells SET lower = '{lower}'")
    with pytest.warns(UserWarning, match="damaged"):
        assert el.table("monomials:3", "mq", store=version_1)["mq"].item() == 7
