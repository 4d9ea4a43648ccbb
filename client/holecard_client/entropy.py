"""This player's part in each shuffle: pledge a hash ahead, and reveal once the server commits."""

import os

from holecard_protocol.requests import Pledge, Reveal
from holecard_protocol.shuffle import SECRET_BYTES, digest
from holecard_protocol.table import Shoe

_REMEMBERED = 4


class Entropy:
    def __init__(self) -> None:
        self._unused = os.urandom(SECRET_BYTES).hex()
        self._revealed: dict[str, str] = {}  # by the commitment that it answered

    def pledge(self) -> Pledge:
        return Pledge(digest(self._unused))

    def reveal(self, shoe: Shoe) -> Reveal | None:
        """Entropy answers one commitment only: a server that knew it could pick its seed."""
        if shoe.commitment is None:
            return None
        if digest(self._unused) in (share.pledge for share in shoe.shares):
            self._revealed[shoe.commitment] = self._unused
            self._unused = os.urandom(SECRET_BYTES).hex()
            if len(self._revealed) > _REMEMBERED:
                del self._revealed[next(iter(self._revealed))]
        entropy = self.given_to(shoe)
        return Reveal(shoe.number, entropy, digest(self._unused)) if entropy else None

    def given_to(self, shoe: Shoe) -> str | None:
        return self._revealed.get(shoe.commitment or "")
