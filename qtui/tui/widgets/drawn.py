"""A widget that its screen draws, and that asks when it needs drawing again."""

from collections.abc import Iterable, Sequence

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
    ALLOW_SELECT = False

    class Stale(Message):
        """It has been resized, shown or panned."""

    def render_lines(self, crop: Region) -> list[Strip]:
        return [_Line(strip, strip.cell_length) for strip in super().render_lines(crop)]

    def on_resize(self) -> None:
        self.post_message(self.Stale())

    def on_show(self) -> None:
        self.post_message(self.Stale())
