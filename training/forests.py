"""Fits boosted trees with LightGBM, and rewrites them in the form that the program evaluates."""

from typing import Any

import lightgbm
import numpy as np

from indexing.extraction.html.classifier.forest import Forest
from training.sample import Sample

DEPTH = 6
TREES = 150
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.05,
    "max_depth": DEPTH,
    "num_leaves": 40,
    "min_data_in_leaf": 200,
    "lambda_l2": 30,
    "feature_fraction": 0.15,
    "max_bin": 31,
    "bin_construct_sample_cnt": 20_000,
    "use_missing": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}

Node = dict[str, Any]


def fit_forest(sample: Sample) -> Forest:
    data = lightgbm.Dataset(sample.rows.T, sample.labels, weight=sample.weights)
    booster = lightgbm.train(PARAMETERS, data, TREES)
    return forest_of(booster)


def forest_of(booster: lightgbm.Booster) -> Forest:
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    asked: dict[tuple[int, float], int] = {}
    questions = np.zeros((2**DEPTH - 1, len(trees)), np.uint16)
    leaves = np.zeros((len(trees), 2**DEPTH), np.float32)

    def place(tree: int, node: Node, level: int, at: int) -> None:
        if "leaf_value" in node:
            # Half precision is plenty, and makes the file compress.
            leaves[tree, at :: 2**level] = np.float16(node["leaf_value"])
            return
        question = (node["split_feature"], node["threshold"])
        questions[2**level - 1 + at, tree] = asked.setdefault(question, len(asked))
        place(tree, node["left_child"], level + 1, at)
        place(tree, node["right_child"], level + 1, at + 2**level)

    for number, root in enumerate(trees):
        place(number, root, 0, 0)
    features, thresholds = zip(*asked, strict=True)
    return Forest(np.array(features, np.uint16), np.array(thresholds, np.float32), questions, leaves)
