"""A tournament being set up."""

from typing import Any, ClassVar

from holecard_client.console.lobby.form import Form
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules
from holecard_protocol.tournament import TOURNAMENT_OPTIONS, TournamentSettings


class TournamentForm(Form):
    thing = "tournament"
    command = "tournament"
    example = "Friday hands=6 bots=3 H17"
    options = TOURNAMENT_OPTIONS
    usual: ClassVar[dict[str, tuple[Any, ...]]] = {}

    def rules(self) -> Rules:
        if self.values["second_chances"]:
            raise OptionError("Second chances is for Free Play only, and a tournament has bets.")
        return super().rules()

    def check(self) -> None:
        self.tournament()
        self.rules()

    def tournament(self) -> TournamentSettings:
        """Raises `OptionError` for stakes that nobody could play."""
        settings = TournamentSettings(**self.read())
        floor = f"must be at least the minimum bet, {settings.min_bet:,}."
        if settings.chips < settings.min_bet:
            raise OptionError(f"The chips {floor}")
        if settings.max_bet < settings.min_bet:
            raise OptionError(f"The maximum bet {floor}")
        return settings
