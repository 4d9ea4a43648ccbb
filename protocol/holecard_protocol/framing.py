"""One message a line. Msgpack may hold a newline, so it is escaped with a byte it rarely does."""

CLIENT_LINE_BYTES = 4096
SERVER_LINE_BYTES = 65536


def frame(packed: bytes) -> bytes:
    return packed.replace(b"\xc1", b"\xc1\x01").replace(b"\n", b"\xc1\x02") + b"\n"


def unframe(line: bytes) -> bytes:
    """The msgpack in a line that has lost its newline."""
    return line.replace(b"\xc1\x02", b"\n").replace(b"\xc1\x01", b"\xc1")
