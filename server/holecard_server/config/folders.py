"""Where the server keeps its files, and how it keeps them private."""

import os
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    return user_data_path("holecard", appauthor=False)


def create_private(path: Path, data: bytes = b"") -> None:
    """Make a new file that only its owner can read. Raises `FileExistsError` if it is not new."""
    if not path.parent.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
