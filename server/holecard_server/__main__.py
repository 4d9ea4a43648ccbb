"""`python -m holecard_server`."""

from holecard_server.cli import main

main(prog_name="holecard-server")
