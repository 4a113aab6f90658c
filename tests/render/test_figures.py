from xml.etree import ElementTree

import numpy as np
import pytest

from leakworth.plan.plan import BY_ROW, CORRECT, OWN_LEAKY, OWN_REPAIRED, UNTOUCHED
from leakworth.price.results import DescribedLeak
from leakworth.render import figures
from leakworth.render.canvas import QUIET, SOUND


def sound_arms(study):
    return {arm for arm, colour in figures.arm_colours(study).items() if colour == SOUND}


def test_only_arms_with_a_leak_have_the_leaky_colour(study):
    assert {BY_ROW, OWN_LEAKY, UNTOUCHED} < set(study.arms)
    assert sound_arms(study) == {CORRECT, OWN_REPAIRED}
    unleaked = DescribedLeak("own split", "split", UNTOUCHED, UNTOUCHED, cause="", advice="")
    assert UNTOUCHED in sound_arms(study.model_copy(update={"leaks": [unleaked]}))
    nested = DescribedLeak("copies", "duplicates", OWN_LEAKY, BY_ROW, cause="", advice="")
    assert figures.arm_colours(study.model_copy(update={"leaks": [nested]}))[BY_ROW] == QUIET


def test_a_figure_that_stops_says_so(study, crowded):
    captions = {name: drawing.caption for name, drawing in figures.study_figures(crowded)}
    scores = sum(len(model.scores) for model in crowded.models.values())
    assert f"first 30 of the {scores} scores" in captions["folds"]
    assert "first 30 of the 40 classes" in captions["classes"]
    assert "first 30 of the" in captions["inflation"]
    assert "first 30" not in figures.scores(study).caption
    assert "need not be the dots' mean" in figures.scores(study).caption


@pytest.mark.parametrize(
    ("values", "is_log"),
    [([10, 0.001, 0.1, 1, 0.01], True), ([0, 0.001, 0.1, 10], True), ([2, 4, 6, 8], False), ([7], False)],
)
def test_a_sweeps_values_stand_apart(study, values, is_log):
    gain = study.gains(study.ranked[0])["nearest"]
    svg = figures.curve("C", values, [gain] * len(values), study.metrics[0]).svg
    groups = ElementTree.fromstring(svg).findall(".//{*}g")
    ticks = [group.find(".//{*}text") for group in groups if group.get("id", "").startswith("xtick")]
    assert [float(tick.text) for tick in ticks] == sorted(values)
    assert all(np.diff([float(tick.get("x")) for tick in ticks]) > 30)  # points
    assert ("C (log scale)" in svg) == is_log
