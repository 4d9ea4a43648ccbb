"""What the three commands share and the wire does not need: flags, files, paths and output."""
