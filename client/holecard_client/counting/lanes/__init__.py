"""Plays one round of many shoes at a time, with numpy.

Each shoe has a lane: one number, which says where its round stands (`layout`). Whatever a card or
a move does to a lane is worked out beforehand (`hands`, `tables`), so that to play is to look up a
change and add it (`dealer`). Nothing here uses the engine, so each is a check on the other.
"""
