"""How the commands that advise get their rules, and say which they are.

Advice for the wrong rules teaches wrong plays, so these commands guess less than a table does.
"""

import sys
from collections.abc import Callable
from typing import Any

from holecard_client.console.local_files import LocalFiles
from holecard_common.flags import rules_flags
from holecard_common.paths import data_folder
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules, make_rules, preset_name

_SOFT_17 = "dealer_hits_soft_17"
_SETTLES_THE_PEEK = {"preset", "peek_on_ace", "peek_on_ten"}
_AMBIGUOUS = (
    "Those rules do not say whether the dealer peeks for blackjack, which changes the best play. "
    "Add vegas for a US casino, ENHC for a game with no hole card, or classic for Holecard's own."
)


def advised_rules(command: Callable[..., Any]) -> Callable[..., Any]:
    """As `rules_flags`, but it refuses a casino's shorthand that leaves the peek open.

    At a keyboard, with no rule named, the command gets the rules that were last played.
    """
    return rules_flags(command, _settle)


def at_keyboard() -> bool:
    """Remembered choices apply only at a keyboard, so that a script means the same for everyone."""
    return sys.stdin is not None and sys.stdin.isatty()


def _settle(values: dict[str, Any], typed: str) -> Rules:
    if not values and at_keyboard():
        return LocalFiles(data_folder()).recall().last_solo_rules() or Rules()
    # Whoever writes a rule's own key has read its default, and is changing Classic.
    in_shorthand = _SOFT_17 not in typed.lower().replace("-", "_")
    if (
        in_shorthand
        and {"decks", _SOFT_17} <= values.keys()
        and not _SETTLES_THE_PEEK & values.keys()
    ):
        raise OptionError(_AMBIGUOUS)
    return make_rules(values)


def rules_in_words(rules: Rules, *, counted: bool = False) -> str:
    """Each rule that bears on the chart or the edge, or with `counted` on a counted game too."""
    peeks = {
        (True, True): "peeks",
        (True, False): "peeks only on an Ace",
        (False, True): "peeks only on a 10",
        (False, False): "does not peek",
    }[rules.peek_on_ace, rules.peek_on_ten]
    aces = {"one_card": "split Aces get one card", "hit_only": "split Aces cannot double"}
    parts = [
        rules.spanish_21 and "Spanish 21",
        f"{rules.decks} deck{'s' * (rules.decks > 1)}",
        counted and (f"{rules.penetration}% dealt" if rules.penetration else "always shuffled"),
        f"dealer {'hits' if rules.dealer_hits_soft_17 else 'stands on'} soft 17 and {peeks}",
        f"pays {rules.blackjack_pays}",
        rules.even_money and rules.blackjack_pays != "3:2" and "even money",
        counted and f"{'' if rules.insurance else 'no '}insurance",
        f"{rules.surrender.replace('none', 'no')} surrender",
        f"double {'any total' if rules.double_on == 'any' else rules.double_on} "
        f"{'and' if rules.double_after_split else 'but not'} after splits",
        f"split to {rules.resplits + 2} hands",
        aces.get(rules.split_aces),
        rules.resplit_aces and rules.resplits and "resplit Aces",
        rules.charlie and f"{rules.charlie} cards win",
        rules.bonus_hands and "bonus hands",
        rules.second_chances and "second chances",
    ]
    name = (preset_name(rules) or "rules").capitalize()
    return f"{name}: {', '.join(part for part in parts if isinstance(part, str))}."
