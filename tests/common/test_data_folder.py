import pytest

from holecard_common.paths import data_folder


def test_a_user_with_no_home_has_a_data_folder_all_the_same(monkeypatch):
    pwd = pytest.importorskip("pwd")
    monkeypatch.delenv("HOME")
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert data_folder().name == "holecard"
