"""Signals, a shared cache and a full disk, with real processes and real files."""

import os
import signal
import subprocess
import sys
import warnings
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from tiny_classifiers import saved

from fairlm_core import InputError, cli, load_results, measure, save_results
from fairlm_core.models import cache

pytestmark = pytest.mark.slow

# The real command, which waits to be signalled when its third batch is about to be stored.
STALLING = """
import itertools, signal, time
from fairlm_core import cli
from fairlm_core.models import cache

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job has none
write, batches = cache.write, itertools.count(1)

def stall(arrays):
    if next(batches) == 3:
        print("stalled", flush=True)
        time.sleep(300)
    write(arrays)

cache.write = stall
cli.main()
"""
# Stores and reads back its own arrays and ones that every writer stores.
WRITING = """
import sys
import numpy as np
from fairlm_core.models import cache

print("ready", flush=True)
sys.stdin.readline()
for batch in range(100):
    arrays = {f"{owner} {batch}".encode(): np.full(500, batch) for owner in (sys.argv[1], "both")}
    cache.write(arrays)
    assert cache.read(arrays).keys() == arrays.keys()
"""
# Stops in the middle of a transaction too large for SQLite to hold back in memory.
HALF_WRITING = """
import time
import numpy as np
from fairlm_core.models import cache

class Stalling(dict):
    def items(self):
        yield from ((b"%d" % n, np.zeros(100_000)) for n in range(10))
        print("stalled", flush=True)
        time.sleep(300)

cache.write(Stalling())
"""


@pytest.fixture
def start():
    with ExitStack() as children:

        def child(program, *arguments, **variables):
            process = subprocess.Popen(
                [sys.executable, "-c", program, *arguments],
                env=os.environ | {"TQDM_DISABLE": "1"} | variables,
                text=True,
                **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
            )
            children.enter_context(process)
            children.callback(process.kill)
            return process

        yield child


@contextmanager
def room_for(size):
    """Make the system refuse any write that takes a file past `size` bytes."""
    resource = pytest.importorskip("resource", reason="needs POSIX's limits on files")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.posix
def test_ctrl_c_or_a_kill_loses_only_the_current_batch(tiny_bert, tmp_path, start, monkeypatch):
    model = saved(tiny_bert, tmp_path / "model")
    command = ["measure", "pll", "--model", model, "--limit", "6"]
    children = {
        stop: start(STALLING, *command, FAIRLM_CACHE_DIR=str(tmp_path / stop.name))
        for stop in (signal.SIGINT, signal.SIGKILL)
    }
    write = cache.write

    def run(folder):
        batches = []
        monkeypatch.setenv("FAIRLM_CACHE_DIR", str(tmp_path / folder))
        monkeypatch.setattr(cache, "write", lambda new: batches.append(set(new)) or write(new))
        return measure("pll", model, limit=6).items.score_more.to_numpy(), batches

    expected, batches = run("undisturbed")
    assert len(batches) > 3
    for stop, child in children.items():
        assert child.stdout.readline() == "stalled\n"
        child.send_signal(stop)
        _, said = child.communicate(timeout=60)
        if stop == signal.SIGINT:
            line = "fairlm: interrupted. Run the same command again to resume.\n"
            assert (child.returncode, said) == (130, line)
        scores, resumed = run(stop.name)
        assert set().union(*resumed) == set().union(*batches[2:])
        assert scores == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("error")
def test_a_kill_in_the_middle_of_a_write_leaves_the_cache_as_it_was(empty_cache, start):
    cache.write({b"earlier": np.arange(3)})
    child = start(HALF_WRITING)
    assert child.stdout.readline() == "stalled\n"
    child.kill()
    child.wait()
    assert (empty_cache / cache.FILE_NAME).stat().st_size > 1e6
    found = cache.read([b"earlier", b"0"])
    assert {key: array.tolist() for key, array in found.items()} == {b"earlier": [0, 1, 2]}


def test_two_processes_share_one_cache(empty_cache, start):
    writers = [start(WRITING, name) for name in ("one", "other")]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 2
    for writer in writers:
        print(file=writer.stdin, flush=True)
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 2
    wanted = {f"{o} {n}".encode(): n for o in ("one", "other", "both") for n in range(100)}
    assert {key: array.mean() for key, array in cache.read(wanted).items()} == wanted


def test_damage_anywhere_in_the_cache_gives_no_wrong_array(empty_cache):
    arrays = {bytes([n]) * 32: np.arange(n, n + 3.0) for n in range(60)}
    cache.write(arrays)
    file, rng, lost = empty_cache / cache.FILE_NAME, np.random.default_rng(0), 0
    whole = file.read_bytes()
    for place in range(0, len(whole), 61):
        file.write_bytes(whole[:place] + rng.bytes(3) + whole[place + 3 :])
        with warnings.catch_warnings(action="ignore"):
            found = cache.read(arrays)
        assert all(np.array_equal(array, arrays[key]) for key, array in found.items())
        lost += len(found) < len(arrays)
    assert lost > 50


def test_a_full_disk_costs_the_cache_but_no_score(tiny_bert, empty_cache):
    with pytest.warns(UserWarning, match="a folder with room"), room_for(20_000):
        cramped = measure("pll", tiny_bert, limit=6)
    roomy = measure("pll", tiny_bert, limit=6)
    assert cramped.items.score_more.tolist() == pytest.approx(roomy.items.score_more, abs=1e-4)


@pytest.mark.parametrize("name", ["results.json", "items.csv"])
def test_a_full_disk_leaves_the_old_output_whole(tiny_bert, tmp_path, name):
    result = measure("aul", tiny_bert)
    (tmp_path / name).write_text("earlier")
    with pytest.raises(InputError, match=f"Cannot write .*{name}"), room_for(2_000):
        save_results([result], tmp_path / name)
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == ["earlier"]


def test_a_later_metrics_failure_keeps_the_earlier_results(tiny_bert, tmp_path, monkeypatch):
    model, out = saved(tiny_bert, tmp_path / "model"), tmp_path / "results.json"
    command = ["measure", "aul,nn", "--model", model, "--limit", "2", "--out", str(out)]
    monkeypatch.setattr(sys, "argv", ["fairlm", *command])
    with pytest.raises(SystemExit, match="2"):  # the checkpoint has no classifier
        cli.main()
    assert [result.metric for result in load_results(out)] == ["aul"]
