"""However the installed command is stopped, nothing is left, and no report is lost."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")
COMMAND = Path(sys.executable).with_name("holecard-loadtest")


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def start(tmp_path, scratch):
    started = []

    def start(flags, under=(), **streams):
        words = f"run --tables 2 --seats 1 --think 0.01 --warm-up 0 {flags}".split()
        command = [*under, COMMAND, *words, "--report", tmp_path / "r.html"]
        started.append(psutil.Popen(command, start_new_session=True, **streams))
        return started[-1]

    yield start
    for run in started:
        if run.poll() is None:
            run.kill()
        run.communicate()


def server_with_bots(run):
    def find():
        for child in run.children():
            if any("node.py" in word for word in child.cmdline()):
                links = child.net_connections("tcp")
                return sum(link.status == psutil.CONN_ESTABLISHED for link in links) == 2 and child
        return None

    return until(find)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_sigterm_to_the_group_and_sigkill_to_the_parent(start, scratch, number):
    run = start("--duration 100 --processes 2")
    server = server_with_bots(run)
    children = run.children()
    if number == signal.SIGKILL:
        server.suspend()  # as in a freeze, when it cannot notice that its parent has gone
        run.kill()
    else:
        os.killpg(run.pid, number)
        assert run.wait() == 130
    until(lambda: all(map(is_gone, children)) and not any(scratch.iterdir()))


def test_a_terminal_that_hangs_up(start, scratch, tmp_path):
    ours, theirs = os.openpty()
    run = start("--duration 100 --processes 1", stdout=theirs, stderr=theirs)
    server_with_bots(run)
    children = run.children()
    os.close(ours)
    os.close(theirs)
    run.send_signal(signal.SIGHUP)
    run.wait()
    assert all(map(is_gone, children))
    assert not any(scratch.iterdir())
    assert "Stopped" in (tmp_path / "r.html").read_text()


def test_a_run_under_nohup_goes_on_after_a_hang_up(start, tmp_path):
    run = start("--duration 3 --processes 1", under=["nohup"], stdout=subprocess.DEVNULL)
    server_with_bots(run)
    os.killpg(run.pid, signal.SIGHUP)
    assert run.wait() == 0
    assert "Yes: every hand was played" in (tmp_path / "r.html").read_text()


def test_a_reader_that_leaves_early_loses_nothing_else(start, scratch, tmp_path):
    ours, theirs = os.pipe()
    os.close(ours)
    run = start("--duration 3 --processes 1", stdout=theirs, stderr=theirs)
    os.close(theirs)
    assert run.wait() == 0
    assert "Yes: every hand was played" in (tmp_path / "r.html").read_text()
    assert not any(scratch.iterdir())


def test_a_full_disk_is_one_sentence(start, tmp_path):
    (tmp_path / "r.html").symlink_to("/dev/full")
    run = start("--duration 0.1 --processes 1", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    out, err = run.communicate()
    assert (run.returncode, b"Result" in out) == (1, True)
    assert err.endswith(b"r.html: No space left on device.\n")
    assert b"Traceback" not in err
