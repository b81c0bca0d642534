"""The ways to choose an action."""

from qtui.learn.exploration import epsilon_greedy, softmax, ucb
from qtui.learn.exploration.base import Exploration

EXPLORATIONS: dict[str, Exploration] = {
    "epsilon-greedy": epsilon_greedy.EXPLORATION,
    "softmax": softmax.EXPLORATION,
    "ucb": ucb.EXPLORATION,
}
