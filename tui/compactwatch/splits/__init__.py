"""Read and type into the panes of a terminal multiplexer. Imports nothing else from compactwatch."""

from .base import Pane, SplitError, Splitter
from .clipboard import copy_to_clipboard
from .detection import detect, for_pane

__all__ = ["Pane", "SplitError", "Splitter", "copy_to_clipboard", "detect", "for_pane"]
