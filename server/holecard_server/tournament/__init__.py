"""A tournament: an actor over rules that are pure, like the engine's. Start with `actor`.

The pure part is `state`, `rules`, `draw` and `reports`. Its tables are table actors on the same
node, whose game differs as `engine.tournament` says.
"""
