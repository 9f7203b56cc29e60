"""Parsing JSON within the limit on nesting."""

import json
from typing import Any

from morphpose import _core
from morphpose._base.errors import FormatError, LimitError


def parse_json(content: bytes | str) -> Any:
    too_deep = LimitError(f"the JSON is nested past the limit of {_core.MAX_NESTING} levels")
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg}", line=error.lineno) from error
    except ValueError as error:
        raise FormatError(f"not valid JSON: {error}") from error
    except RecursionError:
        raise too_deep from None
    if _depth(document) > _core.MAX_NESTING:
        raise too_deep
    return document


def _depth(document: Any) -> int:
    containers = {dict, list}
    depth, level = 0, [document] if type(document) in containers else []
    while level:
        contents = (container.values() if isinstance(container, dict) else container for container in level)
        level = [member for members in contents for member in members if type(member) in containers]
        depth += 1
    return depth
