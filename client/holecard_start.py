"""Starts the `holecard` command. It stands outside the client, to run before those imports do."""


def main() -> None:
    try:
        from holecard_client import cli
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    cli.main()
