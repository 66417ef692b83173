"""Reads a date however it is spelled, and refuses to guess."""

import re
from contextlib import suppress
from datetime import date, datetime


def iso_date(text: str) -> str:
    """`text` as YYYY-MM-DD. Raises ValueError, with the cause, when it is no date or could be two."""
    with suppress(ValueError):
        return datetime.fromisoformat(text).date().isoformat()
    from dateutil import parser

    spelled = re.sub("[年月]", "-", text[:80]).replace("日", "")
    if re.match(r"\d{4}\D", spelled):
        day_first = [False]
    else:
        day_first = [True] if re.fullmatch(r"\d+\. ?\d+\. ?\d{4}", spelled) else [False, True]
    try:
        # Two defaults show up a date that lacks its day, month or year.
        readings: set[date] = {
            parser.parse(spelled, dayfirst=first, default=default, ignoretz=True).date()
            for first in day_first
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date") from None
    if len(readings) > 1:
        raise ValueError("could be more than one date")
    return readings.pop().isoformat()
