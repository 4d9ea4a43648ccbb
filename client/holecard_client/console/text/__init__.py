"""Text measured in terminal columns, and the game's things in a player's words."""
