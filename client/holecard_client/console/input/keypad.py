"""What the number pad sends, if some program left the terminal in application keypad mode."""

import re

KEYPAD = {
    f"\x1bO{sent}": key
    for sent, key in zip("pqrstuvwxyjklmnoXM", "0123456789*+,-./=\n", strict=True)
}


def read_keypad(text: str) -> str:
    """`text` with each of the number pad's sequences replaced by what is on its key."""
    return re.sub("\x1bO.", lambda sent: KEYPAD.get(sent[0], sent[0]), text)
