import pytest

from deepthink.engine import BlockingDeepthink, InputError


def test_opening_it_a_second_time_is_refused_in_words():
    with BlockingDeepthink() as blocking, pytest.raises(InputError, match="only once"):
        blocking.__enter__()
    with pytest.raises(InputError, match="only once"):
        blocking.__enter__()
