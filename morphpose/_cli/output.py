"""What commands print, and the statuses that they exit with."""

import json

from morphpose._base.messages import one_line

OK, FINDINGS, UNUSABLE, INTERRUPTED, BROKEN_PIPE = 0, 1, 2, 130, 141


def describe(error: BaseException) -> str:
    """An exception as one line for a person."""
    if isinstance(error, OSError) and error.strerror:
        return one_line(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    if isinstance(error, MemoryError):
        return "out of memory"
    return one_line(str(error.args[0] if isinstance(error, KeyError) and error.args else error))


def print_json(facts: object) -> None:
    print(json.dumps(facts, indent=2, allow_nan=False))
