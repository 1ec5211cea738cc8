"""Dates as the systems write them for people, with the month in words."""

import re
from datetime import datetime
from functools import cache

from autograder.lms.identity import name_words

_MONTHS = (
    "january february march april may june july august september october november december",
    "januar februar marz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mars april maj juni juli augusti september oktober november december",
)
_TIME = re.compile(
    r"(?:(?<!\d)(?P<day>\d\d?)\.? (?:de )?(?P<month>[^\W\d]{3,12})\.?"
    r"|\b(?P<month_first>[^\W\d]{3,12})\.? (?P<day_second>\d\d?)),? (?:de )?(?P<year>\d{4}),? "
    r"(?:at )?(?P<hour>\d\d?)[:.h_]?(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?(?!\d)"
    r"(?: o'clock)?(?: ?(?P<half>[ap])\.? ?m\b)?"
)


def written_time(text: str) -> datetime | None:
    """`Jan 31, 2030 105 PM` or `Donnerstag, 31. Januar 2030, 13:05`; None if it is not clear."""
    found = _TIME.search(" ".join(text[:200].lower().split()))
    if not found or not (month := _month(found["month"] or found["month_first"])):
        return None
    day, hour = int(found["day"] or found["day_second"]), int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    try:
        return datetime(
            int(found["year"]), month, day, hour, int(found["minute"]), int(found["second"] or 0)
        )
    except ValueError:
        return None


@cache
def _month(word: str) -> int | None:
    start = "".join(name_words(word))
    numbers = {
        number
        for language in _MONTHS
        for number, month in enumerate(language.split(), start=1)
        if month.startswith(start)
    }
    return numbers.pop() if len(numbers) == 1 else None
