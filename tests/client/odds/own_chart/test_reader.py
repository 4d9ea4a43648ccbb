import json
import re
from pathlib import Path

import pytest

from holecard_client.odds.chart import chart_lines
from holecard_client.odds.own_chart.reader import read_chart
from holecard_protocol.options import OptionError
from holecard_protocol.rules import Rules, make_rules

GAMES = (Path(__file__).parents[3] / "data/counting.jsonl").read_text().splitlines()
CHART = json.loads(GAMES[-1])["chart"]  # it has every kind of cell
RULES = make_rules({"preset": "vegas"})
NO_DAS = make_rules({"preset": "vegas", "double_after_split": False})
UPS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "A"]
WORDS = "Two Three Four Five Six Seven Eight Nine Ten Jack Queen King Ace"


def grid(kind, label="{n}", sep=",", corner="", cell=str, without=("21",)):
    """`label` is given a row's name as `n`, and as `c` the card that goes with a soft Ace."""
    rows = [
        [label.format(n=n, c=int(n) - 11 if kind == "soft" else n.replace("10", "T"))]
        + [cell(each) for each in row.split()]
        for n, row in CHART[kind].items()
        if n not in without
    ]
    return [sep.join(row) for row in [[corner, *UPS], *rows]]


def one_grid(soft="A{c}", pair="{n}{n}", hard="{n}", **how):
    return grid("hard", hard, **how) + grid("soft", soft, **how)[1:] + grid("pair", pair, **how)[1:]


def foreign(cell):
    return {"Dh": "D", "Ds": "D", "Uh": "R", "Us": "Rs", "Uph": "Rp"}.get(cell, cell[0])


def thirteen_columns(line):
    *rest, ten, ace = line.split(",")
    return ",".join([*rest, *[ten] * 4, ace])


def ace_first(line):
    label, *cells, ace = line.split(",")
    return ",".join([label, ace, *cells])


def beside(*grids):
    rows = range(max(map(len, grids)))
    return [",,".join(each[n] if n < len(each) else "," * 10 for each in grids) for n in rows]


TITLED = [grid(kind, corner=kind) for kind in ("soft", "hard", "pair")]
FORMS = {
    "ours, in colour": ["Dealer hits soft 17, 6 decks", *chart_lines(CHART)],
    "with a legend": [*one_grid(), "H hit  S stand  D double  P split  U surrender"],
    "our JSON": [json.dumps({"chart": CHART})],
    "one grid": ["Dealer hits soft 17", "", *one_grid(cell=foreign)],
    "semicolons": one_grid("A,{c}", "{n},{n}", sep=";", cell=str.lower),
    "spaces": one_grid("A-{c}", "{c}-{c}", sep="   ", corner="#"),
    "tabs": one_grid("s{n}", "p{n}", "h{n}", sep="\t"),
    "quotes": one_grid('"A,{c}"', '"{n},{n}"', cell=lambda cell: cell.replace("Uh", "Sr")),
    "two columns of labels": one_grid("soft,{n}", "pair,{n}", "hard,{n}", corner="kind,total"),
    "upwards": one_grid()[:1] + one_grid()[:0:-1],
    "Aces first": map(ace_first, one_grid()),
    "words": ["#," + WORDS.replace(" ", ","), *map(thirteen_columns, one_grid()[1:])],
    "titles": [
        "Pair splitting",
        *grid("pair"),
        "Soft totals",
        *grid("soft"),
        "HARD",
        *grid("hard"),
    ],
    "no titles": [*grid("hard"), *grid("soft"), *grid("pair")],
    "side by side": beside(*TITLED),
    "ranges": [
        *one_grid(without=("18", "19", "20", "21")),
        *("4-8" + ",H" * 10, "18+" + ",S" * 10, "s20+" + ",S" * 10),
        *grid("soft", "A{c}")[6:8],
    ],
    "yes and no": [
        *grid("hard"),
        *grid("soft", "A{c}"),
        *grid(
            "pair",
            "{c}{c}",
            cell=lambda cell: {"P": "y", "U": "Rp"}.get(cell[0], "n"),
            without=("5", "10"),
        ),
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_a_chart_is_read_in_any_of_its_usual_forms(form):
    assert read_chart("\r".join(FORMS[form]), RULES) == CHART


def changed(pattern, replacement, **how):
    return re.sub(pattern, replacement, "\n".join(one_grid(**how)), flags=re.MULTILINE)


def test_without_doubling_after_a_split_ph_splits_only_in_our_own_charts():
    assert read_chart("\n".join(one_grid()), NO_DAS)["pair"]["2"].startswith("Ph Ph Ph")
    theirs = changed("^22,P,P", "22,Ph,Ph", cell=foreign)
    assert read_chart(theirs, NO_DAS)["pair"]["2"].startswith("H H Ph")
    assert read_chart(theirs, RULES) == CHART


@pytest.mark.parametrize(
    ("text", "rules", "cause"),
    [
        (changed("^12,H,H", "12,H,H/S"), RULES, "Row hard 12, column 3: 'H/s' is not a move"),
        (changed("^12,H,H", "12,H,"), RULES, "Row hard 12, column 3: an empty cell"),
        (changed("^16,S", "16,P"), RULES, "Row hard 16, column 2: 'P' is for a pair"),
        (changed("^22,Ph", "22,P"), NO_DAS, "Row pair 2, column 3: 'Ph' may mean split, or"),
        (
            changed(",P", ",S", cell=lambda c: foreign(c)[0]),
            RULES,
            "column 2: 'S' may mean split or",
        ),
        (changed("Uph", "R"), Rules(), "Row pair 8, column A: 'R' may mean"),
        (changed("^14,.*", ""), RULES, "no row for hard 14"),
        (changed("^14,", "12,"), RULES, "Hard 12 against 2 is given twice"),
        (changed("^14,", "14,S,"), RULES, "Line 11: Row 14 does not have 10 cells"),
        (changed("^88,", "8-Aug,"), RULES, "'8-aug' is not a hand"),
        (changed("^,2.*", ""), RULES, "name the dealer's cards"),
        ("Shopping: 2 eggs", RULES, "holds no chart"),
        ("1 " * 60_000, RULES, "more than 50,000 words"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_may_mean_two_things_is_refused_by_its_place(text, rules, cause):
    with pytest.raises(OptionError, match=cause):
        read_chart(text, rules)
