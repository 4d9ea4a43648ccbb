"""Checksums, which catch damage inside a value, where a database does not look."""

import zlib

FORMAT = b"\x01"  # a later format is told apart here, row by row, and converted as it is read


class Unreadable(Exception):
    """Saved bytes that are damaged, or in a newer format. It may name the part, for a sentence."""


def seal(body: bytes, mark: bytes = FORMAT, *, at: str = "") -> bytes:
    """`at` names where it is kept, so that it is also found out if it turns up elsewhere."""
    return mark + zlib.crc32(body, zlib.crc32(at.encode()) if at else 0).to_bytes(4) + body


def unseal(sealed: bytes, mark: bytes = FORMAT, *, at: str = "") -> bytes:
    if not isinstance(sealed, bytes) or seal(sealed[5:], mark, at=at) != sealed:
        raise Unreadable
    return sealed[5:]
