"""LRT3: a lock is never given back, or keeps nobody out."""

import pytest
from specimens import assert_hangs_until_fixed, reported_and_fixed


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("lock_across_await.py", "refreshed north south"),
        ("abandoned_generator.py", "added"),
        ("abandoned_fiber.rb", "added"),
        ("lock_across_join.py", "compacted"),
        ("lock_across_fork.py", "compacted"),
        ("leak_on_cancellation.py", "acquired"),
        ("leak_on_error.rb", "acquired"),
    ],
)
def test_deadlock(name, ending, tmp_path):
    assert_hangs_until_fixed(name, tmp_path, ending)


def test_reentrant_lock_across_await_loses_an_update(tmp_path):
    reported, fixed = reported_and_fixed("rlock_across_await.py", tmp_path)
    assert reported.output() == "10"
    assert fixed.output() == "20"
