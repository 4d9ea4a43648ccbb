"""Connections: their states, their limits, and who is let in."""
