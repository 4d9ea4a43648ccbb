"""Checks that each shoe was dealt as the server committed to. See docs/shuffle.md."""
