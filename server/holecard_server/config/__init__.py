"""The settings, where they come from, and the files that hold secrets."""
