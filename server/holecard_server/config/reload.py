"""Which settings a running server can change, and changing them."""

from msgspec.structs import force_setattr

from holecard_server.config.settings import SETTINGS, Settings

_PASSWORD = ("password", "password_file")
NEED_RESTART = tuple(
    key for key, option in SETTINGS.items() if option.label == "general" and key not in _PASSWORD
)


def needing_restart(running: Settings, fresh: Settings) -> list[str]:
    """Names alone, since a value may be a secret."""
    return [key for key in _changed(running, fresh) if key in NEED_RESTART]


def update(running: Settings, fresh: Settings) -> list[str]:
    """Change `running` in place: all of a server reads that one object, at no cost to a move."""
    made = [key for key in _changed(running, fresh) if key not in NEED_RESTART]
    for key in made:
        force_setattr(running, key, getattr(fresh, key))
    return made


def _changed(running: Settings, fresh: Settings) -> list[str]:
    keys = Settings.__struct_fields__
    return [key for key in keys if getattr(running, key) != getattr(fresh, key)]
