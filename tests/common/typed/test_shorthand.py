import pytest

from holecard_common.files import read_toml
from holecard_common.typed.rule_names import as_rules, is_rule, read_rules, read_shorthand
from holecard_common.typed.shorthand import split_shorthand
from holecard_protocol.options import OptionError
from holecard_protocol.rules import PRESETS, Rules, changes, make_rules

H17 = {"dealer_hits_soft_17": True}
PEEKS = {"peek_on_ace": True, "peek_on_ten": True}
SIX_TO_FIVE = {"blackjack_pays": "6:5"}


@pytest.mark.parametrize(
    ("rules", "spellings"),
    [
        (H17, "H17|h-17|Ｈ１７|hit soft 17|H17=yes|S17=no|soft17=hit|dealer_hits_soft_17"),
        ({"dealer_hits_soft_17": False}, "S17|no H17|not H17|H17 off"),
        ({"dealer_hits_soft_17": False}, "h17 = off|dealer stands on soft 17"),
        ({"double_after_split": True}, "DAS|das=true"),
        ({"double_after_split": False}, "NDAS|non-DAS|without DAS|DAS off|no double after split"),
        ({"double_after_split": False}, "nDAS|No DAS|noDAS|das=no|no-double-after-split"),
        ({"surrender": "late"}, "LS|late surrender|surrender=LS|surrender=Late."),
        ({"double_after_split": False}, "w/o DAS|W/O DAS|wo DAS|DAS not allowed|DAS: no|DAS-off"),
        ({"double_after_split": False}, "!DAS|n-DAS|DAS (no)|no doubling after splitting"),
        ({"surrender": "none"}, "NLS|nLS|NES|LS not allowed|LS is not offered|LS isn't allowed"),
        ({"surrender": "none"}, "surrender not allowed|w/o surrender|surrender off|LS disabled."),
        ({"surrender": "none"} | H17, "LS off H17|H17 but no LS|no LS/H17|H17/LS off|H17 w/o LS"),
        ({"surrender": "late"} | H17, "H17 with LS|H17 w/ LS|H17 and LS|LS allowed, H17"),
        ({"double_after_split": False, "resplit_aces": False}, "no DAS/no RSA|DAS off/RSA off"),
        ({"double_after_split": False, "resplit_aces": True}, "no DAS, RSA|RSA no DAS|RSA/no DAS"),
        ({"dealer_hits_soft_17": False}, "dealer doesn't hit soft 17|does not hit soft 17"),
        ({"resplit_aces": False}, "no resplitting aces|cannot re-split aces"),
        ({"resplits": 0}, "NRS|no resplit|no re-splitting"),
        ({"split_aces": "one_card"}, "NHSA|no HSA|no hitting split aces"),
        ({"insurance": False}, "no insurance|insurance not offered|no-insurance"),
        ({"preset": "spanish"}, "spanish 21|Spanish21|Spanish-21|spanish_21|preset=spanish 21"),
        ({"preset": "spanish"} | H17, "Spanish 21 H17|H17, spanish 21"),
        ({"spanish_21": True}, "spanish_21=true"),
        ({"surrender": "early"}, "ES"),
        ({"surrender": "none"}, "NS|no LS|no late surrender|no surrender|LS=no"),
        ({"resplit_aces": True}, "RSA"),
        ({"resplit_aces": False}, "NRSA|no RSA|no resplit aces"),
        (SIX_TO_FIVE, "6:5|6/5|6 to 5|BJ 6:5|blackjack_pays=1.2|payout=1,2|blackjack=6:5"),
        ({"blackjack_pays": "3:2"}, "3:2|blackjack_pays=1.5|blackjack_pays=1.50"),
        ({"blackjack_pays": "1:1"}, "1:1|blackjack_pays=1|blackjack_pays=even money"),
        ({"decks": 2}, "2d|2 decks|2-deck|DD|double deck|decks=2D|decks=double|decks=2.0|decks:2"),
        ({"double_on": "9-11"}, "D9|double_on=9,10,11|double_on=9, 10, 11|double=9/10/11"),
        ({"double_on": "10-11"}, "D10|double_on=10,11|double_on=10 or 11"),
        ({"double_on": "10-11"}, "double_on=10+11|double_on=[10, 11]"),
        ({"double_on": "any"}, "DA2|DOA|double_on=any two"),
        (PEEKS, "peek|peek=yes"),
        (dict.fromkeys(PEEKS, False), "ENHC|no peek|peek=no"),
        ({"peek_on_ace": True, "peek_on_ten": False}, "peek=ace"),
        ({"resplits": 2}, "max_hands=4|Max Hands = 4|SP4|SPL3"),
        ({"penetration": 50}, "penetration=0.5|pen=50%|50%|50% pen|penetration 50"),
        ({"resplit_aces": True, "resplits": 2}, "RSA4|RSA SP4."),
        (PEEKS | H17, "peek H17"),
        (SIX_TO_FIVE, "blackjack 6:5|blackjack pays 6∶5"),
        ({"charlie": 5}, "5-card Charlie"),
        ({"preset": "vegas"} | H17 | SIX_TO_FIVE, "Vegas, H17/6:5|preset=vegas H17 6:5"),
        ({"decks": 2} | H17 | PEEKS, "decks=2 H17 peek=yes|H17,decks=2,peek|(2D; H17; peek)"),
        ({"decks": 2} | H17, "decks=2,H17"),
        ({"double_on": "9-11"} | SIX_TO_FIVE, "double_on=9,10,11, 6:5"),
    ],
)  # fmt: skip
def test_a_rule_as_players_write_it(rules, spellings):
    read = {text: read_shorthand(text) for text in spellings.split("|")}
    assert read == dict.fromkeys(read, rules)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("H17 S17", "dealer_hits_soft_17 is set twice"),
        ("9D", "decks cannot be 9"),
        ("7:5", "blackjack_pays cannot be '7:5'"),
        ("blackjack_pays=2", "it takes 3:2, 6:5 or 1:1"),
        ("max_hands=5", "max_hands cannot be 5: it takes 2 to 4"),
        ("double_on=9,11", "it takes any, 9-11 or 10-11"),
        ("surrender=yes", "it takes none, late or early"),
        ("decks=H17", "decks cannot be"),
        ("H17=maybe", "true or false"),
        ("2D=no", "cannot be turned off"),
        ("no 6:5", "'no 6:5' does not say"),
        ("no DAS/RSA", "one rule or both"),
        ("6D w/o DAS or LS", "one rule or both"),
        ("DAS and RSA not allowed", "one rule or both"),
        ("DAS no RSA yes", "does not say"),
        ("no LS off", "does not say"),
        ("surrender", "It takes none, late or early"),
        ("6D ES10", "'ES10' is not a rule here"),
        ("early surrender vs 10", "is not a rule here"),
        ("H18", "not as 'H18'.$"),
        ("OBO", "'OBO' is not a rule here"),
        ("insurence", "Did you mean insurance"),
    ],
)
def test_what_is_no_rule_is_named(text, says):
    with pytest.raises(OptionError, match=says):
        as_rules(text)


def test_the_work_of_reading_rules_is_bounded():
    with pytest.raises(OptionError, match="no rule called 'H17'"):
        make_rules({"H17": True})  # as a server reads them
    with pytest.raises(OptionError, match="at most 100 keys"):
        as_rules({"H17" + " " * spaces: True for spaces in range(101)})
    with pytest.raises(OptionError, match="inside rules"):
        as_rules({"rules": {"rules": {}}})


def test_a_program_may_name_rules_in_three_ways():
    wanted = Rules(**changes(PRESETS["vegas"]), decks=2, dealer_hits_soft_17=True)
    assert as_rules(wanted) is wanted
    assert as_rules({"preset": "vegas", "decks": 2, "H17": True}) == wanted
    assert as_rules({"Preset": "Vegas", "rules": ["2D", "H17"]}) == wanted
    assert as_rules("vegas 2D H17") == wanted
    assert as_rules({"blackjack_pays": 1.2, "double_on": [9, 10, 11], "max_hands": 3}) == Rules(
        blackjack_pays="6:5", double_on="9-11", resplits=1
    )


@pytest.mark.parametrize(
    ("text", "name", "rules", "doubtful"),
    [
        ("Fri vegas H17 6:5", "Fri vegas", H17 | SIX_TO_FIVE, []),
        ("h17 Friday night", "Friday night", H17, []),
        ("Fri (2D, H17) late", "Fri late", {"decks": 2} | H17, []),
        ("Blackjack 6:5", "Blackjack", SIX_TO_FIVE, []),
        ("Fri 2d", "Fri", {"decks": 2}, []),
        ("LS Friday", "Friday", {"surrender": "late"}, []),
        ("Fri no das", "Fri", {"double_after_split": False}, []),
        ("Fri no LS", "Fri", {"surrender": "none"}, []),
        ("No H17 Friday", "Friday", {"dealer_hits_soft_17": False}, []),
        ("Fri DAS off", "Fri", {"double_after_split": False}, []),
        ("Fri H17 no DAS", "Fri", H17 | {"double_after_split": False}, []),
        ("No Surrender", "No Surrender", {}, ["No Surrender"]),
        ("No Limit LS", "No Limit", {"surrender": "late"}, []),
        ("Fri NLS", "Fri", {"surrender": "none"}, []),
        ("Fri LS Not Allowed", "Fri", {"surrender": "none"}, []),
        ("Fri H17 w/o DAS", "Fri", H17 | {"double_after_split": False}, []),
        ("Fri no resplit aces", "Fri", {"resplit_aces": False}, []),
        ("Nodes H17", "Nodes", H17, []),
        ("Notes H17", "Notes", H17, []),
        ("nods H17", "nods", H17, []),
        ("nones H17", "nones", H17, []),
        ("Das Boot H17", "Das Boot", H17, []),
        ("DAS BOOT", "DAS BOOT", {}, ["DAS"]),
        ("3D Club", "3D Club", {}, ["3D"]),
        ("Sneak peek", "Sneak peek", {}, ["peek"]),
        ("Lunch 1:30", "Lunch 1:30", {}, []),
        ("Mon 9-5 H17", "Mon 9-5", H17, []),
        ("Ana's, (late)", "Ana's, (late)", {}, []),
    ],
)
def test_only_unmistakable_shorthand_leaves_a_tables_name(text, name, rules, doubtful):
    assert split_shorthand(text)[:3] == (name, rules, doubtful)


def test_a_line_of_a_file_means_what_it_would_after_the_flag():
    for line in ("spanish 21", "LS not allowed", "H17 w/o DAS", "insurance", "vegas", "6:5"):
        assert read_rules(read_toml(line.encode(), is_rule)) == read_shorthand(line)


@pytest.mark.parametrize(
    "words",
    ["excluding DAS", "excl. DAS", "disable DAS", "kein DAS", "DAS 0", "DAS N", "DAS ❌", "~DAS"],
)
def test_no_way_of_saying_no_leaves_a_rule_on(words):
    try:
        assert split_shorthand(f"Friday H17 {words}").rules["double_after_split"] is False
    except OptionError as error:
        assert "write no DAS" in str(error)


@pytest.mark.parametrize("words", ["no splits", "no doubling", "no split aces", "-DAS"])
def test_a_denial_that_sets_nothing_is_refused(words):
    with pytest.raises(OptionError, match="is not a rule here"):
        split_shorthand(f"Friday H17 {words}")
