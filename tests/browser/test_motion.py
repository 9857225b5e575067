import itertools
import math

from hypothesis import given
from hypothesis import strategies as st

from deepthink.browser.motion import Box, Motion, Point

points = st.builds(Point, st.floats(0, 2000), st.floats(0, 2000))
motions = st.builds(Motion, st.sampled_from(["human", "brisk", "instant"]), st.integers())


def duration(pace, distance, size):
    return Motion(pace, 1).path(Point(0, 0), Point(distance, 0), size)[-1].time


@given(motions, points, points, st.floats(0, 500))
def test_a_path_ends_on_its_target_in_bounded_time(motion, start, end, size):
    path = motion.path(start, end, size)
    times = [waypoint.time for waypoint in path]
    assert path[-1].point == end
    assert times == sorted(times)
    assert times[-1] <= 0.55


@given(motions, st.floats(-1e6, 1e6))
def test_the_wheel_covers_any_distance_in_bounded_time(motion, distance):
    last = motion.wheel(distance)[-1]
    assert last.travelled == distance
    assert last.time <= 0.55


@given(motions, points, st.floats(1, 500), st.floats(1, 500))
def test_the_aim_is_inside_the_box(motion, corner, width, height):
    x, y = motion.aim(Box(*corner, width, height))
    assert corner.x < x < corner.x + width
    assert corner.y < y < corner.y + height


def test_far_and_small_targets_take_longer():
    assert duration("human", 100, 40) < duration("human", 600, 40) < duration("human", 600, 10)
    assert 0 == duration("instant", 600, 40) < duration("brisk", 600, 40) < duration("human", 600, 40)


def test_a_path_is_curved_and_fastest_in_the_middle():
    path = [waypoint.point for waypoint in Motion("human", 3).path(Point(0, 0), Point(800, 0), 20)]
    steps = [math.dist(*pair) for pair in itertools.pairwise(path)]
    assert max(abs(point.y) for point in path) > 10
    assert steps[0] < steps[len(steps) // 2] > steps[-1]


def test_the_wheel_turns_in_bursts():
    times = [notch.time for notch in Motion("human", 3).wheel(1200)]
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert max(gaps) > 2 * min(gaps)


def test_timing_varies_and_a_seed_repeats_it():
    def plan(seed):
        motion = Motion("human", seed)
        return [motion.hold(), motion.hold(), motion.key_gap("a"), motion.key_gap("a")]

    assert plan(1) == plan(1) != plan(2)
    assert len(set(plan(1))) == 4
