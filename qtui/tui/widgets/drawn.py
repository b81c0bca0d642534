"""A widget that its screen draws, and that asks when it needs drawing again."""

from textual.message import Message
from textual.widget import Widget


class Drawn(Widget):
    ALLOW_SELECT = False

    class Stale(Message):
        """It has been resized, shown or panned."""

    def on_resize(self) -> None:
        self.post_message(self.Stale())

    def on_show(self) -> None:
        self.post_message(self.Stale())
