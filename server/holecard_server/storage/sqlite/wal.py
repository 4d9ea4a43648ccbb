"""Finds damage in the write-ahead log that a crash has left.

SQLite takes the first frame that fails its checksum for the end of the log, and silently drops
every commit from there on. If each commit was flushed before the next began, only the last can be
torn. So a bad frame with a later, sound commit behind it is damage.
The format is at https://www.sqlite.org/fileformat.html#the_write_ahead_log.
"""

import struct

from holecard_server.storage.checksum import Unreadable

_HEADER = struct.Struct(">I4xI4x8s2I")  # magic, page size, salt, checksum
# A size that is 0 except in a commit's last frame, then the salt and the checksum.
_FRAME = struct.Struct(">4xI8s2I")

_Sum = tuple[int, int]


def check(log: bytes) -> None:
    """Raises `Unreadable`."""
    if len(log) <= _HEADER.size or not any(log[: _HEADER.size]):
        return
    magic, page_size, salt, first, second = _HEADER.unpack_from(log)
    order = ">" if magic & 1 else "<"
    if _sum((0, 0), log[:24], order) != (first, second):
        raise Unreadable("its -wal file")
    seeds = {(first, second)}
    broken = False
    commits = 0  # from the bad frame on
    size = _FRAME.size + page_size
    for at in range(_HEADER.size, len(log) - size + 1, size):
        ends_commit, own_salt, first, second = _FRAME.unpack_from(log, at)
        covered = log[at : at + 8] + log[at + _FRAME.size : at + size]
        sums = {_sum(seed, covered, order) for seed in seeds}
        seeds = {(first, second)}
        if own_salt != salt or (first, second) not in sums:
            if broken:
                return  # what is left of an earlier log, or of a commit that failed
            broken = True
            seeds |= sums  # the checksum itself may be what was hit
        commits += broken and bool(ends_commit)
        if commits > 1:
            raise Unreadable("its -wal file")


def _sum(seed: _Sum, data: bytes, order: str) -> _Sum:
    first, second = seed
    for a, b in struct.iter_unpack(f"{order}2I", data):
        first = (first + a + second) & 0xFFFFFFFF
        second = (second + b + first) & 0xFFFFFFFF
    return first, second
