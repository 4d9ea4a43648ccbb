"""Goes as soon as odds/edge.py imports these from holecard_common."""

from holecard_common.rule_names import RulesLike, as_rules

__all__ = ["RulesLike", "as_rules"]
