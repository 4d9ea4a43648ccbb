"""A tournament being set up."""

import time
from typing import Any, ClassVar

from holecard_client.console.lobby.form import Form
from holecard_common.typed.starts import seconds_until
from holecard_protocol.options import Option, OptionError, about
from holecard_protocol.rules import Rules
from holecard_protocol.tournament import TOURNAMENT_OPTIONS, TournamentSettings

_STARTS = Option(
    "starts",
    "Starts",
    "When it starts by itself: 10m, 20:00 or Fri 8pm. Left empty, you start it.",
    "",
    str,
    about("", "", also=("start", "starts")),  # plain mode shows the last spelling
)


class TournamentForm(Form):
    thing = "tournament"
    command = "tournament"
    example = "Friday hands=6 bots=3 H17"
    options = TOURNAMENT_OPTIONS | {_STARTS.key: _STARTS}
    usual: ClassVar[dict[str, tuple[Any, ...]]] = {}

    def rules(self) -> Rules:
        if self.values["second_chances"]:
            raise OptionError("Second chances is for Free Play only, and a tournament has bets.")
        return super().rules()

    def check(self) -> None:
        self.tournament()
        self.rules()
        self.starts_in_s()

    def starts_in_s(self) -> float | None:
        """Raises `OptionError`."""
        typed = self.values["starts"].strip()
        return seconds_until(typed, time.time()) if typed else None

    def tournament(self) -> TournamentSettings:
        """Raises `OptionError` for stakes that nobody could play."""
        settings = TournamentSettings(**self.read())
        floor = f"must be at least the minimum bet, {settings.min_bet:,}."
        if settings.chips < settings.min_bet:
            raise OptionError(f"The chips {floor}")
        if settings.max_bet < settings.min_bet:
            raise OptionError(f"The maximum bet {floor}")
        return settings
