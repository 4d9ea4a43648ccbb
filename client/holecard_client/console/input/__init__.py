"""Keys, the line being typed, and what a line means."""
