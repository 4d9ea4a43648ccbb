"""Checks that each shoe was dealt as the server committed to. See docs/internals/shuffle.md."""
