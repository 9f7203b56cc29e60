"""Mutations that mostly keep a file well formed, so that they exercise the code behind its parser."""

import json
import re
import struct
from copy import deepcopy
from random import Random
from typing import Any
from xml.etree import ElementTree

INTEGERS = [-2, -1, 0, 1, 2, 3, 4, 16, 255, 256, 65537, 50_000_001, 2**31 - 1, 2**31, 2**32, 2**63, 10**25]
FLOATS = [0.0, 0.5, -1.0, 1e-30, 1e-320, 1e9, 3e38, -3e38, 1e300, float("inf"), float("nan")]
STRINGS = ["", " ", "#", "..", "a/b", "\\", "\0", "\ud800", "é", "%", "data:,", "data:;base64,A", "x" * 300]
OTHERS: list[Any] = [None, True, False, [], {}, [[]], [None], [{}], 10**400]
WORDS = [
    "",
    "#",
    "x",
    "-",
    "1,5",
    "-1.#IND",
    "(0)",
    "(9)(9)",
    ".X",
    "é",
    "a.dae#b",
    "STEP",
    "BEZIER",
    "RELATIVE",
]


def mutate_bytes(content: bytes, rng: Random) -> bytes:
    at = rng.randrange(len(content) + 1)
    other = rng.randrange(len(content) + 1)
    number = rng.choice(
        [
            struct.pack("<I", rng.choice(INTEGERS) % 2**32),
            struct.pack("<f", rng.choice(FLOATS[:8] + FLOATS[9:])),
        ]
    )
    return rng.choice(
        [
            content[:at],
            content[:at] + content[at + rng.randint(1, 20) :],
            content[:at] + content[other : other + rng.randint(1, 40)] + content[at:],
            content[:at] + rng.randbytes(1) + content[at + 1 :],
            *[content[: at & ~3] + number + content[(at & ~3) + 4 :]] * 4,
        ]
    )


def mutate_words(content: bytes, rng: Random) -> bytes:
    """For text: change a word or a number, or drop or repeat a line."""
    words, lines = list(re.finditer(rb"[\w.+-]+", content)), content.splitlines(keepends=True)
    if b"\0" in content or not words:
        return mutate_bytes(content, rng)
    if rng.random() < 0.25:
        at = rng.randrange(len(lines))
        lines[at : at + 1] = rng.choice([[], [lines[at]] * 2, [rng.choice(lines)]])
        return b"".join(lines)
    old = rng.choice(words)
    alike = [word[0] for word in words if word[0][-1:].isdigit() == old[0][-1:].isdigit()]
    new = rng.choice([rng.choice(alike), str(rng.choice([*INTEGERS, *FLOATS, *WORDS])).encode()])
    return content[: old.start()] + new + content[old.end() :]


def _slots(document: Any) -> list[tuple[Any, Any]]:
    """Every (container, key or index) pair in a JSON document."""
    slots: list[tuple[Any, Any]] = [([document], 0)]
    for container, key in slots:
        if isinstance(value := container[key], dict | list):
            slots += [(value, inner) for inner in (value if isinstance(value, dict) else range(len(value)))]
    return slots[1:]


def mutate_json(content: bytes, rng: Random) -> bytes:
    try:
        document = json.loads(content)
    except ValueError:
        return mutate_bytes(content, rng)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        if slots := _slots(document):
            _change_slot(*rng.choice(slots), slots, rng)
    return json.dumps(document).encode()


def _change_slot(container: Any, key: Any, slots: list[tuple[Any, Any]], rng: Random) -> None:
    value = container[key]
    alike = [other[name] for other, name in slots if type(other[name]) is type(value)]
    same_name = [other[name] for other, name in slots if name == key]
    choice = rng.randrange(6)
    if choice == 0:
        del container[key]
    elif choice == 1 and isinstance(container, list):
        container.insert(key, deepcopy(value))
    elif choice == 1:
        donor, name = rng.choice(slots)
        container[str(name)] = deepcopy(donor[name])
    else:
        typed: list[Any] = {int: INTEGERS, float: FLOATS, str: STRINGS}.get(type(value), OTHERS)
        pool = rng.choice([alike, same_name, typed, [*INTEGERS, *FLOATS, *STRINGS, *OTHERS]])
        container[key] = deepcopy(rng.choice(pool))


def mutate_xml(content: bytes, rng: Random) -> bytes:
    try:
        root = ElementTree.fromstring(re.sub(rb' xmlns="[^"]*"', b"", content))
    except (ElementTree.ParseError, LookupError, ValueError):
        return mutate_bytes(content, rng)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        if pairs := [(parent, child) for parent in root.iter() for child in parent]:
            _change_element(*rng.choice(pairs), [child for _, child in pairs], rng)
    result: bytes = ElementTree.tostring(root, encoding="utf-8")
    return result


def _change_element(
    parent: ElementTree.Element, element: ElementTree.Element, others: list[ElementTree.Element], rng: Random
) -> None:
    donor, choice = rng.choice(others), rng.randrange(10)
    word = str(rng.choice(rng.choice([INTEGERS, FLOATS, WORDS])))
    if choice == 0:
        parent.remove(element)
    elif choice == 1:
        parent.insert(rng.randint(0, len(parent)), deepcopy(rng.choice([element, donor])))
    elif choice == 2:
        element.tag = rng.choice([donor, rng.choice(parent)]).tag
    elif choice == 3:
        element.attrib.update(donor.attrib)
    elif choice < 7 and element.attrib:
        name = rng.choice(list(element.attrib))
        same_name = [other.attrib[name] for other in others if name in other.attrib]
        element.set(
            name,
            rng.choice([word, rng.choice(same_name), f"#{donor.get('id')}", element.attrib[name] + word]),
        )
        if rng.random() < 0.2:
            del element.attrib[name]
    else:
        words = (element.text or "").split()
        at = rng.randint(0, max(len(words) - 1, 0))
        words[at : at + rng.choice([0, 1, 1, 1, 1, 99])] = rng.choice([[], [word], [word], [word]])
        element.text = " ".join(words)
