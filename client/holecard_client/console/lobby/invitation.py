"""What a host's friends must type."""

from typing import NamedTuple


class Invitation(NamedTuple):
    opening: str  # a sentence that says who can get in
    commands: list[str]  # the likeliest first
    notes: list[str]

    def commands_for(self, code: str | None) -> list[str]:
        """The commands that lead to the table with this code, or else to the lobby."""
        return [_to_table(command, code) if code else command for command in self.commands]

    def lines(self) -> list[str]:
        return [self.opening, *(f"    {command}" for command in self.commands), *self.notes]


def _to_table(command: str, code: str) -> str:
    if command.startswith("ssh "):  # given anything to run, ssh asks for a terminal only with -t
        return f"ssh -t {command.removeprefix('ssh ')} {code}"
    return f"{command} --table {code}"
