"""Where the server keeps its files."""

from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    return user_data_path("holecard", appauthor=False)
