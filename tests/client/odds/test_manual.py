import doctest
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/reference/odds.md"


def test_the_manuals_examples_give_what_they_show():
    failed, tried = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert (failed, bool(tried)) == (0, True)
