"""How a tournament's table differs from an ordinary one. The hands themselves are the same.

`flow` runs the table, `ranking` says who leads and who is tied, and `bots` bets for house bots.
"""
