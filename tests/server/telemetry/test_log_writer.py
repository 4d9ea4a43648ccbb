"""Each line of the log is written whole and in order, or else is counted."""

import os
import time

import pytest

from holecard_server.telemetry.log_writer import WAITING_LINES, LogWriter


@pytest.mark.parametrize("blocking", [True, False])
def test_lines_that_nobody_reads_are_counted_and_the_count_is_logged(blocking):
    reading, writing = os.pipe()
    os.set_blocking(writing, blocking)
    writer = LogWriter(writing, lambda count: f"lost {count}")
    total = 3 * WAITING_LINES
    for number in range(total):
        writer.info(f"line {number} {'é' * 100}")
    began = time.monotonic()
    writer.flush(0.01)
    assert writer.lost and time.monotonic() - began < 20
    numbers = []
    lost = 0
    with open(reading, encoding="utf-8") as log:
        while len(numbers) + lost < total:
            match log.readline().split():
                case ["lost", count]:
                    lost += int(count)
                case ["line", number, rest] if len(rest) == 100:
                    numbers.append(int(number))
                case cut:
                    raise AssertionError(cut)
    os.close(writing)
    assert lost == writer.lost and numbers == sorted(set(numbers))


def test_lines_that_cannot_be_written_are_counted_too():
    reading, writing = os.pipe()
    os.close(reading)
    writer = LogWriter(writing, str)
    for _ in range(3):
        writer.info("a line with a lone surrogate: \udc80")
    writer.flush(20)
    os.close(writing)
    assert writer.lost == 3
