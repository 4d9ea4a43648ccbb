"""A table being set up. Its fields come from the options' own declarations."""

from typing import Any, ClassVar

import msgspec

from holecard_client.console.lobby.table_line import read_table_line
from holecard_common.typed.numerals import looks_like_amount
from holecard_common.typed.options import read_value
from holecard_common.typed.table_options import STAKES_OPTIONS, TABLE_OPTIONS, make_settings
from holecard_protocol.options import Option, OptionError, about
from holecard_protocol.rules import OPTIONS, PRESETS, Rules, make_rules
from holecard_protocol.table import TableSettings
from holecard_protocol.text import TABLE_NAME_CHARS, clean

_PRESET = Option(
    "preset", "Rules", "Rules to start from. Change any below.", "", str, about("", "")
)
_IN_AMOUNTS = frozenset("km.,'’ -+eｋｍ．，")
_AMOUNT_CHARS = 20


class Form:
    thing = "table"
    command = "create"  # takes the whole form on one line
    example = "Ours mode=free preset=vegas H17"
    options = TABLE_OPTIONS  # those besides the rules
    usual: ClassVar[dict[str, tuple[Any, ...]]] = {"decision_s": (15, 30, 60, 0)}

    def __init__(self, name: str, rules: Rules, last: Rules | None) -> None:
        self.presets = {**PRESETS, **({"last used": last} if last else {})}
        self.fields = {**self.options, "preset": _PRESET, **OPTIONS}
        self.values: dict[str, Any] = {key: option.default for key, option in self.options.items()}
        self.values |= {"name": name[:TABLE_NAME_CHARS], **msgspec.structs.asdict(rules)}
        self.key = "name"
        self._fresh = True  # the first key typed into a field replaces what it held
        self._preset = ""  # as chosen, since two may hold the same rules

    @property
    def keys(self) -> list[str]:
        free = self.values.get("mode") == "free"
        return [key for key in self.fields if not (free and key in STAKES_OPTIONS)]

    def value(self, key: str) -> Any:
        if key != "preset":
            return self.values[key]
        rules = {option: self.values[option] for option in OPTIONS}
        same = [name for name, p in self.presets.items() if msgspec.structs.asdict(p) == rules]
        return self._preset if self._preset in same else next(iter(same), "custom")

    def choices(self, key: str) -> tuple[Any, ...]:
        """None for a field that is typed in."""
        return {"preset": tuple(self.presets), **self.usual}.get(key, self.fields[key].values)

    def is_text(self, key: str) -> bool:
        return self.fields[key].type is str and not self.choices(key)

    def move(self, steps: int) -> None:
        keys = self.keys
        self.key = keys[(keys.index(self.key) + steps) % len(keys)]
        self._fresh = True

    def change(self, steps: int) -> None:
        choices = self.choices(self.key)
        value = self.value(self.key)
        if not choices:
            self.move(steps)
            return
        if self.key == "penetration":
            steps *= 5
        at = choices.index(value) + steps if value in choices else 0
        self._set(choices[at % len(choices)])

    def type(self, text: str) -> None:
        key = self.key
        choices = self.choices(key)
        held = "" if self._fresh else str(self.value(key) or "")
        if self.is_text(key):
            self._set((held + text)[:TABLE_NAME_CHARS])
        elif text == " " and (choices or not held):
            self.change(1)
            return
        elif not choices:
            # Kept as typed: to drop the k of 1k, or the point of 2.5, would make another amount.
            if not (looks_like_amount(text) or text.lower() in _IN_AMOUNTS):
                return
            self._set((held + text)[:_AMOUNT_CHARS])
        elif self.fields[key].type is not bool and text.isdecimal():
            for digits in (held + text, text):
                if digits.isdecimal() and int(digits[:_AMOUNT_CHARS]) in choices:
                    self._set(int(digits))
                    break
        self._fresh = False

    def erase(self) -> None:
        if not self.choices(self.key):
            self._fresh = False
            self._set(str(self.values[self.key] or "")[:-1])

    def fill(self, text: str) -> str:
        """Take a whole form as one line, and give any advice on it. Raises `OptionError`."""
        options, rules, advice = read_table_line(text, self.options, self.command)
        if "preset" in rules:
            self.values |= msgspec.structs.asdict(PRESETS[rules.pop("preset")])
        self.values |= options | rules
        return advice

    def rules(self) -> Rules:
        """Raises `OptionError` for options that do not go together."""
        values = self.values
        if values["second_chances"] and values.get("mode") == "credits":
            raise OptionError("Second chances is for Free Play only. Change one or the other.")
        return make_rules({key: values[key] for key in OPTIONS})

    def check(self) -> None:
        """Raises `OptionError` if it cannot be created as it stands."""
        self.settings()
        self.rules()

    def read(self) -> dict[str, Any]:
        """The options that are shown, apart from the rules and any start. Raises `OptionError`."""
        shown = [key for key in self.keys if key in self.options and not self.is_text(key)]
        values = {key: read_value(self.options[key], self.values[key] or 0) for key in shown}
        return values | {"name": clean(self.values["name"])}

    def settings(self) -> TableSettings:
        """Raises `OptionError` for stakes that nobody could play."""
        settings = make_settings(self.read())
        if stakes := settings.stakes:
            floor = f"must be at least the minimum bet, {stakes.min_bet:,}."
            if stakes.starting_credits < stakes.min_bet:
                raise OptionError(f"Starting credits {floor}")
            if stakes.top_bet < stakes.min_bet:
                raise OptionError(f"The maximum {floor}")
        return settings

    def _set(self, value: Any) -> None:
        if self.key == "preset":
            self._preset = value
            self.values |= msgspec.structs.asdict(self.presets[value])
        else:
            self.values[self.key] = value


def value_name(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if key == "mode":
        return "Free Play" if value == "free" else "Table Credits"
    if key == "penetration":
        return f"{value}%"
    if key in ("decision_s", "charlie") and not value:
        return "Off"
    return str(value).replace("_", " ").capitalize()
