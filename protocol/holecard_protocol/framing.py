"""One message a line. Msgpack may hold a newline, so it is escaped with a byte it rarely does."""

CLIENT_LINE_BYTES = 4096
SERVER_LINE_BYTES = 65536


def frame(packed: bytes) -> bytes:
    if 0xC1 in packed:  # to look for a byte costs far less than to replace none
        packed = packed.replace(b"\xc1", b"\xc1\x01")
    if 0x0A in packed:
        packed = packed.replace(b"\n", b"\xc1\x02")
    return packed + b"\n"


def unframe(line: bytes) -> bytes:
    """The msgpack in a line that has lost its newline."""
    if 0xC1 not in line:
        return line
    return line.replace(b"\xc1\x02", b"\n").replace(b"\xc1\x01", b"\xc1")
