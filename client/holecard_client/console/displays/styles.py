"""Colours that read on a light ground and a dark one. None is ever the only signal."""

from prompt_toolkit.styles import Style

_FACE = "#e4e4e4"
_BACK = "#005faf"

STYLE = Style.from_dict(
    {
        "strong": "bold",
        "dim": "dim",
        "bar": "bg:#005f00 #ffffff",
        "red": "ansired",
        "win": "ansigreen bold",
        "loss": "ansired",
        "you": "bold",
        "key": "bold #0087d7",
        "speaker": "bold",
        "notice": "ansimagenta",
        "verdict": "ansigreen",
        "hint": "#0087d7",
        "clock": "ansigreen",
        # These are reversed, so that they stand out without colour too.
        "turn": "reverse bold #ffd75f bg:#000000",
        "armed": "reverse bold",
        "chosen": "reverse",
        "alarm": "reverse bold #af0000 bg:#ffffff",
        "message": "reverse #ffd7af bg:#000000",
        "menu": "reverse #d7d7ff bg:#000000",
        "face": f"bg:{_FACE}",
        "face.black": "#000000 bold",
        "face.red": "#d70000 bold",
        "face.edge": _FACE,
        "face.seam": "#808080",
        "back": f"bg:{_BACK} #5fafff",
        "back.edge": _BACK,
    }
)
