"""The answer sheet in docs/teaching.md gives what a student will see."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import relief_core as rc
from relief_core.lessons import points, scenes, steps
from relief_core.reading.examples import EXAMPLES

SHEET = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
ANSWERS = re.split(r"\n\d\. ", SHEET.partition("## Answers")[2])


def by_hand():
    rows = pd.DataFrame([[0.2, 0.5], [0.3, 0.9], [0.8, 0.6]], columns=["first", "second"])
    return [f"{update:.2f}".replace("-", "−") for update in steps.textbook_update(rows).update]


def wine():
    table = rc.feature_table(rc.Recipe(), rc.load_example("wine"))
    (dropped,) = table.query("fate != 'kept'").itertuples()
    assert dropped.displaced_by == table.index[0]
    return [table.index[0], dropped.Index, f"{dropped.r:.2f}"]


def gene_study():
    recipe = rc.Recipe().fit(data := rc.load_example("gene_study"))
    is_planted = data.X.columns.isin(EXAMPLES["gene_study"].truth)
    n_passing, n_kept = recipe.candidates_[is_planted].sum(), recipe.get_support()[is_planted].sum()
    n_false = recipe.candidates_[~is_planted].sum()
    return [is_planted.sum(), n_passing, n_kept, n_false, n_passing - n_kept]


def xor():
    data = rc.load_example("xor")
    usual = rc.Recipe().used_scorer.fit(data)
    wide = replace(rc.Recipe().used_scorer, n_neighbors=200).fit(data)
    largest = [f"{each.feature_importances_[:2].max():.2f}" for each in (usual, wide)]
    return [*usual.ranking_[:2], *rc.MutualInformation().fit(data).ranking_[:2], *largest]


def noise():
    recipe, data = rc.Recipe(cut=rc.TopN(20)), rc.load_example("noise")
    score = rc.validate(recipe, data, counts=[20]).score
    return [len(rc.stability(recipe, data).stable_set), f"{score:.2f}"]


def sandbox():
    one, five = (scenes.scene(points.STARTS["XOR"], k)["weights"] for k in (1, 5))
    return [weight["text"] for pair in zip(one, five, strict=True) for weight in pair]


def survival():
    return rc.Panel(always=["age", "stage"]).fit(rc.load_example("survival")).features_[2:5]


@pytest.mark.parametrize(
    ("number", "work"),
    list(enumerate([by_hand, wine, gene_study, xor, noise, sandbox, survival], 1)),
)
def test_the_figures_in_bold_are_right(number, work):
    assert re.findall(r"\*\*(.+?)\*\*", ANSWERS[number]) == list(map(str, work()))
