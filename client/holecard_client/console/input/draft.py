"""The line being typed: its text, how it came to be there, and the lines before it."""

from typing import NamedTuple

from holecard_client.console.text.spans import safe

MAX_CHARS = 500
_REMEMBERED = 50


class _Earlier(NamedTuple):
    text: str
    pasted: bool


class Draft:
    """prompt_toolkit's `Buffer` does the editing.

    Its history is not used. It holds bare strings, and a line that was pasted must still be chat
    when it is brought back. It also loads in a task, too late for an Up that follows at once.
    """

    def __init__(self) -> None:
        from prompt_toolkit.buffer import Buffer  # slow to load, and a pipe needs no draft

        self._buffer = Buffer()
        self.number: int | None = None  # the decision that was open at its first key
        self.pasted = False
        self._earlier: list[_Earlier] = []
        self._back = 0  # how far into `_earlier` Up has gone

    @property
    def text(self) -> str:
        return self._buffer.text

    @property
    def cursor(self) -> int:
        return self._buffer.cursor_position

    def type(self, text: str, number: int | None) -> None:
        if not self.text:
            self.number = number
            self.pasted = False
        self._buffer.insert_text(text[: MAX_CHARS - len(self.text)])

    def paste(self, text: str) -> None:
        into_command = self.text.startswith("/") and self.cursor > 0 and not self.pasted
        self.type(safe(" ".join(text[: 4 * MAX_CHARS].splitlines())), None)
        self.pasted = bool(self.text) and not into_command

    def edit(self, key: str) -> None:
        """Move or delete as a shell would. Other keys do nothing."""
        buffer = self._buffer
        match key:
            case "left":
                buffer.cursor_left()
            case "right":
                buffer.cursor_right()
            case "home" | "c-a":
                buffer.cursor_position = 0
            case "end" | "c-e":
                buffer.cursor_position = len(self.text)
            case "backspace":
                buffer.delete_before_cursor()
            case "delete" | "c-d":
                buffer.delete()
            case "c-w":
                word = buffer.document.find_start_of_previous_word(WORD=True)
                buffer.delete_before_cursor(-word if word else self.cursor)
            case "c-u":
                buffer.delete_before_cursor(self.cursor)
            case "c-k":
                buffer.delete(len(self.text))

    def replace(self, text: str = "", pasted: bool = False) -> None:
        """Text that was not typed just now carries no number."""
        self._buffer.reset()
        self._buffer.insert_text(text)
        self.number = None
        self.pasted = pasted

    def set_aside(self) -> None:
        """Empty the line. `recall` brings it back."""
        if self.text.strip():
            line = _Earlier(self.text, self.pasted)
            self._earlier = [*(old for old in self._earlier if old != line), line][-_REMEMBERED:]
        self._back = 0
        self.replace()

    def recall(self, steps: int) -> None:
        """Go back through earlier lines, or forward if `steps` is negative."""
        shown = self._earlier[-self._back].text if self._back else ""
        if self.text != shown:
            typed = bool(self.text.strip())
            self.set_aside()
            self._back = int(typed)
        self._back = max(0, min(self._back + steps, len(self._earlier)))
        self.replace(*self._earlier[-self._back] if self._back else ("", False))
