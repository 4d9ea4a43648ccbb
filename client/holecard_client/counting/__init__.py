"""Counting cards: counts, bets and index plays, and what a counted game is worth.

`counts`, `ramps` and `indices` do not load numpy, so the console can use them at any time.
"""
