"""The tables that a server allows, and the house tables that its settings describe."""

from typing import Any

from holecard_common.rule_names import is_rule, read_rules
from holecard_common.table_options import TABLE_OPTIONS, make_settings
from holecard_common.typed_options import find_option, option_named, read_options
from holecard_protocol.errors import Refusal, over_limit
from holecard_protocol.options import OptionError, fold
from holecard_protocol.rules import RULE_KEYS, Rules, make_rules
from holecard_protocol.table import Stakes, TableSettings
from holecard_protocol.text import TABLE_NAME_CHARS, clean
from holecard_server.config.settings import SETTINGS, HouseTable, Settings


def check_table(settings: TableSettings, rules: Rules, limits: Settings) -> None:
    """Raises `Refusal` for a table that nobody could play, or that passes a limit."""
    if settings.stakes:
        if rules.second_chances:
            raise Refusal("invalid_rules", "second_chances is not for a Table Credits table.")
        check_stakes(settings.stakes, limits)


def check_stakes(stakes: Stakes, limits: Settings) -> None:
    if stakes.min_bet > stakes.top_bet:
        raise Refusal("invalid_table", "The minimum bet cannot be above the maximum.")
    if stakes.min_bet > stakes.starting_credits:
        raise Refusal("invalid_table", "The minimum bet cannot be above the starting credits.")
    if (stakes.max_bet or stakes.min_bet) > limits.bet_credits:
        raise over_limit("bet_credits", f"This server takes bets up to {limits.bet_credits:,}.")


def read_house_tables(typed: object) -> tuple[HouseTable, ...]:
    """The value of `house_tables` in a settings file. Raises `OptionError`."""
    items: list[Any] = typed if isinstance(typed, list) else [typed]
    if not all(isinstance(item, dict) for item in items):
        raise OptionError("Write each house table under a [[house_tables]] heading.")
    tables = tuple(map(_house_table, items))
    if len({table.settings.name for table in tables}) < len(tables):
        raise OptionError("Each house table needs a name of its own.")
    return tables


def _house_table(typed: dict[str, Any]) -> HouseTable:
    own = {key: value for key, value in typed.items() if option_named(key, TABLE_OPTIONS)}
    rules = {key: value for key, value in typed.items() if key not in own}
    _check_keys(rules)
    values = read_options(own, TABLE_OPTIONS, "house table's option")
    values["name"] = clean(values.get("name", ""))
    if not 0 < len(values["name"]) <= TABLE_NAME_CHARS:
        raise OptionError(f"A house table needs a name of 1 to {TABLE_NAME_CHARS} characters.")
    return HouseTable(make_settings(values), make_rules(read_rules(rules)))


def _check_keys(rules: dict[str, Any]) -> None:
    """In TOML, every key below a heading belongs to it, which surprises people."""
    for key, value in rules.items():
        if option_named(key, SETTINGS) or fold(key) in Settings.__struct_fields__:
            raise OptionError(
                f"{key} is a setting of the server, but stands below [[house_tables]]. "
                "Move it up, above the first [[house_tables]]."
            )
        if option_named(key, TABLE_OPTIONS):
            raise OptionError(f"{key} is not a rule. Move it up, above [house_tables.rules].")
        if not is_rule(key):
            find_option(key, TABLE_OPTIONS | RULE_KEYS, "house table's option")
        if isinstance(value, dict):
            _check_keys(value)
