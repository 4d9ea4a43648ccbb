"""Asks a server for the seeds that a hand history lacks, and adds them to it."""

import asyncio
import io
import json
import os

from holecard_client.client import Client
from holecard_client.errors import Refused
from holecard_client.history.reader import HistoryFile, read_history
from holecard_client.history.writer import HandHistory

_ANSWER_S = 10.0


async def fetch_seeds(history: HistoryFile, client: Client) -> bytes:
    """Adds them to `history`, and returns them as lines for its file.

    Raises `HolecardError`, or `TimeoutError` if the server stops answering.
    """
    lacking = [key for key, seen in history.shoes.items() if not any(s.seed for s in seen)]
    lines = io.StringIO()
    HandHistory(client, lines)
    async with client:
        for table_id, number in lacking:
            try:
                await asyncio.wait_for(client.fetch_shoe(table_id, number), _ANSWER_S)
            except Refused as refused:
                if refused.code not in ("no_such_shoe", "bad_message"):
                    raise
    fetched = lines.getvalue().encode()
    for key, observations in read_history(io.BytesIO(fetched)).shoes.items():
        history.shoes.setdefault(key, []).extend(observations)
    return fetched


def append_lines(path: str, lines: bytes) -> str | None:
    """Why the lines could not be added, if they could not."""
    if not os.path.isfile(path):
        return "it is not a plain file"
    try:
        with open(path, "rb") as file:
            if not json.detect_encoding(file.read(4)).startswith("utf-8"):
                return "it is not in UTF-8"
            file.seek(-1, os.SEEK_END)
            ended = file.read(1) == b"\n"
        with open(path, "ab") as file:
            file.write(lines if ended else b"\n" + lines)
    except OSError as error:
        return str(error.strerror).lower()
    return None
