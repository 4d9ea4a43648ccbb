"""`holecard-loadtest run`: its servers and worker processes, its faults, and its measuring."""
