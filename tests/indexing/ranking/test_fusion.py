import math

from indexing.ranking.fusion import fuse


def test_good_on_both_scales_beats_best_on_one():
    assert fuse([900, 800, 0, 0], [0.1, 0.5, 0.6, 0.1]).argmax() == 1


def test_a_candidate_with_no_vector_counts_as_average_in_meaning():
    low, unknown, high = fuse([5, 5, 5], [0.1, math.nan, 0.7])
    assert low < unknown < high
    assert list(fuse([1, 3], [math.nan, math.nan])) == [-0.5, 0.5]
