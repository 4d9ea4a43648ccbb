import itertools
import json
import os
import stat

import pytest

from holecard_client.console.local_files import KnownServer, LocalFiles
from holecard_common.address import parse_address


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "holecard"


def test_a_token_goes_with_its_name_and_address_alone(folder):
    LocalFiles(folder).save_token("cards.example:2121", "Zoë", "secret")
    files = LocalFiles(folder)
    assert files.token("cards.example:2121", "ZOE\u0308") == "secret"
    assert files.token("cards.example:2122", "Zoë") is None
    assert files.token("tls://cards.example:2121", "Zoë") is None
    assert files.token("cards.example:2121", "Zoe") is None


def test_every_file_is_private_and_carries_a_version(folder):
    files = LocalFiles(folder)
    files.save_token("a:1", "Ana", "secret")
    files.remember(name="Ana")
    files.open_hands().close()
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in files] == [0o600] * 3
    assert [json.loads(path.read_text())["version"] for path in folder.rglob("*.json")] == [1, 1]


def test_two_consoles_keep_what_the_other_saved(folder):
    one, other = LocalFiles(folder), LocalFiles(folder)
    one.recall()
    other.save_token("a:1", "Ben", "ben's")
    other.remember_server(KnownServer("a:1", "Ben"))
    one.save_token("a:1", "Ana", "ana's")
    one.remember_server(KnownServer("b:1", "Ana"))
    assert [other.token("a:1", name) for name in ("Ana", "Ben")] == ["ana's", "ben's"]
    assert [server.address for server in other.recall().servers] == ["b:1", "a:1"]
    names = [one.recall().known(parse_address(each)).name for each in ("a:1", "tcp://a:1", "a:2")]
    assert names == ["Ben", "Ben", ""]


@pytest.mark.parametrize(
    "damage", [b"", b"{", b"\xff\xfe\x00", b"[]", b'{"version": 1, "name": 5}', b"[" * 100_000]
)
def test_damaged_settings_are_kept_aside(folder, damage):
    folder.mkdir()
    (folder / "console.json").write_bytes(damage)
    files = LocalFiles(folder)
    files.remember(name="Ana")
    assert files.recall().name == "Ana"
    assert [path.read_bytes() for path in folder.glob("*.damaged-*")] == [damage]
    assert "damaged" in files.warnings[0]


def test_settings_from_a_newer_release_are_left_alone(folder):
    folder.mkdir()
    (folder / "console.json").write_text('{"version": 2}')
    files = LocalFiles(folder)
    files.remember(name="Ana")
    assert (folder / "console.json").read_text() == '{"version": 2}'
    assert "newer" in files.warnings[0]


def test_rules_that_no_longer_make_sense_are_passed_over(folder):
    files = LocalFiles(folder)
    files.remember(rules={"decks": 99})
    assert files.recall().last_rules() is None


def test_hands_are_pruned_only_when_old_and_many_and_not_renamed(folder):
    (folder / "hands").mkdir(parents=True)
    runs = [folder / "hands" / f"2020-01-01-{run:06}-7.jsonl" for run in range(103)]
    renamed = folder / "hands" / "0-cheated.jsonl"
    for path in [*runs, renamed]:
        path.touch()
        os.utime(path, (0, 0))
    runs[1].touch()
    LocalFiles(folder).open_hands().close()
    assert [path for path in [*runs, renamed] if not path.exists()] == [runs[0], runs[2]]


def test_a_folder_that_cannot_be_made_is_one_warning(folder):
    folder.write_text("in the way")
    files = LocalFiles(folder / "inside")
    assert not files.save_token("a:1", "Ana", "secret")
    assert files.open_hands() is None
    assert not files.can_save()
    assert files.recall().name is None
    assert len(files.warnings) == 1


def test_any_flipped_bit_of_the_bankroll_is_harmless_or_sets_the_file_aside(tmp_path):
    path = tmp_path / "bankroll.json"
    LocalFiles(tmp_path).save_bankroll(12_345, b"a hand")
    sound = path.read_bytes()
    for place, bit in itertools.product(range(len(sound)), range(8)):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 1 << bit]) + sound[place + 1 :])
        files = LocalFiles(tmp_path)
        if found := files.bankroll():
            assert (found, files.warnings) == ((12_345, b"a hand"), [])
        else:
            assert files.warnings[0].startswith("bankroll.json was damaged")
