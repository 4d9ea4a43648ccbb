"""Puts the questions of `coach.drills` to the player, a line at a time."""
