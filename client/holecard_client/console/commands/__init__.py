"""The slash commands. Help and completion are made from their declarations.

To add one, write a function in its feature's `commands.py`, and run `make manual`:

    @command("shoe", "table", "How many cards are left.")
    async def _shoe(controller: Controller, _: str) -> None:
        shoe = table_of(controller).view.shoe
        controller.display.tell(f"{shoe.size - shoe.dealt} cards are left.")

`tell` shows a sentence, and `controller.display.show(Page(title, paragraphs))` shows a page. Both
work in every display. To refuse, `raise mistake("A sentence.")`.
"""

import holecard_client.console.club.commands
import holecard_client.console.coach.commands
import holecard_client.console.lounge.commands
import holecard_client.console.table.commands
import holecard_client.console.table.host_commands  # noqa: F401  (they declare theirs)
from holecard_client.console.catalogue import (
    completions,
    declared,
    run,
    suggestion,
)
from holecard_client.console.commands.anywhere import quit_question
from holecard_client.console.lobby.commands import create, join, watch
from holecard_client.console.solo.commands import NO_CREDITS, play_for_credits, play_free

__all__ = [
    "NO_CREDITS",
    "completions",
    "create",
    "declared",
    "join",
    "play_for_credits",
    "play_free",
    "quit_question",
    "run",
    "suggestion",
    "watch",
]
