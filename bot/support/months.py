"""The months' names, which `dates` holds."""

from bot.support.dates import MONTHS as NAMES
from bot.support.dates import month_named

__all__ = ["NAMES", "month_named"]
