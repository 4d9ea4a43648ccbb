"""The line being typed: its text, how it came to be there, and the lines before it."""

from holecard_client.console.text.spans import safe

MAX_CHARS = 500
_REMEMBERED = 50


class Draft:
    def __init__(self) -> None:
        self.text = ""
        self.cursor = 0
        self.number: int | None = None  # the decision that was open at its first key
        self.pasted = False
        self._earlier: list[tuple[str, bool]] = []
        self._back = 0  # how far into `_earlier` Up has gone

    def type(self, text: str, number: int | None) -> None:
        if not self.text:
            self.number = number
            self.pasted = False
        text = text[: MAX_CHARS - len(self.text)]
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def paste(self, text: str) -> None:
        into_command = self.text.startswith("/") and self.cursor > 0 and not self.pasted
        self.type(safe(" ".join(text[: 4 * MAX_CHARS].splitlines())), None)
        self.pasted = bool(self.text) and not into_command

    def edit(self, key: str) -> None:
        """Move or delete as a shell would. Other keys do nothing."""
        at = self.cursor
        end = len(self.text)
        before = max(at - 1, 0)
        after = min(at + 1, end)
        word = self.text[:at].rstrip().rfind(" ") + 1
        moves = {"left": before, "right": after, "home": 0, "c-a": 0, "end": end, "c-e": end}
        cuts = {
            "backspace": (before, at),
            "delete": (at, after),
            "c-d": (at, after),
            "c-w": (word, at),
            "c-u": (0, at),
            "c-k": (at, end),
        }
        if key in moves:
            self.cursor = moves[key]
        elif key in cuts:
            self.cursor, stop = cuts[key]
            self.text = self.text[: self.cursor] + self.text[stop:]

    def replace(self, text: str = "", pasted: bool = False) -> None:
        """Text that was not typed just now carries no number."""
        self.text = text
        self.cursor = len(text)
        self.number = None
        self.pasted = pasted

    def set_aside(self) -> None:
        """Empty the line. `recall` brings it back."""
        if self.text.strip():
            line = (self.text, self.pasted)
            self._earlier = [*(old for old in self._earlier if old != line), line][-_REMEMBERED:]
        self._back = 0
        self.replace()

    def recall(self, steps: int) -> None:
        """Go back through earlier lines, or forward if `steps` is negative."""
        shown = self._earlier[-self._back][0] if self._back else ""
        if self.text != shown:
            typed = bool(self.text.strip())
            self.set_aside()
            self._back = int(typed)
        self._back = max(0, min(self._back + steps, len(self._earlier)))
        self.replace(*self._earlier[-self._back] if self._back else ("", False))
