"""The data folder, and the one way in which a path is read from a flag, a variable or a file."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from holecard_protocol.options import OptionError

# Away from Windows, % is common inside names, so %NAME% counts only at the start.
_ANYWHERE = "" if sys.platform == "win32" else "^"
_VARIABLE = re.compile(
    rf"\$\$|\$([A-Za-z_]\w*)|\$\{{([^}}]*)\}}?|\$\(([^)]*)\)|{_ANYWHERE}%([A-Za-z_]\w*)%"
)


def data_folder() -> Path:
    """Where a console or a server keeps its files."""
    from platformdirs import user_data_path  # a bot on loopback never needs it

    try:
        return user_data_path("holecard", appauthor=False)
    except RuntimeError:  # no HOME and no entry in passwd. Docker calls such a user's home `/`.
        return Path("/.local/share/holecard")


def read_path(text: str, folder: str = "", environment: Mapping[str, str] = os.environ) -> str:
    """`text` with `~` and variables expanded, and relative to `folder`. Raises `OptionError`."""
    if re.search(r"[\0-\x1f]", text.strip()):
        raise OptionError(
            f"The path {text!r:.80} holds a control character. In TOML, put a path that has "
            "backslashes in single quotes."
        )

    def value(variable: re.Match[str]) -> str:
        if variable[0] == "$$":
            return "$"
        name, _, default = variable[variable.lastindex or 0].partition(":-")
        if not (found := environment.get(name) or _VARIABLE.sub(value, default)):
            raise OptionError(
                f"The variable {name} is not set, so {text} leads nowhere. For a plain $, write $$."
            )
        return found

    unquoted = re.sub(r"""^["'“‘„](.*)["'”’“]$""", r"\1", text.strip())
    path = os.path.expanduser(_VARIABLE.sub(value, unquoted))
    start, slash, _ = path.partition("/")
    if slash and start.startswith(("~", "～")):
        raise OptionError(f"{start:.40} is nobody's home folder. For your own, start with ~/.")
    return os.path.join(folder, path)


def as_written(path: str) -> str:
    """What to give another of our commands for a path that has been expanded already."""
    return path if is_url(path) else path.replace("$", "$$")


def is_url(text: str) -> bool:
    """Whether `text` is, or was meant as, a database's address. It may hold a password."""
    return bool(re.search(r"://|^\W*postgres(ql)?:|\bpassword=", text, re.IGNORECASE))
