"""Numbers, amounts of credits, sizes and lengths of time, as people write them.

Each reader raises `NumeralError`, whose text is a sentence that says why and what to write.
"""

import math
import re
import unicodedata
from decimal import Decimal

_MAX_CHARS = 64
_PLAIN = str.maketrans(
    {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("‘’ʼ´`٬", "'")
    | {"−": "-", "。": ".", "٫": "."}
)
_GROUPED = re.compile(
    r"""(?P<whole> [1-9]\d{0,2} (?P<gap>[,.\ ']) \d{3} (?:(?P=gap)\d{3})*
                 | [1-9]\d? (?:,\d\d)+ ,\d{3} )  # 1,00,000, as in India
        (?: (?!(?P=gap)) [.,] (?P<fraction>\d+) )?""",
    re.VERBOSE,
)
_UNGROUPED = re.compile(r"(?=[.,]?\d)(\d+(_\d+)*)?([.,]\d*)?(e[-+]?\d{1,3})?")
_POINT_OR_GAP = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_UNIT = (
    r"(?:(?:us|ca|au|nz|hk|mx|[acrs])?¤|bucks|quid|yen|yuan|[円元块원]"
    r"|(?:credit|chip|coin|dollar|euro|pound|franc|peso|rupee)s?"
    r"|usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|rmb|inr|brl|mxn|pln|czk|sek|nok|dkk|huf|rub|uah|zar"
    r"|(?:cr|kr|fr|rs|zł|zl|kč|ft|lei|лв|р|руб(?:л[ья]|лей)?|грн)\.?)"
)
_SCALES = {
    **dict.fromkeys(("k", "к", "thousand", "grand", "千", "천"), 3),
    **dict.fromkeys(("万", "萬", "만"), 4),
    **dict.fromkeys(("m", "million"), 6),
}
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?:{_UNIT} ?)?(?P<digits>[-+]?[.,]?\d[\d.,' _]*?(?:e[-+]?\d+)?)"
    rf"(?:[.,](?:--?|[–—]))? ?(?P<scale>{'|'.join(_SCALES)})? ?{_UNIT}?\.?"
)
_SIZE = re.compile(
    r"(?P<digits>.*\d) ?(?:(?P<prefix>[kmgt])(?P<binary>i)?|(?P<word>kilo|mega|giga|tera))?"
    r"(?:b|bytes?)?(?:/s)?"
)
_TIME_PART = re.compile(r"(?P<number>\.?\d[\d.,' ]*)(?P<unit>[a-z]+)\.?[ ,/]*(?:and )?")
_CLOCK = re.compile(r"\d+(:\d\d){2,3}(\.\d+)?")
# A capital M may be months or minutes, unless weeks, days or hours come before it. Straight after
# years, so may a small m.
_MONTHS_OR_MINUTES = re.compile(r"^[^wdhWDH]*[\d ]M(?![A-Za-z])|(?i:\d ?y[^wdh]*[\d ]m(?![a-z]))")


class NumeralError(ValueError):
    """Text that is not the kind of number that was wanted, or that could be two numbers."""


class Ambiguous(NumeralError):
    """Digits such as `1.500`, which are two numbers in different parts of the world."""


def read_number(text: str) -> Decimal:
    """`1234.5`, `1,234.5`, `1 234,5` or `1'234.5`. A lone point is a decimal point."""
    plain = _plain(text)
    sign = "-" if plain.startswith("-") else ""
    digits = plain[1:] if plain.startswith(("-", "+")) else plain
    grouped = _GROUPED.fullmatch(digits)
    if len(plain) <= _MAX_CHARS:
        if grouped and not re.fullmatch(r"\d+\.\d+", digits):
            whole = re.sub(r"\D", "", grouped["whole"])
            return Decimal(f"{sign}{whole}.{grouped['fraction'] or ''}")
        if _UNGROUPED.fullmatch(digits):
            return Decimal(sign + digits.replace(",", "."))
    raise NumeralError(f"{text!r:.40} is not a number.")


def read_decimal(text: str, *, scaled: bool = False) -> Decimal:
    """As `read_number`, but it refuses `1.500`, which is 1,500 in much of the world.

    `1,500` is how we write thousands ourselves. But before a large unit, as in `1,500k` or
    `1,500h`, it may well be one and a half, so it is refused if the number is `scaled`.
    """
    digits = _plain(text).lstrip("+-")
    if _POINT_OR_GAP.fullmatch(digits) and ("." in digits or scaled):
        small = Decimal(digits.replace(",", ".")).normalize()
        large = int(small * 1000)
        raise Ambiguous(
            f"{digits} may mean {small:f} or {large:,}. Write {large}, or put fewer or more than "
            "three digits after the decimal point."
        )
    return read_number(text)


def looks_like_amount(text: str) -> bool:
    """Whether `text` is meant as an amount, even one that `read_amount` refuses."""
    return len(text) <= 4 * _MAX_CHARS and bool(_AMOUNT.fullmatch(_plain(text)))


def read_amount(text: str) -> int:
    """A whole amount: `1000`, `1,000`, `1 000`, `1'000`, `1k`, `€25` or `25$`."""
    amount = _AMOUNT.fullmatch(_plain(text)) if looks_like_amount(text) else None
    if not amount:
        raise NumeralError(f"{text!r:.40} is not a number.")
    digits = amount["digits"].strip()
    power = _SCALES.get(amount["scale"], 0)
    # 1,000 is how we write a thousand ourselves, but 1,500k may well be one and a half.
    if _POINT_OR_GAP.fullmatch(digits.lstrip("+-")) and ("." in digits or power):
        small = Decimal(digits.replace(",", ".")).scaleb(power).normalize()
        large = int(small * 1000)
        raise Ambiguous(
            f"{text.strip()} may mean {small:,f} or {large:,}. Write plain digits, as in {large}."
        )
    numerator, denominator = read_number(amount["sign"] + digits).as_integer_ratio()
    whole, rest = divmod(numerator * int(10**power), denominator)
    if rest:
        raise NumeralError(f"{text.strip()} is not a whole number.")
    if not power and re.fullmatch(r"[-+]?(\d{4,}[.,]0{3}|\d+[.,]0{4,})", digits):
        raise NumeralError(
            f"{text.strip()} has a comma or point in an odd place. Write plain digits."
        )
    return whole


def read_bytes(text: str) -> int:
    """A size: `4096`, `64 kB`, `1.5MiB` or `1Gi`. A kB is 1,000 bytes, and a KiB 1,024."""
    size = _SIZE.fullmatch(_plain(text)) if len(text) <= _MAX_CHARS else None
    if not size:
        if looks_like_amount(text):
            return read_amount(text)
        raise NumeralError(f"{text!r:.40} is not a size, such as 4096, 64kB or 1MiB.")
    if not (prefix := size["prefix"] or size["word"]):
        return read_amount(size["digits"])
    unit = (1024 if size["binary"] else 1000) ** ("kmgt".index(prefix[0]) + 1)
    return int(read_decimal(size["digits"], scaled=True) * unit)


def read_seconds(text: str) -> float:
    """A length of time: `90`, `30s`, `10 min`, `1h30m`, `2 days` or `1:30:00`."""
    plain = _plain(text)
    if re.fullmatch(r"[^:]*:[^:]*", plain):
        raise NumeralError(
            f"{text!r:.40} may mean hours or minutes. Give its units, such as 1h30m or 1m30s."
        )
    seconds: float | None = None
    if len(plain) <= _MAX_CHARS:
        if _is_number(plain):
            seconds = float(read_decimal(plain))
        elif _MONTHS_OR_MINUTES.search(" ".join(text.translate(_PLAIN).split())):
            raise NumeralError(
                f"In {text!r:.40}, M may mean months or minutes. Write it as mo or as min."
            )
        else:
            seconds = _with_units(plain)
    if seconds is None or not abs(seconds) < 2**53:
        raise NumeralError(f"{text!r:.40} is not a length of time, such as 30s, 10m, 2h or 7d.")
    return seconds


def looks_like_time(text: str) -> bool:
    """Whether `text` is meant as a time with units, even one that `read_seconds` refuses."""
    shape = re.sub(r"\d+([.,]\d+)*", "1", _plain(text[: 4 * _MAX_CHARS]))
    return _with_units(shape) is not None


def _with_units(plain: str) -> float | None:
    """The library is asked about one unit at a time, since it reads `1mo15d` as `1mo 5d`."""
    from pytimeparse2 import parse  # off the way to the first hand

    rest = plain.removeprefix("-").removeprefix("+").strip()
    parts: list[float] = []
    last_unit_s = math.inf
    while (part := _TIME_PART.match(rest)) and _is_number(part["number"]):
        unit_s = parse(f"1 {part['unit']}")
        if not unit_s or unit_s >= last_unit_s:
            return None
        number = read_decimal(part["number"], scaled=unit_s > 1)
        parts.append(float(number * Decimal(str(unit_s))))
        last_unit_s = unit_s
        rest = rest[part.end() :]
    if _CLOCK.fullmatch(rest):
        parts.append(parse(rest))
    elif rest or not parts:
        return None
    return -sum(parts) if plain.startswith("-") else sum(parts)


def _is_number(plain: str) -> bool:
    try:
        read_number(plain)
    except NumeralError:
        return False
    return True


def _plain(text: str) -> str:
    """Lower case, ASCII digits, single spaces, and `¤` for any currency's sign but a cent's.

    Not NFKC, which would make 102 of 10².
    """
    return "".join(map(_plain_char, " ".join(text.translate(_PLAIN).lower().split())))


def _plain_char(char: str) -> str:
    if char.isdecimal():
        return str(int(char))
    return "¤" if unicodedata.category(char) == "Sc" and char not in "¢￠" else char
