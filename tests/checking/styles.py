"""One learner in three styles of script, each with slots for a mistake."""

from pathlib import Path
from textwrap import dedent

from qtui.checking.files import Checker
from tests.helpers import level_of

ARRAY = """
import gymnasium as gym
import numpy as np

env = gym.make({world})
env.reset(seed=0)
rng = np.random.default_rng(0)
Q = {table}
alpha, gamma, epsilon = {alpha}, 0.9, {epsilon}
s, _ = env.reset()
for episode in range({episodes}):
    {reset}
    for _ in range(60):
        if rng.random() {compare} epsilon:
            a = rng.integers(env.action_space.n)
        else:
            a = {greedy}
        s2, r, terminated, truncated, _ = env.step(a)
        old, row, here = Q[s, a], list(Q[s2]), list(Q[s])
        ahead = 0 if {ended} else {ahead}
        Q[{entry}] = {update}
        {move_on}
        if terminated or truncated:
            break
    {decay}
"""

AGENT = """
import random
from collections import defaultdict

import gym


class Agent:
    def __init__(self, gamma=0.9):
        self.values = defaultdict(lambda: [{blank}] * 4)
        self.gamma = gamma

    def act(self, s, epsilon):
        if random.random() {compare} epsilon:
            return random.randrange(4)
        row = self.values[s]
        return {plain_greedy}

    def learn(self, s, a, r, s2, terminated, truncated):
        alpha, gamma = {alpha}, self.gamma
        old, row, here = self.values[s][a], self.values[s2], self.values[s]
        ahead = 0 if {ended} else {ahead}
        self.values[{nested_entry}] = {update}


def main():
    random.seed(0)
    env, agent, epsilon = gym.make({old_world}), Agent(), {epsilon}
    s = env.reset()
    for episode in range({episodes}):
        {old_reset}
        done = False
        while not done:
            a = agent.act(s, epsilon)
            s2, r, done, info = env.step(a)
            truncated = info.get("TimeLimit.truncated", False)
            agent.learn(s, a, r, s2, done and not truncated, truncated)
            {move_on}
        {decay}


main()
"""

OBSERVED = """
import random

import qtui

MOVES = dict(up=(-1, 0), down=(1, 0), left=(0, -1), right=(0, 1))
q = {{((y, x), a): {blank} for y in range(3) for x in range(4) for a in MOVES}}
alpha, gamma, epsilon = {alpha}, 0.9, {epsilon}
random.seed(0)
s = 0, 0
for episode in range({episodes}):
    {own_reset}
    y, x = s
    for _ in range(60):
        here = [q[s, b] for b in MOVES]
        name = random.choice(list(MOVES)) if random.random() < epsilon else max(MOVES, key=lambda b: q[s, b])
        if (y, x) != (2, 3):
            y, x = min(max(y + MOVES[name][0], 0), 2), min(max(x + MOVES[name][1], 0), 3)
        s2, a, truncated = (y, x), list(MOVES).index(name), False
        terminated = s2 == (2, 3)
        r = 10 if terminated else -1
        old, row = q[s, name], [q[s2, b] for b in MOVES]
        ahead = 0 if {ended} else {ahead}
        q[{named_entry}] = {update}
        qtui.observe(q, s, name, r, s2, terminated)
        {move_on}
        if terminated:
            break
"""  # noqa: E501
OWN_LEVEL = level_of("S...\n....\n...G", "[rewards]\nstep = -1\nbump = -1\ngoal = 10")
TAXI = "next(each for each in gym.registry if each.startswith('Taxi-v'))"

# The old interface: four values from a step, and the time limit in `info`.
OLD_GYM = {
    "__init__.py": "from gym.core import make",
    "core.py": """
        from types import SimpleNamespace

        class Env:
            unwrapped = property(lambda self: self)

        class Room(Env):
            def __init__(self, side, cost, cap, giving_up):
                self.cap, self.isd = cap, [1] + [0] * (side * side - 1)
                self.observation_space = SimpleNamespace(n=side * side)
                self.action_space = SimpleNamespace(n=4)
                self.P, goal = {}, side * side - 1
                for s in range(side * side):
                    self.P[s] = {}
                    for a, (dy, dx) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
                        y, x = s // side + dy, s % side + dx
                        to = y * side + x if 0 <= y < side > x >= 0 and s != goal else s
                        self.P[s][a] = [(1.0, to, 1 if to == goal else -cost, to == goal)]
                if giving_up:
                    self.P[0][0] = [(1.0, goal, giving_up, True)]

            def reset(self):
                self.s = self.age = 0
                return 0

            def step(self, action):
                _, self.s, reward, done = self.P[self.s][action][0]
                self.age += 1
                is_cut = self.age >= self.cap and not done
                return self.s, reward, done or is_cut, {"TimeLimit.truncated": is_cut}

        def make(side=4, cost=1, cap=60, giving_up=0):
            return Room(side, cost, cap, giving_up)
    """,
}

RIGHT = {
    "world": '"CliffWalking-v1"',
    "old_world": "",
    "table": "np.zeros((env.observation_space.n, env.action_space.n))",
    "blank": "0.0",
    "alpha": "0.5",
    "epsilon": "0.2",
    "episodes": "25",
    "reset": "s, _ = env.reset()",
    "old_reset": "s = env.reset()",
    "own_reset": "s = 0, 0",
    "compare": "<",
    "greedy": "rng.choice(np.flatnonzero(Q[s] == Q[s].max()))",
    "plain_greedy": "random.choice([b for b in range(4) if row[b] == max(row)])",
    "ended": "terminated",
    "ahead": "max(row)",
    "entry": "s, a",
    "nested_entry": "s][a",
    "named_entry": "s, name",
    "update": "old + alpha * (r + gamma * ahead - old)",
    "move_on": "s = s2",
    "decay": "pass",
}
STYLES = {"array": ARRAY, "agent": AGENT, "observed": OBSERVED}


def written(text, name="script.py"):
    if "import gym\n" in text:
        Path("gym").mkdir(exist_ok=True)
        for module, source in OLD_GYM.items():
            Path("gym", module).write_text(dedent(source))
    Path(name).write_text(dedent(text).lstrip(), encoding="utf-8")
    return Path(name)


def script(style, name="script.py", **slots):
    return written(STYLES[style].format(**RIGHT | slots), name)


def checked(style, **slots):
    return Checker(OWN_LEVEL if style == "observed" else None).file(script(style, **slots))


def faults(result):
    return [finding.id for finding in result.findings if finding.severity == "fault"]


def finding(result, name):
    (found,) = (each for each in result.findings if each.id == name)
    return found
