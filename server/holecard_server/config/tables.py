"""The games that a server allows, and the house's own, which its settings describe."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from holecard_common.typed.options import find_option, option_named, read_options, read_season
from holecard_common.typed.rule_names import is_rule, read_rules
from holecard_common.typed.starts import read_weekly
from holecard_common.typed.table_options import TABLE_OPTIONS, make_settings
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.options import Option, OptionError, about, fold
from holecard_protocol.rules import RULE_KEYS, Rules, make_rules
from holecard_protocol.table import Stakes, TableSettings
from holecard_protocol.text import TABLE_NAME_CHARS, clean
from holecard_protocol.tournament import TOURNAMENT_OPTIONS, TournamentSettings
from holecard_server.config.settings import SETTINGS, HouseTable, HouseTournament, Settings

_WHEN = {
    key: Option(key, "", "", "", str, about("", "", also=also))
    for key, also in [
        ("starts", ("start", "starts_at", "when")),
        ("timezone", ("tz", "zone")),
        ("season", ()),
    ]
}


def check_table(settings: TableSettings, rules: Rules, limits: Settings) -> None:
    """Raises `Refusal` for a table that nobody could play, or that passes a limit."""
    if settings.stakes:
        if rules.second_chances:
            raise Refusal("invalid_rules", "second_chances is not for a Table Credits table.")
        check_stakes(settings.stakes, limits)


def check_tournament(settings: TournamentSettings, rules: Rules, limits: Settings) -> None:
    stakes = Stakes(
        min_bet=settings.min_bet, max_bet=settings.max_bet, starting_credits=settings.chips
    )
    check_table(TableSettings(stakes=stakes), rules, limits)
    if settings.bots >= limits.entrants:
        raise over_limit("entrants", f"A tournament here has {limits.entrants} entrants at most.")


def check_stakes(stakes: Stakes, limits: Settings) -> None:
    if stakes.min_bet > stakes.top_bet:
        raise Refusal("invalid_table", "The minimum bet cannot be above the maximum.")
    if stakes.min_bet > stakes.starting_credits:
        raise Refusal("invalid_table", "The minimum bet cannot be above the starting credits.")
    if (stakes.max_bet or stakes.min_bet) > limits.bet_credits:
        raise over_limit("bet_credits", f"This server takes bets up to {limits.bet_credits:,}.")


def read_house_tables(typed: object) -> tuple[HouseTable, ...]:
    """The value of `house_tables` in a settings file. Raises `OptionError`."""
    games = _read_games(typed, "table", TABLE_OPTIONS)
    if len({values["name"] for values, _ in games}) < len(games):
        raise OptionError("Each house table needs a name of its own.")
    return tuple(HouseTable(make_settings(values), rules) for values, rules in games)


def read_house_tournaments(typed: object) -> tuple[HouseTournament, ...]:
    """The same for `house_tournaments`."""
    tournaments = []
    for values, rules in _read_games(typed, "tournament", TOURNAMENT_OPTIONS | _WHEN):
        if "starts" not in values:
            raise OptionError(f'{values["name"]} needs a start, such as starts = "Friday 20:00".')
        starts = read_weekly(values.pop("starts"), values.pop("timezone", ""))
        season = read_season(values.pop("season", ""))
        tournaments.append(HouseTournament(TournamentSettings(**values), rules, starts, season))
    slots = Counter(
        (each.settings.name, day, each.starts.hour, each.starts.minute)
        for each in tournaments
        for day in each.starts.days
    )
    if twice := [name for (name, *_), count in slots.items() if count > 1]:
        raise OptionError(f"{twice[0]} is listed twice for one day and time. Rename one of them.")
    return tuple(tournaments)


def _read_games(
    typed: object, kind: str, options: Mapping[str, Option]
) -> list[tuple[dict[str, Any], Rules]]:
    items: list[Any] = typed if isinstance(typed, list) else [typed]
    if not all(isinstance(item, dict) for item in items):
        raise OptionError(f"Write each house {kind} under a [[house_{kind}s]] heading.")
    games = []
    for item in items:
        own = {key: value for key, value in item.items() if option_named(key, options)}
        rules = {key: value for key, value in item.items() if key not in own}
        _check_keys(rules, kind, options)
        values = read_options(own, options, f"house {kind}'s option")
        values["name"] = clean(values.get("name", ""))
        if not 0 < len(values["name"]) <= TABLE_NAME_CHARS:
            raise OptionError(f"A house {kind} needs a name of 1 to {TABLE_NAME_CHARS} characters.")
        games.append((values, make_rules(read_rules(rules))))
    return games


def _check_keys(rules: dict[str, Any], kind: str, options: Mapping[str, Option]) -> None:
    """In TOML, every key below a heading belongs to it, which surprises people."""
    heading = f"house_{kind}s"
    for key, value in rules.items():
        if option_named(key, SETTINGS) or fold(key) in Settings.__struct_fields__:
            raise OptionError(
                f"{key} is a setting of the server, but stands below [[{heading}]]. "
                f"Move it up, above the first [[{heading}]]."
            )
        if option_named(key, options):
            raise OptionError(f"{key} is not a rule. Move it up, above [{heading}.rules].")
        if not is_rule(key):
            find_option(key, {**options, **RULE_KEYS}, f"house {kind}'s option")
        if isinstance(value, dict):
            _check_keys(value, kind, options)
