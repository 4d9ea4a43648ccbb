"""One table as an actor. Start with `actor`."""
