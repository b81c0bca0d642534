from itertools import pairwise
from typing import NamedTuple

import pytest

from qtui.game.session import narration
from qtui.game.session.commands import ExploreAgain
from qtui.game.session.session import Session
from qtui.game.session.story import READING, Beat
from qtui.worlds.events import Event
from tests.helpers import assert_identical, learn, level_of, trainer_on

FRAME = 0.1


class Told(NamedTuple):
    seconds: float
    step: int
    beat: Beat
    line: str


def session_on(level, seed=0, **settings):
    trainer_on(level, **settings).run(steps=1)  # Compiles.
    return Session(trainer_on(level, seed, **settings))


def watch(session, seconds=60, until=Beat.WHAT_NEXT):
    """Each line as it is told, on a clock that waits for all work in the background."""
    story, reviewer, told = session.story, session.reviewer, []
    for frame in range(int(seconds / FRAME)):
        reviewer._rest_until = 0
        session.collect()
        if not told or told[-1].line != story.line:
            told.append(Told(frame * FRAME, session.trainer.steps, story.beat, story.line))
        if story.beat is until:
            break
        session.proceed(FRAME)
        scouting = story.scout and story.scout.search
        for work in session._learning, reviewer.solving.future, reviewer._judging, scouting:
            if work:
                work.result()
    return told


def first_goal_of(trainer):
    while not trainer.agent.now.goals:
        trainer.run(episodes=1)
    return trainer.steps


@pytest.mark.parametrize("seed", range(6))
def test_the_maze_is_told_in_order_and_solved_within_45_seconds(seed):
    session = session_on("maze", seed)
    told = watch(session)
    first = {each.beat: each for each in reversed(told)}
    sometimes = Beat.ROUTE, Beat.SETTLING
    assert [each.beat.name for each in told if each.beat not in sometimes] == [
        *("OPENING", "INCIDENT", "SEARCHING", "ARRIVAL", "LEARNING", "OPTIMUM", "WHAT_NEXT")
    ]
    assert "the goal pays 10. It starts out knowing nothing" in told[0].line
    assert told[1].line == "It hit a wall, got reward −1, and marked that move down."
    assert first[Beat.ARRIVAL].step == first_goal_of(trainer_on("maze", seed))
    assert "38 steps" in first[Beat.OPTIMUM].line
    assert first[Beat.OPTIMUM].seconds < 45
    assert min(b.seconds - a.seconds for a, b in pairwise(told)) > READING - FRAME

    headless = trainer_on("maze", seed)
    headless.run(steps=session.halt().steps)
    assert_identical(session.trainer, headless)


def test_the_pace_waits_on_the_first_goal_unless_a_person_chose_it():
    session = session_on("tiny")
    step = watch(session, until=Beat.ARRIVAL)[-1].step
    watch(session, seconds=3)
    assert (session.trainer.steps, Event.of(session.trainer.last.event)) == (step, Event.GOAL)
    session.pace.faster()
    watch(session, seconds=0.3)
    assert session.trainer.steps > step


@pytest.mark.parametrize(
    ("level", "settings", "said", "unsaid"),
    [
        ("cliff", {}, "fell off the cliff, got reward −100", "creeps"),
        ("frozen-lake", {}, "about as good as any", "route"),
        ("vault", {}, "began by rating every move 10", "creeps"),
        ("taxi", {}, "the goal pays 20", "tried that"),
        ("orchard", {}, "as good as any", "goal"),
        ("tiny", {"algorithm": "sarsa"}, "route of 6 steps", "about as good"),
    ],
)
def test_the_story_suits_the_level(level, settings, said, unsaid):
    lines = [each.line.replace("`", "") for each in watch(session_on(level, **settings))]
    assert said in " ".join(lines)
    assert unsaid not in " ".join(lines)
    assert max(map(len, lines)) <= 78


def test_a_resumed_run_and_a_loaded_table_claim_no_ignorance_and_no_first_goal():
    resumed, loaded, teacher = (trainer_on("tiny") for _ in range(3))
    resumed.run(steps=7)
    learn(teacher)
    loaded.replace_table(teacher.agent.q)
    for trainer, opening in (resumed, "goes on from step 7"), (loaded, "table of values"):
        told = watch(Session(trainer))
        assert opening in told[0].line
        assert Beat.ARRIVAL not in [each.beat for each in told]


def test_an_edit_and_a_rewind_take_the_story_with_them():
    session = session_on(level_of("S...\n###.\nG..."))
    assert "route of 8 steps" in watch(session, until=Beat.OPTIMUM)[-1].line
    session.editor.paint((1, 0), session.editor.wall_toggle((1, 0)))
    session.apply_edits()
    told = watch(session, until=Beat.OPTIMUM)
    assert "The level has changed" in told[0].line
    assert "route of 2 steps" in told[-1].line
    assert Beat.ARRIVAL not in [each.beat for each in told]
    session.go_to(0)
    assert "knowing nothing" in session.story.line
    session.send(ExploreAgain())
    session.collect()
    assert session.story.line == narration.CHANGES[ExploreAgain]


def test_no_goal_yet_is_dropped_at_once_when_turbo_makes_it_false():
    session = session_on("maze")
    assert "No goal yet" in watch(session, until=Beat.SEARCHING)[-1].line
    session.timeline.forward(30_000)
    session.collect()
    assert "creeps back" in session.story.line


def test_a_first_goal_that_turbo_has_left_behind_is_not_told():
    session = session_on("maze", 9353)
    session.pace.turbo = True
    session.collect()
    session.timeline.forward(first_goal_of(trainer_on("maze", 9353)))
    session.collect()
    assert "Its first goal" in session.story.line
    session.timeline.forward(session.trainer.steps + 10_000)
    for _ in range(3):
        session.collect()
        assert "Its first goal" not in session.story.line
        session.story.pass_time(READING)


def test_pausing_keeps_the_line():
    session = session_on("tiny")
    line = watch(session)[-1].line
    session.toggle_pause()
    assert [each.line for each in watch(session, seconds=10, until=None)] == [line]
