"""The grid, with its zoom, pan and legend."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

from textual import events
from textual.message import Message

from qtui.base.text import brief
from qtui.tui.drawing.camera import CLOSE_ZOOMS, PIXEL_ZOOMS, PLAIN_ZOOMS, Camera, Frame, Zoom
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.cells import DENSITIES
from qtui.tui.drawing.colour_scale import ColourScale
from qtui.tui.drawing.grid_picture import draw_grid
from qtui.tui.drawing.palette import SHADES
from qtui.tui.drawing.scene import Scene
from qtui.tui.drawing.views import VIEWS, View
from qtui.tui.look import Themed
from qtui.tui.widgets.picture import Picture
from qtui.world.moves import Cell

FOUR_NUMBERS = next(zoom for zoom in CLOSE_ZOOMS if zoom.has_four_numbers)
SCALE_LIFE = 40  # Steps. A scale that moved with every step would repaint every cell.


class Grid(Picture):
    @dataclass
    class Pointed(Message):
        """The mouse was pressed on a cell, or dragged onto one."""

        cell: Cell
        is_drag: bool
        button: int

    class Moved(Message):
        """The picture needs drawing again, after a pan or a resize."""

    def __init__(self, id: str | None = None, *, has_legend: bool = True) -> None:
        super().__init__(id=id)
        self.camera, self.view, self.has_legend = Camera(), VIEWS[0], has_legend
        self.frames: list[tuple[int, int, Frame]] = []  # Each with the y and x of its panel.
        self._fit = CLOSE_ZOOMS[0]
        self._scale: ColourScale | None = None
        self._scale_key: object = None
        self._dragged_over: Cell | None = None
        self._followed: Cell | None = None

    def draw(self, scene: Scene, follow: Cell | None = None, version: object = None) -> None:
        """Keep `follow` in sight as it moves. Another `version` fits the colours afresh."""
        canvas, view = self.blank_canvas(), self.view
        steps = scene.trainer.steps if scene.trainer else 0
        key = (
            view,
            scene.level,
            scene.judge,
            version,
            steps if steps < SCALE_LIFE else -(steps // SCALE_LIFE),
        )
        if key != self._scale_key:
            self._scale, self._scale_key = ColourScale.fitted(scene, view), key

        height, width, corners = self._panels(scene, canvas)
        frame = self._frame(scene, height, width, follow)
        self.frames = [(y, x, frame) for y, x in corners]
        for index, (y, x) in enumerate(corners):
            layer = view.panels[index](scene, frame.states.ravel())
            picture = draw_grid(scene, frame, layer, self._scale, self.palette, view.wedges)
            canvas.paste(picture, y + frame.y, x + frame.x)
            if view.panel_titles:
                canvas.write(
                    y + frame.y - 1, x + frame.x, view.panel_titles[index], self.palette.text
                )
            elif frame.y + frame.height < height:
                self._write_wind(canvas, frame)
        if self.has_legend:
            self._write_legend(canvas, view, frame)
        self.show(canvas)

    def zoom(self, by: int, towards: Cell) -> None:
        if self.frames:
            self.camera.step(by, self.frames[0][2].zoom, self._fit)
            self.camera.centre = towards

    def cell_at(self, y: int, x: int) -> Cell | None:
        cells = (frame.cell_at(y - top, x - left) for top, left, frame in self.frames)
        return next(filter(None, cells), None)

    def on_resize(self) -> None:
        self.post_message(self.Moved())

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragged_over = None
        self._point(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._point(event)

    def on_mouse_up(self) -> None:
        self._dragged_over = None

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._pan(*((0, 1) if event.shift else (1, 0)))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._pan(*((0, -1) if event.shift else (-1, 0)))

    def on_mouse_scroll_right(self) -> None:
        self._pan(0, 1)

    def on_mouse_scroll_left(self) -> None:
        self._pan(0, -1)

    def _point(self, event: events.MouseEvent) -> None:
        place = event.get_content_offset(self)
        cell = place is not None and self.cell_at(place.y, place.x)
        if cell and cell != self._dragged_over:
            self.post_message(self.Pointed(cell, self._dragged_over is not None, event.button))
            # The picture must hold still under the mouse.
            self._dragged_over = self._followed = cell

    def _pan(self, down: int, right: int) -> None:
        if self.frames:
            frame = self.frames[0][2]
            stride = max(1, min(frame.rows, frame.cols) // 6) * frame.zoom.span[0]
            self.camera.centre = frame.centre[0] + down * stride, frame.centre[1] + right * stride
            self.post_message(self.Moved())

    def _panels(self, scene: Scene, canvas: Canvas) -> tuple[int, int, list[Cell]]:
        """The height and width of each panel of the view, and the corner of each."""
        height, width = canvas.height - self.has_legend, canvas.width
        if len(self.view.panels) == 1:
            return height, width, [(0, 0)]
        # Two by two or four in a column, whichever shows the level larger.
        layouts = [
            (height // down - 1, width // across - 1, across) for down, across in ((2, 2), (4, 1))
        ]
        zooms = self.camera.zooms
        tall, wide, across = max(
            layouts, key=lambda each: zooms.index(self.camera.fitting(scene.level.shape, *each[:2]))
        )
        return (
            tall,
            wide,
            [(index // across * (tall + 1) + 1, index % across * (wide + 1)) for index in range(4)],
        )

    def _frame(self, scene: Scene, height: int, width: int, follow: Cell | None) -> Frame:
        camera, level = self.camera, scene.level
        has_blocks = self.palette.has_colour and not cast(Themed, self.app).ascii
        camera.zooms = PIXEL_ZOOMS if has_blocks else PLAIN_ZOOMS
        self._fit = camera.fitting(level.shape, height, width)
        if self.view.wedges and not self._fit.has_four_numbers:
            self._fit = FOUR_NUMBERS
        zoom: Zoom = camera.chosen or self._fit
        frame = Frame(level, zoom, height, width, camera.centre or follow or level.start)
        if follow and follow != self._followed and not frame.shows_well(follow):
            frame = Frame(level, zoom, height, width, follow)
        self._followed = follow
        if not frame.is_whole:
            camera.centre = frame.centre
        return frame

    def _write_wind(self, canvas: Canvas, frame: Frame) -> None:
        width = frame.zoom.width
        for col, wind in enumerate(frame.level.wind[frame.left : frame.left + frame.cols]):
            if wind and width > 1:
                text = f"{'↑' if wind > 0 else '↓'}{abs(wind)}"[:width]
                x = frame.x + col * width + (width - 1) // 2
                canvas.write(frame.y + frame.height, x, text, self.palette.accent)

    def _write_legend(self, canvas: Canvas, view: View, frame: Frame) -> None:
        y, palette, scale = canvas.height - 1, self.palette, self._scale
        if not scale:
            canvas.write(y, (canvas.width - len(view.legend)) // 2, view.legend)
            return
        low, middle, high = (brief(scale.value_at(place), 2) for place in (0, 0.5, 1))
        before, after = f"{view.legend} {low:>5} ", f" {high:<5}"
        length = max(4, min(SHADES, canvas.width - len(before) - len(after) - 2))
        x = (canvas.width - len(before) - length - len(after)) // 2
        canvas.write(y, x, before + " " * length + after)
        for index in range(length):
            shade = round(index * (SHADES - 1) / (length - 1))
            if palette.has_colour:
                colour = int(palette.ramp[shade])
                canvas.write(y, x + len(before) + index, " ", int(palette.ink_on(colour)), colour)
            else:
                canvas.write(
                    y, x + len(before) + index, DENSITIES[shade * len(DENSITIES) // SHADES]
                )
        if length >= 16 and low != high:  # The scale is not linear, so its middle is labelled too.
            canvas.write(y, x + len(before) + (length - len(middle)) // 2, middle)
