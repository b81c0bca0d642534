"""Turning a script's steps into records, as many at a time as qtui asks for."""

from __future__ import annotations

import re
import sys
from collections import Counter
from numbers import Real
from types import FrameType
from typing import Any

from .environments import description_of, spaces_of
from .following import Follower
from .glimpses import Glimpses
from .link import Link
from .places import OwnCode, place_of
from .shapes import Spaces, plain

OWN_REWARD = re.compile(
    r"(?i)((shaped|custom|modified|adjusted|new)_?)?(r|rew|rwd|reward)(_shaped)?"
)
MOST_ENVIRONMENTS, MOST_PAIRS = 64, 100_000


class Episode:
    def __init__(self, env: Any, state: Any) -> None:
        self.env = env  # Keeps its id from being used again.
        self.first = self.state = state
        self.age, self.ending = 0, ""
        self.shows_state = env is not None and type(state) is int and _inner_state(env) == state


def _inner_state(env: Any) -> Any:
    return plain(vars(env).get("s", ""))


class Watcher:
    """A step is sent at the next step or reset, when the script has had its chance to update."""

    def __init__(self, link: Link, own: OwnCode, wanted: str | None) -> None:
        self._link, self._own, self._tables = link, own, Follower(link, own, wanted)
        self._episodes: dict[int, Episode] = {}
        self._outer: Any = None  # The environment of the latest step, as the script holds it,
        self._inner: Any = None  # and unwrapped.
        self._world: Any = ()
        self._spaces: Spaces | None = None
        self._observed: Episode | None = None
        self._open: dict[str, Any] | None = None
        self._frame: FrameType | None = None
        self._is_watching, self._left, self._stops = True, 0, ()
        self._glimpses: Glimpses | None = None  # While it skims.
        self._skimmed: list[Any] = []
        self._next_search, self._has_learned = 0, False
        self._tried: Counter[Any] = Counter()
        self._cut: Counter[Any] = Counter()
        self.steps = self.episodes = self._resets = 0

    def before_reset(self) -> None:
        self._resets += 1
        self._close(None, is_last=True)

    def after_reset(self, env: Any, state: Any) -> None:
        if len(self._episodes) > MOST_ENVIRONMENTS:
            del self._episodes[next(iter(self._episodes))]
        self._episodes[id(env.unwrapped)] = Episode(env.unwrapped, plain(state))

    def before_step(self, env: Any, action: Any) -> None:
        if self._open:
            self._close(plain(action) if env is self._outer else None, is_last=False)
        inner = self._inner if env is self._outer else env.unwrapped
        episode = self._episodes.get(id(inner))
        if episode and episode.shows_state and inner.s != episode.state:  # It was set by hand.
            self.after_reset(env, inner.s)

    def after_step(self, env: Any, action: Any, result: Any, frame: FrameType) -> None:
        if self._observed or not isinstance(result, tuple) or len(result) not in (4, 5):
            return None
        after, reward, terminated, truncated = plain(result[0]), result[1], result[2], result[3]
        if len(result) == 4:
            truncated = isinstance(truncated, dict) and truncated.get("TimeLimit.truncated")
            terminated = terminated and not truncated
        if env is not self._outer:
            self._meet(env, after)
        episode = self._episodes.get(id(self._inner))
        if not (episode and self._spaces):
            return self.after_reset(env, after)
        if self._seeks_new_run(episode) and self._tables.has_begun_again(self._own.frames(frame)):
            self._left = 0
        step = self._count(episode, plain(action), reward, after, terminated, truncated)
        if step:
            frames = self._own.frames(frame)
            if self.steps >= self._next_search or (
                not step["age"] and self._tables.has_lost_track(frames)
            ):
                self._tables.search(frames, self._spaces)
                self._next_search = 2 * self.steps
            elif not step["age"]:
                self._tables.catch_up()
            self._open, self._frame = dict(step, site=place_of(frames)), frame
            if reward or self._has_learned:
                self._tables.trace(frames, episode.ending or "ongoing")
        return None

    def observe(
        self, q: Any, state: Any, action: Any, reward: float, next_state: Any, done: bool
    ) -> None:
        """What `qtui.observe` is in a script that is watched. It comes after the update."""
        state, episode = plain(state), self._observed
        if not episode:
            self._open, self.steps, self.episodes, self._left = None, 0, 0, 0
            self._tried.clear()
            self._skimmed.clear()
            self._tables.forget()  # So that its table is sent again, even if it was found before.
            self._link.send("observing")
        self._close(plain(action) if episode and episode.state == state else None, False)
        if not episode or episode.ending or episode.state != state:
            episode = self._observed = Episode(None, state)
        if self._seeks_new_run(episode) and not self._tables.is_following(q):
            self._left = 0
        was_watching = self._is_watching
        step = self._count(episode, plain(action), reward, plain(next_state), done, False)
        if not step:
            return
        frames = self._own.frames(sys._getframe(1))
        if not self._tables.is_following(q):
            parts = len(state) if type(state) is tuple else 0
            self._tables.follow(q, frames, Spaces(None, None, parts))
        elif not was_watching:
            self._tables.catch_up()
        self._open = dict(step, site=place_of(frames), changes=self._tables.changes())
        if self._open["changes"]:
            self._tables.trace(frames, "ongoing")
        if not self._left:  # The script is about to be held, with the update already made.
            self._close(None, False)

    def finish(self) -> None:
        self._close(None, is_last=True)
        self._send_skimmed()
        self._tables.catch_up()
        tried = [(*pair, count, self._cut[pair]) for pair, count in self._tried.items()]
        self._link.send("tally", self.steps, self.episodes, tried, self._resets)

    def _meet(self, env: Any, state: Any) -> None:
        self._outer, self._inner, self._spaces = env, env.unwrapped, spaces_of(env, state)
        world = self._spaces, vars(self._inner).get("P", type(self._inner))
        if type(world[1]) not in (dict, type) or world != self._world:
            self._world, self._next_search = world, 0
            description = self._spaces and description_of(env, self._spaces)
            self._link.send("world", self._spaces and self._spaces.actions, description)

    def _seeks_new_run(self, episode: Episode) -> bool:
        return not episode.age and "begun" in self._stops

    def _count(
        self,
        episode: Episode,
        action: Any,
        reward: Any,
        after: Any,
        terminated: Any,
        truncated: Any,
    ) -> dict[str, Any] | None:
        """Move the episode on, wait for any order that is due, and give the step if watched."""
        state, age, overrun = episode.state, episode.age, episode.ending
        ending = "terminated" if terminated else "truncated" if truncated and not overrun else ""
        episode.state, episode.age, episode.ending = after, age + 1, ending or overrun
        if len(self._tried) < MOST_PAIRS:
            self._tried[state, action] += 1
            if ending == "truncated":
                self._cut[state, action] += 1
        stops = self._stops
        is_rare = stops and (ending in stops or (reward > 0 and "rewarded" in stops))
        if not self._left or is_rare or self._link.is_called_back:
            self._ask()
        elif self._glimpses and self._glimpses.include_next_step() != self._is_watching:
            self._send_skimmed()
            self._link.flush()
            self._set_watching(not self._is_watching)
        self._left -= 1
        self.steps += 1
        self.episodes += not age
        if not self._is_watching:
            if self._glimpses:
                self._skimmed.append((state, action, float(reward), age, bool(terminated), overrun))
            return None
        return {
            "number": self.steps,
            "episode": self.episodes,
            "age": age,
            "first": episode.first,
            "state": state,
            "action": action,
            "reward": float(reward),
            "next_state": after,
            "terminated": bool(terminated),
            "truncated": bool(truncated and not terminated),
            "overrun": overrun,
        }

    def _send_skimmed(self) -> None:
        moves, self._skimmed = self._skimmed, []
        if moves:
            self._link.send("skimmed", moves)

    def _ask(self) -> None:
        self._send_skimmed()
        self._link.send("waiting", self.steps)
        verb, self._left, self._stops = self._link.order()
        self._glimpses = Glimpses() if verb == "skim" else None
        self._set_watching(verb == "watch")

    def _set_watching(self, is_watching: bool) -> None:
        if is_watching and not self._is_watching:
            self._next_search = 0
        self._is_watching = is_watching

    def _close(self, next_action: Any, is_last: bool) -> None:
        step, self._open = self._open, None
        if step is None:
            return
        if "changes" not in step:
            step["changes"] = self._tables.changes(rebinding_restarts=is_last)
        if step["changes"] and not self._observed:
            self._has_learned, step["own_reward"] = True, self._own_reward(step["reward"])
        self._link.send("step", dict(step, next_action=next_action, is_last=is_last))

    def _own_reward(self, given: float) -> float | None:
        """What the script has put in place of the reward, as in `if fell: reward = -1`."""
        variables = self._frame.f_locals if self._frame else {}
        for name in _reward_names(self._frame):
            value = variables.get(name)
            if isinstance(value, Real) and value != given:
                return float(value)
        return None


# By id, since code is slow to hash. Keeping the code keeps its id from going to a later cell's.
_names_in: dict[int, tuple[Any, list[str]]] = {}


def _reward_names(frame: Any) -> list[str]:
    code = frame.f_code
    if id(code) not in _names_in:
        names = filter(OWN_REWARD.fullmatch, code.co_varnames + code.co_names)
        _names_in[id(code)] = code, sorted(names, key=len, reverse=True)
    return _names_in[id(code)][1]
