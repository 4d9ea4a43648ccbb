"""The actor that signs players in and sends them to tables. Start with `actor`."""
