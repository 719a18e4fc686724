"""Prints what a driver reports, a line for each fact."""

import sys
from collections.abc import Callable


def say(topic: str, question: Callable[..., object], *args: object, **options: object) -> None:
    """Print an answer, or the failure to get one."""
    try:
        line = f"{topic}: {question(*args, **options)}"
    except Exception as error:  # noqa: BLE001 - one gap must not hide the others
        line = f"{topic} FAILED: {error!r}"
    print(line.replace("\n", " "))


def browsing() -> bool:
    """Report whether the program is to look at the table logs, rather than tour the schema shop."""
    return sys.argv[1] == "browse"
