import numpy as np
import pytest


def test_our_evaluation_of_trees_agrees_with_lightgbm():
    lightgbm = pytest.importorskip("lightgbm", reason="needs the train extra")
    from training.forests import PARAMETERS, forest_of

    rows = np.random.default_rng(0).integers(-9, 9, (8, 3001)).astype(np.float32)
    labels = (rows[0] * rows[1] + rows[2] > 0).astype(float)
    settings = {**PARAMETERS, "feature_fraction": 1, "min_data_in_leaf": 5}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows.T, labels), 20)
    expected = booster.predict(rows.T, num_threads=1)
    assert forest_of(booster).chances(rows) == pytest.approx(expected, abs=1e-3)
