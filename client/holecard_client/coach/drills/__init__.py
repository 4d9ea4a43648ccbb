"""What each drill asks. Each has `ask`, and the command puts the question to the player."""
