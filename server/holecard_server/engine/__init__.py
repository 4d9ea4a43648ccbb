"""The game, as a state machine with no loop, clock, socket or random source of its own.

A command is decided into facts, or refused before anything changes. Facts are applied as they are
made, and applying decides nothing.

One round: `game`, `dealer`, `moves`, `payouts`, and `variants` for the extras.
A table of many rounds: `table`, `flow`, `seating`, `betting`, `turns`, `shoe`, `hosting`, `clocks`.
What is different at a tournament's table: `tournament`.
"""
