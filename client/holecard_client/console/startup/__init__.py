"""From the command line to a running console, and from its end to an exit status."""
