import errno
import os

import pytest

from holecard_common.saving import whole_file


def fail(number):
    def call(*_):
        raise OSError(number, os.strerror(number))

    return call


def test_a_file_appears_only_once_it_is_whole_and_is_private(tmp_path):
    path = tmp_path / "new" / "key"
    with whole_file(path) as draft:
        draft.write_text("secret")
        assert not path.exists()
    assert path.read_text() == "secret"
    assert list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode & 0o077 == path.parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("before", [{}, {"key": "old"}])
def test_a_full_disk_leaves_things_as_they_were(tmp_path, monkeypatch, before):
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "fsync", fail(errno.ENOSPC))
    with pytest.raises(OSError, match="No space"), whole_file(tmp_path / "key", replace=True) as d:
        d.write_text("new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("has_links", [True, False])
def test_of_two_that_make_one_file_the_first_to_finish_wins(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", fail(errno.EPERM))
    path = tmp_path / "key"
    with pytest.raises(FileExistsError), whole_file(path) as slow:
        slow.write_text("slow")
        with whole_file(path) as quick:
            quick.write_text("quick")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["quick"]


def test_a_link_or_a_pipe_is_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to("file")
    with whole_file(tmp_path / "link", replace=True) as draft:
        draft.write_text("new")
    assert (tmp_path / "file").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with whole_file(tmp_path / "pipe", replace=True) as draft:
        assert draft.is_fifo()
