"""A chart of the player's own: reading it, and what it costs."""
