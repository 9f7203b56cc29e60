"""Reading and checking the members that many glTF objects have."""

from collections.abc import Sequence

from morphpose._core import Field
from morphpose._formats.common.assembly import FLOAT32_MAX

OUR_EXTRAS = "morphpose"  # the member of `extras` that our writer fills


def printable(text: str) -> str:
    """Escape lone surrogates, which JSON can hold but which can't be written to a file or a terminal."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def text_of(field: Field) -> str:
    return printable(field.of(str))


def name_of(item: Field) -> str:
    return text_of(item["name"]) if "name" in item else ""


def our_extras(item: Field) -> Field:
    """The object that our exporter put in an item's `extras`, or an empty one."""
    extras = item["extras"]
    return extras.get(OUR_EXTRAS, {}) if isinstance(extras.value, dict) else Field({}, "")


def title_of(item: Field) -> str:
    return name_of(item) or item.path


def label_of(item: Field) -> str:
    """The item's path and name, for warnings."""
    return f"{item.path} ({name_of(item)!r})" if name_of(item) else item.path


def extension_of(item: Field, name: str) -> Field:
    return item.get("extensions", {})[name]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= FLOAT32_MAX


def number_of(item: Field, name: str, default: float) -> float:
    field = item.get(name, default)
    if not _is_number(field.value):
        field.fail("must be a finite number")
    return float(field.value)


def vector_of(item: Field, name: str, default: Sequence[float]) -> Sequence[float]:
    """A list of as many numbers as `default` has, each finite in float32. If it is absent, `default`."""
    if name not in item:
        return default
    values = item[name].of(list)
    if len(values) != len(default) or not all(map(_is_number, values)):
        item[name].fail(f"must be a list of {len(default)} finite numbers")
    return list(map(float, values))


def indices_of(item: Field, name: str, count: int) -> list[int]:
    return [field.index(count) for field in item.each(name)]
