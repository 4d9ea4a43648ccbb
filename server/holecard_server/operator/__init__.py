"""What `holecard-server admin` asks of a server. It reaches the lobby only by messages."""
