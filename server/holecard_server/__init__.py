"""The Holecard server: a pure engine, the actors around it, and their stores."""
