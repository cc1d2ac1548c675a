"""Did a rule survive a summary? Pure and offline."""

from .bearing import relevance
from .judgement import Judgement
from .summary import Summary

__all__ = ["Judgement", "Summary", "relevance"]
