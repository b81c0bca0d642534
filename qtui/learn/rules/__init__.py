"""The update rules. To add one, write a file like `q_learning.py` and give it a line here."""

from importlib import import_module

from qtui.learn.rules.base import Rule


def _rule(module: str) -> Rule:
    rule: Rule = import_module(f"{__name__}.{module}").RULE
    return rule


RULES = {
    "q-learning": _rule("q_learning"),
    "double-q": _rule("double_q"),
    "dueling": _rule("dueling"),
    "prioritized-replay": _rule("prioritized_replay"),
    "sarsa": _rule("sarsa"),
    "expected-sarsa": _rule("expected_sarsa"),
    "q-lambda": _rule("q_lambda"),
    "dyna-q": _rule("dyna_q"),
    "dyna-q-plus": _rule("dyna_q_plus"),
    "prioritized-sweeping": _rule("prioritized_sweeping"),
}
