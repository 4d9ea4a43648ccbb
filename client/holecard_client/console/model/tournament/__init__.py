"""A tournament as its entrants see it: the form, and the room before, between and after tables."""
