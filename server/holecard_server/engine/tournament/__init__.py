"""How a tournament's table differs from an ordinary one. The hands themselves are the same.

`flow` runs the table, and `ranking` says who leads and who is tied. House bots bet by `bots` and
play by `last_hand`, which both draw on `chances`.
"""
