"""What the bots hold the server to. None of it uses the engine or the protocol's arithmetic."""


class Violation(Exception):
    """The server showed something that cannot be true."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Violation(otherwise)
