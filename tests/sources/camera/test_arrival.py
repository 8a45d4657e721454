"""The automatic trigger on simulated films: drawn boards on a fixture, with noise, at ten pictures a second."""

import cv2
import numpy as np
import pytest

from pcb_inspector.sources.camera.arrival import Arrivals

SIZE = (300, 400)
REST = 6  # pictures


@pytest.fixture(scope="module")
def board(product):
    return cv2.resize(cv2.imread(str(product.golden))[50:-50, 50:-50], (280, 210), interpolation=cv2.INTER_AREA)


def fixture_with(holes):
    fixture = np.full((*SIZE, 3), 150, np.uint8)
    for hole in range(holes):
        cv2.circle(fixture, (30 + hole * 85 % 360, 25 + hole * 62 % 260), 7, (40, 40, 40), -1)
    return fixture


class Film:
    def __init__(self, board, holes):
        self.board, self.fixture, self.pictures = board, fixture_with(holes), []

    def show(self, shift=None, times=1, hand=False):
        """`shift` is how far the board lies from its place; None is no board."""
        scene = self.fixture.copy()
        if shift is not None:
            move = np.float32([[1, 0, 60 + shift], [0, 1, 45]])
            cv2.warpAffine(self.board, move, SIZE[::-1], scene, borderMode=cv2.BORDER_TRANSPARENT)
        if hand:
            cv2.ellipse(scene, (130, 280), (45, 120), 15, 0, 360, (130, 160, 210), -1)
        self.pictures += [(scene, shift)] * times
        return self

    def slide(self, start, end):
        for shift in np.linspace(start, end, 6)[1:-1]:
            self.show(shift)
        return self

    def triggers(self):
        """Where the board lay at each trigger."""
        arrivals, rng = Arrivals(), np.random.default_rng(0)
        noises = rng.integers(0, 9, (3, *SIZE, 3), np.uint8)
        pictures = enumerate(self.pictures)
        return [shift for n, (scene, shift) in pictures if arrivals.is_new_board(cv2.add(scene, noises[n % 3]), n / 10)]


@pytest.fixture
def film(board):
    return Film(board, holes=0)


def test_each_board_triggers_once_and_only_at_rest(film):
    for place in (0, 3, 0):
        film.show(None, REST).slide(-340, place).show(place, 5 * REST).slide(place, 340)
    assert film.show(None, REST).triggers() == [0, 3, 0]


def test_boards_that_follow_each_other_into_one_exact_place_each_trigger(film):
    film.show(None, REST).show(0, REST).slide(0, 340).slide(-340, 0).show(0, REST)
    assert film.triggers() == [0, 0]


def test_a_board_that_lies_there_at_the_start_triggers_and_its_removal_does_not(board):
    for holes in (0, 12):
        film = Film(board, holes).show(0, REST).slide(0, 340).show(None, REST).show(2, REST).show(None, REST)
        assert film.triggers() == [0, 2]


def test_a_fixture_with_holes_is_taken_for_a_board_at_the_start_and_never_again(board):
    film = Film(board, holes=12)
    for _ in range(3):
        film.show(None, REST).slide(-340, 0).show(0, REST)
    assert film.triggers() == [None, 0, 0, 0]


def test_a_hand_or_a_nudge_does_not_trigger_the_same_board_again(film):
    film.show(None, REST).show(0, REST).show(0, REST, hand=True).show(0, REST).show(3, REST)
    assert film.triggers() == [0]


def test_a_board_with_nothing_on_it_is_not_taken_for_the_empty_fixture(board):
    film = Film(board, holes=12).show(None, REST).show(0, REST).show(None, REST)
    film.board = np.full((*SIZE, 3), (40, 110, 30), np.uint8)
    assert film.show(-60, REST).show(None, REST).triggers() == [None, 0, -60]


@pytest.mark.parametrize(("blind_s", "triggers"), [(0.2, 1), (5, 2)])
def test_a_board_is_taken_again_if_it_could_have_been_exchanged_unseen(film, blind_s, triggers):
    arrivals, ((scene, _),) = Arrivals(), film.show(0).pictures
    before = sum(arrivals.is_new_board(scene, n / 10) for n in range(REST))
    arrivals.lose_sight()
    assert before + sum(arrivals.is_new_board(scene, 0.5 + blind_s + n / 10) for n in range(REST)) == triggers


def test_a_board_that_creeps_is_not_still(film):
    film.show(None, REST)
    for step in range(30):
        film.show(step - 30.0)
    assert film.show(0, REST).triggers() == [0]
