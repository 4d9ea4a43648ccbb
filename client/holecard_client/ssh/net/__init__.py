"""The ssh protocol's side of the door: from accepting a connection to starting its console."""
