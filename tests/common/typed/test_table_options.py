import msgspec
import pytest

from holecard_common.typed.options import read_options
from holecard_common.typed.table_options import TABLE_OPTIONS, make_settings
from holecard_protocol.options import OptionError
from holecard_protocol.table import Stakes, TableSettings


def settings(**typed):
    return make_settings(read_options(typed, TABLE_OPTIONS, "option"))


def test_every_field_of_a_table_is_an_option():
    fields = {*TableSettings.__struct_fields__, *Stakes.__struct_fields__}
    assert TABLE_OPTIONS.keys() == fields - {"stakes"} | {"mode"}


def test_stakes_or_the_mode_make_a_table_credits_table():
    assert settings() == TableSettings()
    assert settings(mode="credits", max_bet="none") == TableSettings(stakes=Stakes())
    expected = TableSettings(stakes=Stakes(max_bet=500), decision_s=15)
    assert settings(max_bet="500", seconds="15") == expected
    with pytest.raises(OptionError, match="Free Play table has no min_bet"):
        settings(mode="free", min_bet=5)


def test_the_wire_holds_a_table_to_the_same_limits():
    for wrong in ({"seats": 7}, {"stakes": {"max_bet": 0}}, {"decision_s": -1}):
        with pytest.raises(msgspec.ValidationError):
            msgspec.convert(wrong, TableSettings)
