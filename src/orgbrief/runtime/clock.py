"""The date that pages are judged stale by."""

import time


def today() -> str:
    return time.strftime("%Y-%m-%d")
