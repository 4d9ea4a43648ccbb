"""Output that cannot be written, for all three commands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

DEAL = b'{"cards": "As 9d Kh 5c", "seats": [{"bet": 5}]}\n'


def run(command, stdout, typed=b""):
    program, *arguments = command.split()
    command = [Path(sys.executable).with_name(program), *arguments]
    return subprocess.run(command, input=typed, stdout=stdout, stderr=subprocess.PIPE, timeout=100)


@pytest.fixture
def unread():
    """A pipe whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="There is no /dev/full.")
@pytest.mark.parametrize(
    "command", ["holecard odds", "holecard", "holecard-server replay -", "holecard-loadtest --help"]
)
def test_a_full_disk_is_one_sentence_and_a_failure(command):
    with open("/dev/full", "w") as full:
        ran = run(command, full, DEAL)
    assert ran.stderr == b"Error: Cannot write the output: No space left on device.\n"
    assert ran.returncode == 1


@pytest.mark.parametrize(("last", "status"), [(DEAL, 0), (b"{}", 1)], ids=["good", "bad"])
def test_a_reader_that_leaves_changes_no_status(unread, last, status):
    ran = run("holecard-server replay -", unread, DEAL * 3 + last)
    assert (ran.returncode, ran.stderr) == (status, b"")
