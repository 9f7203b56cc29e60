"""Parsing JSON that may be damaged or hostile."""

import json
import re
from typing import Any

import numpy as np

from morphpose import _core
from morphpose._errors import FormatError, check_limit

STRINGS_AND_VALUES = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++', re.DOTALL)


def parse_json(text: str) -> Any:
    """The value of `text`, or a `FormatError` that gives the line."""
    brackets = np.frombuffer(STRINGS_AND_VALUES.sub("", text).encode(), np.uint8)
    steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
    check_limit(int(steps.cumsum(dtype=np.int32).max(initial=0)), _core.MAX_NESTING, "levels of nesting")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = len(re.findall(r"\r\n?|\n", text[: error.pos])) + 1
        raise FormatError(f"the JSON is damaged or cut off: {error.msg}", line=line) from None
    except ValueError:
        raise FormatError("the JSON holds a number with too many digits") from None
