"""Which settings a running server can change, and changing them."""

from typing import NamedTuple

from msgspec.structs import force_setattr

from holecard_server.config.settings import SETTINGS, Settings

_PASSWORD = ("password", "password_file")
NEED_RESTART = tuple(
    key for key, option in SETTINGS.items() if option.label == "general" and key not in _PASSWORD
)


class Changes(NamedTuple):
    """Names alone, since a value may be a secret."""

    made: list[str]
    need_restart: list[str]


def update(running: Settings, fresh: Settings) -> Changes:
    """Change `running` in place: all of a server reads that one object, at no cost to a move."""
    changes = Changes([], [])
    for key in Settings.__struct_fields__:
        if key == "warnings" or getattr(running, key) == getattr(fresh, key):
            continue
        if key in NEED_RESTART:
            changes.need_restart.append(key)
        else:
            force_setattr(running, key, getattr(fresh, key))
            changes.made.append(key)
    return changes
