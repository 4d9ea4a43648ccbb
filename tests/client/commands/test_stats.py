from click.testing import CliRunner

from holecard_client.commands.stats import stats


def test_with_no_record_it_says_so():
    assert "Nothing is on your record yet" in CliRunner().invoke(stats).stdout
