import random
import time

import pytest

from rankgauge.core.executor import Threads, merge_tree


def bracketed(first, second):
    return f"({first} {second})"


def test_the_tree_is_balanced():
    assert merge_tree(range(7), bracketed) == "(((0 1) (2 3)) ((4 5) 6))"


@pytest.mark.parametrize("tasks", [1, 2, 5, 16, 37])
def test_threads_merge_alike_whichever_task_ends_first(tasks):
    delays = random.Random(tasks).choices([0, 0.001, 0.004], k=tasks)
    merged = Threads(4).fold(lambda task: time.sleep(delays[task]) or task, range(tasks), bracketed)
    assert merged == merge_tree(range(tasks), bracketed)


def test_the_earliest_task_that_fails_is_reported():
    def fail(task):
        time.sleep(0.05 * (task == 0))
        raise IndexError(task)

    with pytest.raises(IndexError, match="0"):
        Threads(2).fold(fail, range(9), bracketed)
