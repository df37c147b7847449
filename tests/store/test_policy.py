"""Each rule of the batch policy, on a clock that moves only when a test moves it."""

import pytest

from croupier_server.store.writing.policy import BatchPolicy, Gathering


class Clock:
    time = 1000.0

    def __call__(self):
        return self.time


def after_commits(*milliseconds, batches_at_once=3):
    policy = BatchPolicy(Clock(), batches_at_once)
    for duration in milliseconds:
        started = policy.clock()
        policy.clock.time += duration / 1000
        policy.note_commit(started)
    return policy


@pytest.mark.parametrize(
    ("commits", "size"),
    [
        ([], 32),
        ([1], 32),
        ([16], 32),
        ([20.1], 40),
        ([100.1], 200),
        ([5000], 512),
        ([1, 100, 100, 100], 32),
        ([1, 100.1, 100.1, 100.1, 100.1], 200),
        ([100, 100, 100, 1], 32),
    ],
)
def test_a_batch_grows_with_the_quickest_of_the_last_four_commits(commits, size):
    assert after_commits(*commits).size == size


@pytest.mark.parametrize(("commit", "seconds"), [(1, 0.016), (100.1, 0.1), (5000, 0.256)])
def test_an_owner_may_use_as_much_time_as_a_batch_of_moves(commit, seconds):
    assert after_commits(commit).seconds_for_an_owner() == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("commit", "batches_at_once", "under_way", "overlaps"),
    [(1, 3, 0, False), (20, 3, 0, True), (20, 3, 1, True), (20, 3, 2, False), (20, 1, 0, False)],
)
def test_batches_overlap_only_while_commits_are_slow_and_the_database_allows_it(
    commit, batches_at_once, under_way, overlaps
):
    policy = after_commits(commit, batches_at_once=batches_at_once)
    assert policy.may_overlap(under_way) is overlaps


@pytest.mark.parametrize(
    ("waited", "since_commit", "locked", "overdue"),
    [
        (4.9, 60, False, False),
        (5.1, 60, False, True),
        (60, 4.9, False, False),
        (60, 5.1, False, True),
        (4.9, 0, True, False),
        (5.1, 0, True, True),
    ],
)
def test_a_command_is_overdue_after_five_seconds_with_no_progress(
    waited, since_commit, locked, overdue
):
    policy = after_commits(1)
    policy.clock.time += since_commit
    assert policy.is_overdue(policy.clock() - waited, locked=locked) is overdue


@pytest.mark.parametrize(
    ("last_batch", "queued", "since_gathering", "arrived_then", "gathers"),
    [
        pytest.param(2, 1, 1, 0, False, id="a lone caller"),
        pytest.param(3, 1, 0, 0, True, id="a crowd"),
        pytest.param(32, 32, 0.2, 0, False, id="a full batch"),
        pytest.param(32, 32, 0.3, 0, True, id="a full batch probes now and then"),
        pytest.param(32, 32, 0, 49, True, id="a full batch behind a backlog"),
    ],
)
def test_when_a_batch_gathers(last_batch, queued, since_gathering, arrived_then, gathers):
    policy = after_commits(1)
    policy.gathering(32, 0, owners_compete=False).after_tick(arrived_then, 0)
    policy.clock.time += since_gathering
    assert (policy.gathering(last_batch, queued, owners_compete=False) is not None) is gathers


def test_while_owners_compete_a_full_batch_gathers_too_but_a_lone_caller_does_not():
    policy = after_commits(1)
    policy.gathering(32, 0, owners_compete=True).after_tick(0, 0)
    assert policy.gathering(32, 32, owners_compete=True) is not None
    assert policy.gathering(2, 1, owners_compete=True) is None


@pytest.mark.parametrize(
    ("arrivals", "unanswered", "size"),
    [
        pytest.param([0, 0], 10, 32, id="a lull"),
        pytest.param([5, 0, 5, 0, 0], 10, 32, id="an arrival ends a lull"),
        pytest.param([0, 0, 0, 0, 0], 33, 32, id="a crowd needs a longer lull"),
        pytest.param([24, 24, 0, 0], 32, 32, id="no backlog"),
        pytest.param([24, 24, 4], 100, 13, id="a backlog is answered slowly"),
        pytest.param([500], 500, 32, id="never more than a batch"),
    ],
)
def test_gathering_ends_at_the_last_of_these_ticks(arrivals, unanswered, size):
    gathering = Gathering(32)
    decisions = [gathering.after_tick(arrived, unanswered) for arrived in arrivals]
    assert decisions == [None] * (len(arrivals) - 1) + [size]
