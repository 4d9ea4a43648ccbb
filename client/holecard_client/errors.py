"""What the client library raises. `str(error)` is a sentence for a person."""


class HolecardError(Exception):
    """The base of every error that the library raises."""


class Refused(HolecardError):
    """The server said no. `code` is one of the protocol's; `limit` names a server setting."""

    def __init__(self, code: str, message: str, limit: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.limit = limit


class Disconnected(HolecardError):
    """The server could not be reached, or is no longer."""


class Untrusted(Disconnected):
    """The server's certificate is not trusted or has changed, or it named a server without TLS."""


class ProtocolError(Disconnected):
    """The server sent something that makes no sense."""
