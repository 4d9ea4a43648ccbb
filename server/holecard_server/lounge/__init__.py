"""The people in the lobby: who is online and where, and what they say."""
