"""`python -m holecard_server`."""

from holecard_start import server

server()
