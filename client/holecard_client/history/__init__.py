"""Hand histories: writing them, reading them back, and `holecard verify`."""
