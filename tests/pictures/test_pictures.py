import numpy as np
import pytest
from matplotlib.text import Text
from typer.testing import CliRunner

import exactlearn as el
from exactlearn import draw, families
from exactlearn.cli import app
from exactlearn.pictures import tree

NAMES = ["$x_1$ % & <b>", r"$\bad{$", "_under", "a very long name " * 5]
AWKWARD = el.ConceptClass(np.eye(4, dtype=int), concepts=NAMES, instances=NAMES, distance="discrete", name="$<i>$")


def labels(picture):
    """Return the texts drawn, after checking that none overlaps another or leaves the figure."""
    drawn, original = {}, Text.draw

    def recording(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn[text] = text.get_window_extent(renderer).extents
        original(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", recording)
        picture.canvas.draw()
    low, high = np.hsplit(np.array(list(drawn.values())), 2)
    assert (low >= 0).all() and (high <= picture.bbox.size).all()
    assert ((low[:, None] < high) & (low < high[:, None])).all(axis=2).sum() == len(drawn)
    return [text.get_text() for text in drawn]


@pytest.mark.parametrize(
    ("cls", "measure"),
    [
        (el.ConceptClass([[0]]), "mq"),
        (families.thresholds(2), "mq"),
        (families.thresholds(100), "mq"),
        (families.singletons(30), "mq"),
        (families.rectangles(2, 3), "cs_min"),
        (families.monomials(2), "sd"),
        (AWKWARD, "eq"),
    ],
)
def test_a_strategy_shows_every_node_and_reply(cls, measure):
    strategy = el.solve(cls, measure).strategy
    texts = labels(strategy.draw())
    assert len(texts) == 2 * len(strategy.to_networkx()) and set(map(str, cls.concepts)) <= set(texts)


def test_a_large_strategy_is_cut_at_a_depth(monkeypatch):
    result = el.solve(families.power_set(5), "mq")
    monkeypatch.setattr(tree, "MAX_NODES", 20)
    with pytest.raises(el.TooLarge, match="depth"):
        draw.strategy(result)
    assert labels(draw.strategy(result, depth=2)).count("8 concepts left") == 4
    with pytest.raises(el.InputError, match="has none"):
        draw.strategy(AWKWARD)


def test_matrices():
    picture = draw.matrix(AWKWARD)
    assert labels(picture).count(NAMES[0]) == 2
    shades = picture.axes[0].images[0].get_array()[..., 0]
    assert ((shades == shades[0, 0]) == np.eye(4)).all()
    assert "label 30" in labels(draw.matrix(families.mastermind(3, 6)))
    assert any("a sample" in text for text in labels(draw.matrix(families.power_set(12))))


@pytest.mark.parametrize(
    ("cls", "measure"),
    [(families.rectangles(2, 5), "cs_min"), (families.monomials(3), "mq"), (AWKWARD, "cs_prox"), (AWKWARD, "eq")],
)
def test_a_run_has_a_panel_per_round(cls, measure):
    result = el.solve(cls, measure)
    picture, rounds = draw.run(result, 3), result.strategy.play(3).rounds
    titles = [text.splitlines() for text in labels(picture) if "\n" in text]
    assert [title[:2] for title in titles] == [[f"{n}. {q}", str(r)] for n, (q, r) in enumerate(rounds, 1)]


def test_a_run_marks_the_query_and_the_contrast():
    result = el.solve(families.rectangles(2, 5), "cs_min")
    query, reply = result.strategy.play("[1,2] x [3,3]").rounds[0]
    _, asked, shown = draw.run(result, "[1,2] x [3,3]").axes[0].lines
    assert [line.get_xydata().tolist() for line in (asked, shown)] == [
        [[x, 4 - y]] for x, y in (query.instance, reply.point)
    ]


def test_growth_keeps_open_cells_off_the_line():
    frame = el.table(["monomials:1..3", "rectangles:1..2,2..3"], "mq,cs_min,sd").astype(object)
    frame.iloc[2, 0], frame.iloc[3, 0], frame.iloc[4, 0] = "5..8", "too large", "2.."
    picture = draw.growth(frame, {"2^n": lambda n: 2**n}, log=True)
    assert {"monomials:n", "rectangles:n,3", "⌈sd/2⌉", "2^n"} <= set(labels(picture))
    line, bar = picture.axes[0].lines[:2]
    assert np.array_equal(line.get_ydata(), [2, 4, np.nan], equal_nan=True) and list(bar.get_ydata()) == [5, 8]
    assert NAMES[1] in labels(draw.growth(el.table(dict.fromkeys(NAMES, AWKWARD), "mq")))


def test_jupyter_shows_names_as_text_and_starts_no_long_work():
    for shown in (AWKWARD, el.solve(AWKWARD, "mq")):
        assert "&lt;i&gt;" in shown._repr_html_() and "<i>" not in shown._repr_html_()
    assert "&lt;b&gt;" in AWKWARD._repr_html_()
    assert "9 concepts" in families.monomials(2)._repr_html_()
    assert families.monomials(5)._repr_html_().count("<tr>") == 18
    for huge in (families.monomials(64), families.power_set(200), families.decision_lists(8, 8)):
        assert "not tabulated" in huge._repr_html_()
    assert "not an exact value" in el.solve(families.monomials(3), "mq", time_limit=0)._repr_html_()
    assert draw.matrix(AWKWARD)._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("strategy thresholds:3 -o p.svg", 0),
        ("matrix monomials:2 -o p.PNG", 0),
        ("run monomials:2 -m cs_min --target v1 -o p.pdf", 0),
        ("run monomials:2 --target 0011 -o p.png", 0),
        ("run monomials:2 --target 7 -o p.png", 0),
        ("growth monomials:1..3 --measures mq,sd -o p.png", 0),
        ("run monomials:2 -o p.png", 2),
        ("run monomials:2 --target v9 -o p.png", 2),
        ("matrix monomials:1..2 -o p.png", 2),
        ("matrix monomials:2 -o p.doc", 2),
        ("strategy monomials:3 --time-limit 0 -o p.png", 3),
    ],
)
def test_the_command(tmp_path, monkeypatch, words, status):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["draw", *words.split()], catch_exceptions=False).exit_code == status
    assert [file.name for file in tmp_path.iterdir()] == words.split()[-1:] * (status == 0)
