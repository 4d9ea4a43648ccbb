"""Tournaments. Start with `actor`.

The pure part is `state`, `rules`, `draw` and `reports`. `registry`, `requests`, `lookup` and
`results_chat` are for the lobby to call. A tournament's tables are table actors on the same node,
whose game differs as `engine.tournament` says.
"""
