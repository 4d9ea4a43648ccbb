"""`holecard-loadtest simulate`: measuring the house edge by playing."""
