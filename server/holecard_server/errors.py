"""Why a server cannot start."""


class StartupError(Exception):
    """Its text is one sentence for the operator."""
