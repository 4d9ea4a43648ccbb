"""Reads values as people type them: numbers, times, options and the shorthand for rules."""
