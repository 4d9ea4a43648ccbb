"""Playing by yourself: the bankroll, and a dealer who waits for you."""
