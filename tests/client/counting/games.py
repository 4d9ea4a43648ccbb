"""The counted games of tests/data, as the simulator takes them."""

import json
from pathlib import Path

from holecard_client.counting.counts import read_count
from holecard_client.counting.indices import read_indices
from holecard_client.counting.ramps import Ramp
from holecard_client.counting.simulation import make_game
from holecard_protocol.rules import make_rules

_LINES = (Path(__file__).parents[2] / "data/counting.jsonl").read_text().splitlines()
GAMES = {game["id"]: game for game in map(json.loads, _LINES)}


def game_and_ramp(written):
    lines = ["{hand} v {up} {move} {at}".format(**index) for index in written["indices"]]
    if written["insurance_at"] is not None:
        lines.append(f"insurance {written['insurance_at']}")
    game = make_game(
        make_rules(written["rules"]),
        written["chart"],
        read_count(written["count"]["name"]),
        written["count"]["decks_left"],
        read_indices("\n".join(lines)) if lines else "none",
        written["seats"],
    )
    return game, Ramp(written["bets"]["below"], tuple(map(tuple, written["bets"]["from"])))
