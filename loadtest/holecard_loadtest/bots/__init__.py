"""The clients that make the load, and the pace at which they act."""
