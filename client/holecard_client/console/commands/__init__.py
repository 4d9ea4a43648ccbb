"""The slash commands. Help and completion are made from their declarations."""

from holecard_client.console.commands import host, table  # noqa: F401  (they declare theirs)
from holecard_client.console.commands.anywhere import quit_question
from holecard_client.console.commands.catalogue import COMMANDS, completions, run, suggestion
from holecard_client.console.commands.lobby import create, join, solo, watch

__all__ = [
    "COMMANDS",
    "completions",
    "create",
    "join",
    "quit_question",
    "run",
    "solo",
    "suggestion",
    "watch",
]
