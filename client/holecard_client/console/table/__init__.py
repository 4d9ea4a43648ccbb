"""One table: what the player knows of it, and how that is told and drawn."""
