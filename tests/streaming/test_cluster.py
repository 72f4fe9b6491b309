"""A real cluster: a scheduler and two worker processes on this machine."""

import errno
import json
import os
import signal
import socket
import sys

import pytest
from distributed import Client, LocalCluster
from streaming_support import assert_same_answers, long, orders, wide
from support import cli

import rankgauge as rg
from rankgauge.api.opening import opened
from rankgauge.core import cluster
from rankgauge.methods.registry import METHODS


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as local, Client(local) as connected:
        yield connected


def partitions(folder, parts, rows=600):
    lists = orders(rows)
    for part in range(parts):
        wide(lists[part::parts]).write_parquet(folder / f"part-{part}.parquet")
    return rg.Rankings.from_lists(lists)


@pytest.mark.parametrize("parts", [1, 7])
def test_results_equal_those_in_memory(client, tmp_path, parts, monkeypatch):
    monkeypatch.setattr("rankgauge.core.rankings.MAX_CHUNK_ENTRIES", 400)
    expected = partitions(tmp_path, parts)
    with opened(tmp_path, client, unranked="unseen") as source:
        assert_same_answers(source, expected, METHODS)


def test_sampled_figures_agree_within_their_errors(client, tmp_path):
    expected = rg.quality(partitions(tmp_path, 3, rows=9000))
    measured = rg.quality(tmp_path, scheduler=client, unranked="unseen")
    error = measured.kendall_tau_error + expected.kendall_tau_error
    assert 0 < abs(measured.kendall_tau - expected.kendall_tau) < 3 * error


def test_the_workers_group_long_form(client, tmp_path, tiny_pieces):
    rows = long(lists := orders(300)).sample(fraction=1, shuffle=True, seed=0)
    rows[:500].write_csv(tmp_path / "a.csv")
    rows[500:].write_csv(tmp_path / "b.csv")
    with opened(tmp_path, client) as source:
        assert_same_answers(source, rg.Rankings.from_lists(lists), ["borda"])


def test_the_command_takes_an_address(client, tmp_path):
    expected = rg.aggregate(partitions(tmp_path, 3))
    done = cli(
        "report",
        tmp_path,
        "--scheduler",
        client.scheduler.address,
        "--unranked",
        "unseen",
        "--json",
    )
    ranking = json.loads(done.stdout)["consensus"]["ranking"]
    assert [row["score"] for row in ranking] == pytest.approx(expected.table()["score"], abs=1e-9)


def test_a_study_gives_the_same_numbers(client):
    grid = {
        "items": 8,
        "rankings": 40,
        "length": 3,
        "alpha": [0, 1],
        "method": ["borda"],
        "trials": 3,
    }
    assert rg.study(scheduler=client, **grid).table() == rg.study(workers=1, **grid).table()


def test_a_damaged_partition_is_named(client, tmp_path):
    partitions(tmp_path, 3)
    (tmp_path / "part-1.parquet").write_bytes(b"PAR1 and no more")
    with pytest.raises(rg.InputError, match=r"part-1\.parquet"):
        rg.quality(tmp_path, scheduler=client)


def test_losing_a_worker_changes_nothing(client, tmp_path, monkeypatch):
    monkeypatch.setattr("rankgauge.core.rankings.MAX_CHUNK_ENTRIES", 400)
    expected, marker = partitions(tmp_path, 6), tmp_path / ".killed"

    def count_or_die(chunk):
        try:
            marker.touch(exist_ok=False)
        except OSError as error:
            if error.errno != errno.EEXIST:
                raise
            return len(chunk)
        return os.kill(os.getpid(), signal.SIGKILL)

    with opened(tmp_path, client, unranked="unseen") as source:
        before = set(client.run(os.getpid).values())
        assert source.fold(count_or_die) == 600
        assert_same_answers(source, expected)
    assert before - set(client.run(os.getpid).values())


def test_an_unreachable_scheduler_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(rg.RankgaugeError, match="no Dask scheduler answers"):
            rg.quality(tmp_path, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(rg.RankgaugeError, match=r"rankgauge\[cluster\]"):
        rg.quality(tmp_path, scheduler="tcp://127.0.0.1:1")
