import asyncio
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from holecard_client.cli import main
from holecard_client.console.local_files import KnownServer, LocalFiles
from holecard_common.paths import data_folder
from holecard_protocol import __version__
from holecard_server.config.settings import Settings
from holecard_server.server import Server
from tests.client.recording import (
    CREDITS,
    assert_replays,
    lines_of,
    recording,
    run_verify,
    seed_everything,
)
from tests.support import serving

# Written in format 1, which must stay readable: two shoes, the first of which ran dry.
HANDS = Path(__file__).parents[2] / "data" / "hands.jsonl"
SUMMARY = "2 shoes: 2 verified, 0 consistent, 0 unrevealed, 0 FAILED.\n"
OTHER = "ab" * 32


def check(lines, *args):
    return run_verify("-", *args, input="".join(json.dumps(line) + "\n" for line in lines))


def first(lines, key):
    return next(line for line in lines if key in line)


def test_a_stored_history_verifies_and_replays():
    result = CliRunner().invoke(main, ["verify", str(HANDS)])
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.endswith("came from its seed and your entropy.\n" + SUMMARY)
    assert_replays(HANDS)


def test_json():
    lines = lines_of(HANDS)
    report = json.loads(check(lines[:-1], "--json").stdout)
    seen = len(lines[-2]["cards"].split())
    assert report.pop("shoes")[1] == {
        "table": lines[0]["table"],
        "code": lines[0]["code"],
        "shoe": 2,
        "status": "unrevealed",
        "cards": seen,
        "sentence": "Shoe 2 is unrevealed: without its seed, "
        f"the {seen} cards that you saw cannot be checked.",
    }
    counts = {"verified": 1, "consistent": 0, "unrevealed": 1, "FAILED": 0}
    assert report == {"counts": counts, "damaged": [], "cut_off": []}


def test_version():
    assert run_verify("--version").stdout == f"holecard {__version__}\n"


def swap_cards(lines):
    deal = first(lines, "seats")
    a, b, *rest = deal["cards"].split()
    deal["cards"] = " ".join([b, a, *rest])


def leave_out_entropy(lines):
    for line in lines:
        for share in line.get("shares", ()):
            share.pop("entropy", None)


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (swap_cards, "card 1 of round 1 was"),
        (lambda lines: first(lines, "seed").update(seed=OTHER), "its seed is not the one"),
        (leave_out_entropy, "and should have been"),
        (lambda lines: lines[0].update(entropy=OTHER), "your entropy is not among its pledges"),
        (lambda lines: first(lines, "seats").update(position=1), "skipped or dealt twice"),
        (lambda lines: first(lines, "refills").update(refills=[0]), "changed the point"),
        (lambda lines: lines[0].update(breach="of a later release"), "broke the rules"),
    ],
)
def test_a_failed_shoe_exits_1(tamper, reason):
    lines = lines_of(HANDS)
    tamper(lines)
    result = check(lines)
    assert result.exit_code == 1
    assert "Shoe 1 FAILED its check: " in result.stdout and reason in result.stdout


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda seat: seat.update(net=5), "Ana's net is recorded as +5, and should be -5."),
        (lambda seat: seat.update(net=-5.01), "Ana's net is recorded as -5.01"),
        (lambda seat: seat.pop("net"), "Ana's net is recorded as none"),
        (lambda seat: seat.update(bet=50), "and should be -50."),
        (
            lambda seat: seat["hands"][0].update(outcome="win"),
            "Ad 6d win, and should be Ad 6d lose",
        ),
        (lambda seat: seat["hands"][0].update(cards=["Ad", "9d"]), "recorded as Ad 9d lose"),
        (lambda seat: seat["hands"].append(seat["hands"][0]), "Ad 6d lose, Ad 6d lose"),
        (lambda seat: seat.update(actions=["split"]), "do not make a round"),
    ],
)
def test_a_round_that_was_paid_wrong_is_named(tamper, reason):
    lines = lines_of(HANDS)
    tamper(lines[2]["seats"][0])
    result = check(lines)
    assert result.exit_code == 1 and reason in result.stdout
    assert "Table UQQM: Round 1 was paid wrong: " in result.stdout
    assert result.stdout.endswith(SUMMARY + "1 round was paid wrong.\n")
    result = check(lines, "--json")
    (wrong,) = json.loads(result.stdout)["paid_wrong"]
    assert (result.exit_code, wrong["round"], wrong["line"], wrong["code"]) == (1, 1, 3, "UQQM")


def test_words_that_were_retyped_are_no_wrong_payout():
    lines = lines_of(HANDS)
    seat = lines[2]["seats"][0]
    seat |= {"name": None, "actions": ["ｓｔａｎｄ."], "net": "-5.0"}
    seat["hands"] = [{"cards": ["A♦", "6D"], "outcome": "Lose"}]
    assert check(lines).exit_code == 0


def test_every_seat_and_the_dealer_are_checked():
    lines = lines_of(HANDS)
    rounds = [line for line in lines if "seats" in line]
    rounds[0]["dealer"][0] = "2c"
    rounds[-1]["seats"][-1]["net"] += 1
    assert check(lines).stdout.endswith("2 rounds were paid wrong.\n")


def test_the_order_of_lines_repeats_and_new_keys_do_not_matter():
    lines = [line | {"later": [1]} for line in lines_of(HANDS)]
    result = check(lines[::-1] + lines)
    assert sorted(result.stdout.splitlines()) == sorted(run_verify(HANDS).stdout.splitlines())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    data = HANDS.read_text().replace("\n", "\r\n\r\n").encode(encoding)
    assert run_verify("-", input=data).stdout.endswith(SUMMARY)


@pytest.mark.parametrize("number", [float, str])
def test_numbers_as_another_tool_wrote_them(number):
    lines = [json.loads(line, parse_int=number) for line in HANDS.read_text().splitlines()]
    assert check(lines).stdout.endswith(SUMMARY)


def test_a_last_line_cut_anywhere_is_only_a_warning():
    start, *_, last = HANDS.read_text().splitlines(keepends=True)
    for line in (last, json.dumps(first(lines_of(HANDS), "seats") | {"time": "Zoë😀", "x": -1.5})):
        for length in [*range(1, len(line) - 1, 17), *range(len(line) - 30, len(line) - 1)]:
            result = run_verify("-", input=start + line[:length])
            assert (result.exit_code, result.stderr) == (
                0,
                "Line 2 was not checked. It was cut off.\n",
            )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "It is in format 2, and this Holecard reads format 1."),
        ({"cards": "As Zz\x1b[2J"}, "is not a card."),
        ({"position": "first"}, 'Its `position` cannot be "first": it takes a whole number.'),
        ({"rules": {"decks": 99}}, "Its `rules.decks` cannot be 99: it takes 1 to 8."),
        ({"seed": "AB"}, 'Its `seed` cannot be "AB": it takes 64 hex digits'),
        ({"shares": [{"seat": 0}]}, "Its `shares[0]` has no `pledge`."),
        ({"seats": [{"actions": [], "hands": [], "net": "a lot"}]}, "`seats[0].net` cannot be"),
        ({"seats": [{"actions": [], "hands": [], "net": "NaN"}]}, "is not a number"),
        ({"dealer": {"up": "As"}}, "Its `dealer` cannot be an object: it takes a list of words."),
        ({"later": "x" * 2**20}, "It is longer than the limit of 1 MiB."),
        ({"rules": {"spanish_21": True, "charlie": 5}}, "cannot be combined"),
        ({"round": None}, "cards without their `round`"),
    ],
)
def test_a_damaged_line_is_named_and_the_rest_are_checked(change, message):
    lines = lines_of(HANDS)
    lines[2] |= change
    result = check(lines)
    assert result.exit_code == 2
    assert result.stderr.startswith("Line 3 was not checked. ") and message in result.stderr
    assert "Expected" not in result.stderr and "$" not in result.stderr
    assert "\x1b" not in result.output and result.stdout.endswith(SUMMARY)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "It is empty."),
        (b'{"format', "It is cut off."),
        (b"\x89PNG\r\n\x1a\n\xff\x00", "Line 1: It is not one JSON object."),
        (b"[" * 100_000, "Line 1: It is not one JSON object."),
        (b'{"cards": "As 9d Kh 5c", "seats": [{}]}', "Line 1: It has no `format`"),
    ],
    ids=["empty", "cut", "picture", "deep", "deal"],
)
def test_a_file_that_is_no_history(tmp_path, data, message):
    (path := tmp_path / "hands").write_bytes(data)
    result = run_verify(path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"hands holds no hand history. {message}" in result.stderr


def test_a_servers_text_stays_text():
    assert "\x1b" not in check([line | {"code": "\x1b[2JK7"} for line in lines_of(HANDS)]).stdout


KEYS = sorted({key for line in lines_of(HANDS) for key in line} | {"loose", "finished", "breach"})
VALUES = st.sampled_from(
    [None, -1, 0, 53, 10**30, "", "??", "As", OTHER, True, [], [-5], [9, 9], {}]
)


@settings(max_examples=150)
@given(
    st.integers(0, len(lines_of(HANDS)) - 1),
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2),
)
def test_no_damage_ends_in_a_traceback(index, changes):
    lines = lines_of(HANDS)
    lines[index] |= changes
    assert " shoes: " in check(lines).stdout


async def test_fetch_adds_the_seed_of_a_shoe_that_was_left(tmp_path, monkeypatch):
    seed_everything(monkeypatch)
    path = tmp_path / "hands.jsonl"
    async with serving() as server:
        fetch = (run_verify, path, "--fetch", server.address)
        async with recording(server, tmp_path / "ana") as ana:
            async with recording(server, path) as ben:
                await ben.join((await ana.create(CREDITS)).code)
                await asyncio.gather(ana.play(1), ben.play(1))
            assert "1 unrevealed" in (await asyncio.to_thread(*fetch)).stdout
        assert "1 unrevealed" in run_verify(path).stdout
        assert "1 verified" in (await asyncio.to_thread(*fetch)).stdout
    assert "1 verified" in run_verify(path).stdout
    assert_replays(path)


@settings(max_examples=100)
@given(
    st.dictionaries(
        st.sampled_from(["seat", "name", "bet", "credits", "net", "actions", "hands"]),
        VALUES | st.sampled_from(["1e999999", "sNaN", float("inf"), "\ud800", ["hit"]]),
        min_size=1,
        max_size=2,
    )
)
def test_no_damage_to_a_seat_ends_in_a_traceback(changes):
    lines = lines_of(HANDS)
    lines[2]["seats"][0] |= changes
    result = check(lines)
    assert " shoes: " in result.stdout and "codec" not in result.output


async def test_fetch_gives_a_host_the_passphrase_that_the_console_remembers():
    async with Server(Settings(port=0, store="memory"), invitation_only=True) as server:
        address = f"127.0.0.1:{server.port}"
        fetch = (check, lines_of(HANDS), "--fetch", address)
        assert "needs a password" in (await asyncio.to_thread(*fetch)).stderr
        known = KnownServer(address, "Ben", passphrase=server.passphrase)
        LocalFiles(data_folder()).remember_server(known)
        assert (await asyncio.to_thread(*fetch)).stdout.endswith(SUMMARY)


def test_fetch_from_a_wrong_address():
    result = run_verify(HANDS, "--fetch", "not an address")
    assert result.exit_code == 2 and "is not an address" in result.stderr
