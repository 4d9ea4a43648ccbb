import os
from types import SimpleNamespace

from holecard_client.coach.record import Tally
from holecard_client.ssh.records import Records, VisitorFiles

LIMITS = SimpleNamespace(ssh_record_bytes=100_000, ssh_records_bytes=250_000)
ANA, BEN, CY = (bytes([number]) * 32 for number in range(3))


def visit(records, key, size):
    folder = records.open(key, LIMITS)
    folder.mkdir(exist_ok=True)
    (folder / "record.db").write_bytes(bytes(size))
    records.close(folder)
    return folder


def test_a_folder_in_use_counts_as_full(tmp_path):
    records = Records(tmp_path)
    ana = records.open(ANA, LIMITS)
    assert records.open(BEN, LIMITS) not in (ana, None)
    assert records.open(CY, LIMITS) is None
    assert records.open(ANA, LIMITS) == ana  # a second console of hers takes no more
    records.close(ana)
    assert records.open(CY, LIMITS) is None
    records.close(ana)
    assert records.open(CY, LIMITS)
    assert list(tmp_path.iterdir()) == []


async def test_what_is_on_disk_counts_after_a_restart_until_it_expires(tmp_path):
    ana = visit(Records(tmp_path), ANA, 90_000)
    ben = visit(Records(tmp_path), BEN, 90_000)
    (tmp_path / "notes").mkdir()
    records = Records(tmp_path)
    await records.sweep(unused_s=3600)
    assert records.open(CY, LIMITS) is None
    for old in (ana, tmp_path / "notes"):
        os.utime(old, (0, 0))
    await records.sweep(unused_s=3600)
    assert records.open(CY, LIMITS)
    assert set(tmp_path.iterdir()) == {ben, tmp_path / "notes"}


def test_a_record_stops_growing_on_disk_at_its_limit(tmp_path):
    record = VisitorFiles(tmp_path, 131_072).record()
    for _ in range(10):
        record.add(Tally(stacks=[10**15] * 999))
    assert len(record.stats().stacks) > 9000
    assert 32_768 < (tmp_path / "record.db").stat().st_size <= 65_536


def test_a_visitor_is_never_warned_of_a_path(tmp_path, capfd):
    (tmp_path / "console.json").write_text("{")
    for files in (VisitorFiles(None, 2**20), VisitorFiles(tmp_path, 2**20)):
        files.remember(name="Ana")
        assert files.warnings == [] and files.open_hands() is None
    assert capfd.readouterr().out.count("was damaged") == 1  # the operator is


def test_a_visitors_damaged_record_is_set_aside_and_only_the_operator_is_told(tmp_path, capfd):
    files = VisitorFiles(tmp_path, 2**20)
    files.record().add(Tally(stacks=[0x5A5A5A5A]))
    path = tmp_path / "record.db"
    path.write_bytes(path.read_bytes().replace(b"ZZZZ", b"ZZZ["))
    files.record().add(Tally(stacks=[7]))
    assert (files.record().stats().stacks, files.warnings) == ([7], [])
    assert "record.db was damaged" in capfd.readouterr().out
