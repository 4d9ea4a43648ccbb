"""One module for each of `holecard`'s commands: flags in, sentences out."""
