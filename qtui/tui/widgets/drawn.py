"""A widget that its screen draws, and that asks when it needs drawing again."""

from collections.abc import Iterable, Sequence
from typing import Self

from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget


class _Line(Strip):
    """Textual's strips put themselves in their own cache, so only the garbage collector frees them.

    At sixty frames a second, that makes it pause for longer than a frame.
    """

    __slots__ = ()

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class Drawn(Widget):
    """Textual asks every widget for all its lines in each frame, and styles each new one afresh.

    That costs more than drawing them. So the lines are kept, and only new rows are put into them.
    """

    ALLOW_SELECT = False
    _lines_for: Region | None = None  # None when Textual must paint it all again.

    class Stale(Message):
        """It has been resized, shown or panned."""

    def refresh(self, *regions: Region, **how: bool) -> Self:
        if regions and self._lines_for:
            self._new_rows.update(*(region.line_range for region in regions))
        else:
            self._lines_for = None
        return super().refresh(*regions, **how)

    def render_lines(self, crop: Region) -> list[Strip]:
        if crop != self._lines_for:
            self._painted: list[Strip] = [
                _Line(strip, strip.cell_length) for strip in super().render_lines(crop)
            ]
            self._lines_for = crop if crop == self.outer_size.region else None
            self._new_rows: set[int] = set()
            self._background = self.background_colors[1]
        elif self._new_rows:
            self._paint_new_rows()
        return self._painted

    def _paint_new_rows(self) -> None:
        """Each goes between the border and padding that were there before."""
        (width, height), (top, right, _, left) = self.size, self.gutter
        filters, style = self.get_line_filters(), self.visual_style.rich_style
        sample = self._painted[top]
        before, after = sample.crop(0, left), sample.crop(left + width)
        for y in self._new_rows.intersection(range(height)):
            row = list(self.render_line(y).adjust_cell_length(width, style))
            for each in filters:
                row = each.apply(row, self._background)
            self._painted[top + y] = _Line([*before, *row, *after], left + width + right)
        self._new_rows.clear()

    def on_resize(self) -> None:
        self.post_message(self.Stale())

    def on_show(self) -> None:
        self.post_message(self.Stale())
