"""A tournament: an actor over rules that are pure, like the engine's.

The pure part is `state`, `rules`, `draw` and `reports`. Its tables are ordinary table actors, whose
game differs as `engine.tournament` says.
"""
