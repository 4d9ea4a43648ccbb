"""The lobby's part in tournaments. Like the rest of its state, only the lobby's task touches it.

`requests` answers connections, `relay` carries messages between a tournament, its tables and its
entrants, and `lookup` asks the store for both. `results_chat` outlasts a tournament's actor. What
the lobby knows is in `tournament_registry`.
"""
