"""What both ends share: cards, house rules, messages, framing and the shuffle."""

__version__ = "2.0.0"
