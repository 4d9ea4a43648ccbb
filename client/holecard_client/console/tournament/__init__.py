"""Tournaments: the form, the room before, between and after tables, and the ranking."""
