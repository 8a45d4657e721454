import cv2
import numpy as np
import pytest
from scipy.stats import binomtest
from skimage.metrics import structural_similarity
from sklearn import metrics

from pcb_inspector.inspection.values import Call, Kind
from pcb_inspector.training.board_test import match
from pcb_inspector.training.labels import Label
from pcb_inspector.training.limits import best_limit
from pcb_inspector.training.metrics import Confusion, Rate, auroc, roc, ssim


@pytest.mark.parametrize("seed", range(8))
def test_the_measures_of_detection_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    bad, good = (rng.normal(mean, 0.6, rng.integers(20, 200)).round(1).tolist() for mean in (1.5, 0.6))  # with ties
    truth, scores = [True] * len(bad) + [False] * len(good), np.array(bad + good)
    called = scores >= 1
    tpr, tnr = (metrics.recall_score(truth, called, pos_label=label) for label in (True, False))
    confusion = Confusion.of(bad, good, 1)
    assert [[confusion.tn, confusion.fp], [confusion.fn, confusion.tp]] == metrics.confusion_matrix(
        truth, called
    ).tolist()
    assert confusion.measures() == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, called),
            "tpr": tpr,
            "tnr": tnr,
            "precision": metrics.precision_score(truth, called),
            "f1": metrics.f1_score(truth, called),
            "bcr": (tpr * tnr) ** 0.5,
        }
    )
    assert np.allclose(roc(bad, good), metrics.roc_curve(truth, scores, drop_intermediate=False)[:2])
    assert auroc(bad, good) == pytest.approx(metrics.roc_auc_score(truth, scores))


def test_bcr_is_the_one_in_the_papers_table():
    assert Confusion(tp=9131, fn=869, tn=9865, fp=135).measures()["bcr"] == pytest.approx(0.9491, abs=5e-5)


def test_a_measure_with_nothing_to_divide_by_is_none():
    assert Confusion(0, 0, 5, 0).measures() == {"accuracy": 1, "tnr": 1} | dict.fromkeys(
        ["tpr", "precision", "f1", "bcr"]
    )


@pytest.mark.parametrize(("count", "of"), [(0, 10), (10, 10), (1, 60), (477, 478), (1, 1)])
def test_the_bounds_are_wilsons(count, of):
    assert Rate(count, of).bounds == pytest.approx(binomtest(count, of).proportion_ci(method="wilson"), abs=1e-6)


@pytest.mark.parametrize("brightness", [0, 130])
def test_ssim_is_scikit_images(drawing, brightness):
    board = drawing.design(0) + np.uint8(brightness)
    for other in (board, cv2.blur(board, (5, 5)), 255 - board, drawing.design(1)):
        assert ssim(board, other) == pytest.approx(structural_similarity(board, other, channel_axis=2), abs=2e-5)


def test_a_limit_lies_well_inside_the_gap_and_ignores_one_freak():
    assert 25 < best_limit([80, 90, 100], [8, 10, 12], miss_cost=1) < 40
    assert 20 < best_limit([80] * 30, [10] * 30 + [150], miss_cost=1) < 45


def test_calls_and_labels_pair_one_to_one():
    def call(box, score):
        return Call(box, box, score, Kind.SPUR, 1, 1, 1)

    labels = [Label((100, 100, 140, 140), None), Label((130, 100, 170, 140), None), Label((300, 300, 310, 310), None)]
    near_second, near_first, huge = (
        call((140, 115, 146, 125), 3),
        call((115, 115, 125, 125), 2),
        call((0, 0, 600, 600), 9),
    )
    assert match([huge, near_first, near_second, call((116, 116, 124, 124), 1)], labels) == {
        0: near_first,
        1: near_second,
    }
