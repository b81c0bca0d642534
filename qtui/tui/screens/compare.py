"""Agents side by side, over curves that are averaged across many seeds."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content

from qtui.game.brushwork import Brushwork
from qtui.game.editor import Editor
from qtui.game.pace import Pace
from qtui.game.rivals import RUNS, Rivals
from qtui.game.session import Session
from qtui.game.tuning import knobs_of
from qtui.learn.comparison import parse_vary
from qtui.learn.experiments import EXPERIMENTS, LOOK_FOR, Experiment, first_experiment
from qtui.tui import saving
from qtui.tui.drawing.chart import STROKES
from qtui.tui.drawing.comparison_charts import CURVE_TITLES, SHORT_TITLES, chart_of
from qtui.tui.drawing.palette import css
from qtui.tui.drawing.scene import Scene
from qtui.tui.readouts.progress import pace_words, title_line
from qtui.tui.screens.dialogs import Menu, Prompt
from qtui.tui.screens.keys import PACE_KEYS, cursor_keys
from qtui.tui.screens.live import PacedScreen
from qtui.tui.widgets.grid import Grid
from qtui.tui.widgets.key_bar import BACK, HELP, Hint
from qtui.tui.widgets.picture import Picture
from qtui.tui.widgets.settings_panel import SETTINGS_HINTS, SettingsPanel
from qtui.tui.widgets.text import BAD, MUTED, STRONG, TextPanel, retitle
from qtui.world.bundled import bundled_level

MOST_AGENTS = 4


class CompareScreen(PacedScreen):
    TITLE = "Compare"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "experiments", "Ready-made experiments"),
        *(Binding(str(index + 1), f"experiment({index})") for index in range(len(EXPERIMENTS))),
        Binding("a", "vary", "Choose what to vary"),
        Binding("s", "settings", "Settings that the agents share"),
        Binding("v", "curves", "Other curves"),
        Binding("e", "edit", "Edit the level for all"),
        *cursor_keys("kljh"),
        Binding("u", "undo", "Undo an edit"),
        Binding("ctrl+s", "save", "Save the level"),
        Binding("space", "space", "Pause, or a wall when editing"),
        *PACE_KEYS,
        Binding("r", "restart", "Start all again"),
        Binding("escape", "back", "Stop comparing"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._level_on_entry = session, session.editor.level
        self.rivals = Rivals(session.editor, first_experiment(session.trainer), session.paused)
        self.brushwork: Brushwork | None = None
        self.grids = [Grid(has_legend=False) for _ in range(MOST_AGENTS)]
        self.charts = [Picture(classes="panel") for _ in range(2)]
        self.advice, self.settings = TextPanel("advice"), SettingsPanel()
        self._charted: object = None

    @property
    def pace(self) -> Pace:
        return self.rivals.pace

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="body"):
            with Vertical():
                yield Horizontal(*(grid.add_class("panel") for grid in self.grids), id="rivals")
                yield Horizontal(*self.charts, id="curves")
            yield self.settings
        yield self.advice

    def on_mount(self) -> None:
        self._arrange()

    def on_unmount(self) -> None:
        self.rivals.close()

    def hints(self) -> Sequence[Hint]:
        if self.settings.display:
            return (*SETTINGS_HINTS, BACK, HELP)
        if self.brushwork:
            return (
                BACK,
                Hint("arrows", "Move"),
                Hint("space", "Wall", "screen.space"),
                Hint("u", "Undo", "screen.undo"),
                Hint("^s", "Save", "screen.save"),
                HELP,
            )
        return (
            BACK,
            Hint("x", "Experiments", "screen.experiments"),
            Hint("a", "Vary", "screen.vary"),
            Hint("s", "Settings", "screen.settings"),
            Hint("v", "Curves", "screen.curves"),
            Hint("e", "Edit", "screen.edit"),
            Hint("t", "Turbo", "screen.turbo"),
            Hint("space", "Pause", "screen.space"),
            Hint("+/−", "Speed", "screen.faster"),
            Hint("r", "Again", "screen.restart"),
            HELP,
        )

    def collect(self) -> object:
        rivals = self.rivals
        rivals.collect()
        return (
            rivals.steps,
            rivals.curves.done,
            [id(referee.verdict) for referee in rivals.referees],
        )

    def proceed(self, seconds: float) -> bool:
        is_idle = self.rivals.is_idle and self._charted == self._chart_key()
        self.rivals.proceed(seconds)
        return not is_idle

    def draw_picture(self) -> None:
        self._share_height()
        for grid, trainer in zip(self.grids, self.rivals.trainers, strict=False):
            scene = Scene(
                trainer.dynamics, trainer, cursor=self.brushwork.cursor if self.brushwork else None
            )
            scene.add_learner(
                self.qtui.palette, is_slow=self.rivals.paused or self.pace.is_followable
            )
            grid.draw(scene, scene.cursor)
        if self._charted != (key := self._chart_key()):
            self._charted = key
            self._draw_charts()

    def draw_readouts(self) -> None:
        rivals, palette = self.rivals, self.qtui.palette
        name = rivals.editor.level.name + "*" * rivals.editor.is_changed
        facts = [f"seed {rivals.trainers[0].settings.seed}", f"Step {rivals.steps:,}"]
        self.title_bar.show(
            [
                title_line(
                    name, facts, pace_words(self.pace, rivals.paused), self.title_bar.size.width
                )
            ]
        )
        for index, (label, trainer, referee) in enumerate(
            zip(rivals.labels, rivals.trainers, rivals.referees, strict=True)
        ):
            title = Content.assemble(
                (f"{STROKES[index][0] * 2} {label}", css(palette.series[index]))
            )
            retitle(
                self.grids[index],
                title,
                "✓ Optimal" if referee.is_optimal else f"Episode {trainer.episodes:,}",
            )
        refusal = self.brushwork and self.brushwork.refusal
        own = {arm.label: rivals.curves.own_defaults(arm) for arm in rivals.curves.arms}
        defaults = "; ".join(f"{label} {text}" for label, text in own.items() if text)
        advice = (refusal, BAD) if refusal else rivals.experiment.look_for
        self.advice.show(
            [[advice], [(f"Their defaults differ: {defaults}" * bool(defaults), MUTED)]]
        )
        if self.settings.display:
            self.settings.draw(
                [
                    knob
                    for knob in knobs_of(rivals.trainers[0])
                    if knob.field.name not in rivals.curves.varied
                ]
            )

    def _chart_key(self) -> object:
        rivals = self.rivals
        sizes = [chart.size for chart in self.charts]
        return (
            rivals.curves,
            rivals.curves.done,
            rivals.experiment.curves,
            rivals.referees[0].judge,
            sizes,
            self.qtui.palette,
        )

    def _draw_charts(self) -> None:
        curves, solution = self.rivals.curves, self.rivals.referees[0].solution
        # One line of truth serves only if every agent faces one level with one γ.
        is_shared = solution and not curves.change and "gamma" not in curves.differing
        best = solution.start_value if solution and is_shared else None
        marks = [curves.change.episode] if curves.change else []
        for picture, name in zip(self.charts, self.rivals.experiment.curves, strict=True):
            chart, (width, height) = chart_of(curves.arms, name, best, marks), picture.size
            canvas = chart.draw(
                height,
                width,
                self.qtui.palette,
                "Running…" if curves.is_ready else "Compiling, once…",
            )
            picture.show(canvas)
            runs = (
                f"{curves.done} runs, 95%"
                if curves.done == RUNS
                else f"{curves.done} of {RUNS} runs"
            )
            retitle(
                picture,
                Content((CURVE_TITLES if width > 33 else SHORT_TITLES)[name]),
                runs + ", ┄ exact" * (chart.optimum is not None),
            )

    def _begin(self, editor: Editor, experiment: Experiment) -> None:
        rivals = Rivals(editor, experiment, self.rivals.paused)
        if editor is self.rivals.editor:
            rivals.pace.chosen, rivals.pace.turbo = self.pace.chosen, self.pace.turbo
        self.rivals.close()
        self.rivals, self.brushwork = rivals, None
        self._arrange()
        self.redraw()

    def _share_height(self) -> None:
        """The grids take what they can use of the upper half, and the curves get the rest."""
        grid, row, level = self.grids[0], self.query_one("#rivals"), self.rivals.editor.level
        zoom = grid.camera.fitting(level, (self.size.height - 4) * 11 // 20 - 2, grid.size.width)
        height = math.ceil(level.rows / zoom.span[0] * zoom.height) + bool(level.wind)
        if row.size.height != (
            wanted := min(max(height, 3) + 2, (self.size.height - 4) * 11 // 20)
        ):
            row.styles.height = wanted

    def _arrange(self) -> None:
        for index, grid in enumerate(self.grids):
            grid.display = index < len(self.rivals.trainers)

    def on_grid_pointed(self, event: Grid.Pointed) -> None:
        if self.brushwork:
            self.brushwork.point(event.cell, is_drag=event.is_drag, button=event.button)
            self._edited()

    def on_settings_panel_changed(self, event: SettingsPanel.Changed) -> None:
        rivals, name = self.rivals, event.knob.field.name
        if event.knob.is_of_level:
            rivals.editor.end_stroke()
            rivals.editor.set_rule(name, event.value)
            self._edited()
        else:
            self._begin(
                rivals.editor,
                replace(rivals.experiment, settings=rivals.settings.but(**{name: event.value})),
            )

    def _edited(self) -> None:
        self.rivals.apply_edits()
        self.redraw()

    def _leave_level(self, then: Callable[[], object]) -> None:
        """Edits to the session's level live on. Those to an experiment's would be lost."""
        editors = [] if self.rivals.editor is self.session.editor else [self.rivals.editor]
        saving.guard_edits(self.qtui, editors, then)

    def action_experiments(self) -> None:
        options = [
            Content.assemble((f"{number} {each.title}\n", STRONG), (each.look_for + "\n", MUTED))
            for number, each in enumerate(EXPERIMENTS, 1)
        ]
        self.app.push_screen(Menu("Ready-made experiments", options, self.action_experiment))

    def action_experiment(self, index: int) -> None:
        experiment = EXPERIMENTS[index]
        self._leave_level(lambda: self._begin(Editor(bundled_level(experiment.level)), experiment))

    def action_vary(self) -> None:
        def accept(text: str) -> None:
            experiment = self.rivals.experiment
            self._begin(
                self.rivals.editor,
                replace(experiment, vary=parse_vary(text.split()), look_for=LOOK_FOR),
            )

        varied = " ".join(
            f"{name}={','.join(map(str, values))}"
            for name, values in self.rivals.experiment.vary.items()
        )
        self.app.push_screen(
            Prompt(
                "Two to four agents, as in alpha=0.1,0.5 or exploration=softmax,ucb:",
                varied,
                accept,
            )
        )

    def action_settings(self) -> None:
        self.settings.toggle()
        self.redraw()

    def action_curves(self) -> None:
        experiment = self.rivals.experiment
        pairs = [("returns", "greedy"), ("steps", "greedy"), ("steps", "belief")]
        self.rivals.experiment = replace(
            experiment, curves=pairs[(pairs.index(experiment.curves) + 1) % 3]
        )
        self.redraw()

    def action_edit(self) -> None:
        self.brushwork = None if self.brushwork else Brushwork(self.rivals.editor)
        self.redraw()

    def action_move(self, action: int) -> None:
        if self.brushwork:
            self.brushwork.move(action)
            self.redraw()

    def action_space(self) -> None:
        if self.brushwork:
            self.brushwork.press()
        else:
            self.rivals.paused = not self.rivals.paused
        self._edited()

    def action_undo(self) -> None:
        self.rivals.editor.undo()
        if self.brushwork:
            self.brushwork.cursor = self.rivals.editor.level.clamped(self.brushwork.cursor)
        self._edited()

    def action_save(self) -> None:
        saving.save_level(self.qtui, self.rivals.editor, self.redraw)

    def action_step(self) -> None:
        self.rivals.paused = True
        self.rivals.advance(1)
        self.redraw()

    def action_restart(self) -> None:
        self._begin(
            self.rivals.editor, replace(self.rivals.experiment, settings=self.rivals.settings)
        )

    def action_back(self) -> None:
        if self.settings.display:
            self.action_settings()
        elif self.brushwork:
            self.action_edit()
        else:
            self._leave_level(self._return_to_watching)

    def _return_to_watching(self) -> None:
        if self.session.editor.level is not self._level_on_entry:
            self.session.apply_edits()
        super().action_back()
