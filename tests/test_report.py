import re

import numpy as np
import pandas as pd
import pytest
from fields import planted_triad
from matplotlib.figure import Figure

import recov
from recov.report.meaning import openings


def quick_map(field):
    return recov.recoverability_map(field, estimators="triad")


def text_of(page):
    return re.sub(r'"data:[^"]*"', "", page.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def planted():
    return quick_map(planted_triad(20_000, 12, 0.6))


def test_the_report_opens_with_the_map_and_three_sentences(planted, tmp_path):
    planted.save(tmp_path)
    body = text_of(tmp_path / "report.html").partition("</h1>")[2]
    assert body.index("<img") < body.index("<p") == body.index('<p class="meaning">') < body.index("<h2")
    asked, found, meaning = re.search(r'"meaning">(.*?)</p>', body)[1].split(". ")
    assert "Fourier mode k" in asked and "modes 0 to k_cut" in asked and "below k_cut = 3" in meaning
    assert int(re.search(r"(\d+)% of its variance.* at k = 5", found)[1]) == pytest.approx(60, abs=2)


def test_with_no_onset_there_is_no_onset_figure_even_where_an_earlier_map_left_one(planted, tmp_path):
    planted.save(tmp_path)
    assert (tmp_path / "figures/onset.png").exists()
    quick_map(np.random.default_rng(0).normal(size=(20_000, 12))).save(tmp_path)
    assert sorted(path.name for path in (tmp_path / "figures").iterdir()) == ["map.pdf", "map.png"]
    page = text_of(tmp_path / "report.html")
    assert page.count("<img") == 1 and "recovered none of it at any cutoff" in page


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([0.05, 0.1], "misses most of it"),
        ([0.3, 0.6], "even at the lowest cutoff"),
        ([0.1, 0.999], "Over 99%"),
        ([np.nan, np.nan], "too little data"),
    ],
)
def test_the_opening_follows_the_scores_and_the_question(scores, words):
    about = {"dataset": "a", "title": "a", "observation": "boxes", "target": "rest", "estimator": "best", "k": 0}
    about["dimensions"] = 1
    maps = pd.DataFrame(about | {"k_cut": [2, 4], "R": scores, "R_low": scores, "note": "too little data"})
    [sentences] = openings(maps)
    assert len(sentences) == 3 and "equal boxes" in sentences[0] and words in " ".join(sentences)


def test_the_opening_holds_for_every_dataset():
    about = {"observation": "fourier_truncation", "target": "fourier_mode", "estimator": "best", "k": 4}
    about["dimensions"] = 2
    scores = {"dataset": [*"aabb"], "title": [*"aabb"], "k_cut": [1, 3, 1, 3], "R": [0, 0.95, 0.8, 0.8]}
    [(asked, found, meaning)] = openings(pd.DataFrame(about | scores | {"R_low": scores["R"]}))
    assert "shell k" in asked and "About 95%" in found and "(a)" in found and "even at the lowest cutoff" in meaning


def test_a_map_is_drawn_on_the_callers_axes(planted):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert planted.plot(ax=right, vmax=0.5) is figure and not left.collections
    assert right.collections[0].get_array().count() == 21 and right.collections[0].get_clim() == (0, 0.5)


def test_dir_lists_the_api():
    assert dir(recov) == ["RecovError", "inspect", "load_predictor", "recoverability_map", "residual_check"]
    assert all(callable(getattr(recov, name)) for name in dir(recov))
