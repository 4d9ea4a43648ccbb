"""`python -m holecard_server`."""

from holecard_common import output
from holecard_server.cli import main

with output.guarded():
    main(prog_name="holecard-server")
