"""The order of trials is modelled only where something says what it was."""

import numpy as np
import pytest

from alongside.report.study_tables import study_tables
from alongside.study import analyze, read_study

RATINGS = np.array([[1, 2, 4], [3, 2, 4], [2, 3, 2], [3, 3, 3], [1, 3, 3], [2, 2, 5], [5, 4, 5]])
FORM = (
    'title = "Q"\npoints = 5\nitems.ok = "OK"\n'
    'subscales.liking = { label = "Liking", items = ["ok"], better = "high" }'
)


def analysed(folder, ids=range(7), top="", wide="condition", encoding="utf-8"):
    header = ["participant", *(f"ok_{one}" for one in ("ABC" if wide == "condition" else "123"))]
    rows = [header, *([f"p{person}", *map(str, row)] for person, row in enumerate(RATINGS))]
    (folder / "r.csv").write_text("".join("\t".join(row) + "\n" for row in rows), encoding=encoding)
    (folder / "q.toml").write_text(FORM)
    (folder / "study.toml").write_text(
        f'conditions = ["A", "B", "C"]\ngroup_size = 1\n{top}\n'
        f"sites.lab = {{ sessions = 7, ids = {[f'p{one}' for one in ids]} }}\n"
        'questionnaires.q = { file = "q.toml", starts_at = 1 }\n'
        f'responses = [{{ file = "r.csv", wide = "{{item}}_{{{wide}}}" }}]'
    )
    return analyze(read_study(folder / "study.toml"))


@pytest.mark.parametrize("options", [{}, {"ids": [1, 3, 0, 5, 2, 6, 4]}, {"encoding": "utf-16"}])
def test_without_an_order_f_is_that_of_a_repeated_measures_anova(tmp_path, options):
    effects = RATINGS.mean(axis=0) - RATINGS.mean()
    errors = RATINGS - RATINGS.mean(axis=1, keepdims=True) - effects
    analysis = analysed(tmp_path, **options)
    (model,) = analysis.rows("models")
    assert model["f"] == pytest.approx((7 * (effects**2).sum() / 2) / ((errors**2).sum() / 12), rel=1e-4)
    assert model["df"] == pytest.approx(12, rel=1e-4)
    assert analysis.tables["scores"]["trial"].count() == 0
    assert (model["order"], model["order_p"]) == (None, None)
    assert study_tables(analysis)["Models"]["models"].header[-1] == "90% interval"
    assert "order of trials is unknown" in analysis.notes[-1]


@pytest.mark.parametrize("options", [{"top": "followed_schedule = true"}, {"wide": "trial"}])
def test_a_known_order_is_modelled(tmp_path, options):
    analysis = analysed(tmp_path, **options)
    assert np.isfinite(analysis.rows("models")[0]["order"])
    assert analysis.tables["scores"]["trial"].to_list() == [1, 2, 3] * 7
