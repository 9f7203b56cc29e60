"""What commands print, and the statuses that they exit with."""

import json

OK, FINDINGS, UNUSABLE, INTERRUPTED, BROKEN_PIPE = 0, 1, 2, 130, 141


def print_json(facts: object) -> None:
    print(json.dumps(facts, indent=2, allow_nan=False))
