"""Parsing JSON, with a limit on its depth of nesting."""

import json
from typing import Any

from morphpose import _core
from morphpose._base.errors import FormatError, LimitError


def parse_json(content: bytes | str) -> Any:
    too_deep = LimitError(f"the JSON is nested past the limit of {_core.MAX_NESTING} levels")
    try:
        text = content if isinstance(content, str) else content.decode(json.detect_encoding(content))
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", line=error.lineno) from error
    except ValueError as error:
        raise FormatError(f"not valid JSON: {error}") from error
    except RecursionError:
        raise too_deep from None
    if _core.json_depth(text.encode(errors="replace")) > _core.MAX_NESTING:
        raise too_deep
    return document
