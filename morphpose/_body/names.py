"""Reading the names of nodes and morphs, which every program spells in its own way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

# A namespace, or the name of an owner: "mixamorig:", "Armature|", "blendShape1.". Some exporters
# drop Mixamo's colon. What follows a dot is the name only if it is more than a side or a number.
NAMESPACE = re.compile(r".*[:|]|(?i:mixamorig)\d*_?|.*\.(?!(?i:left|right)\b)(?=[^\W\d_]{3})")
FIRST_WORD = re.compile(r"[^\W_]+[ _.-]+(?=.*[^\W\d_]{2})")
WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
JOINED_SIDE = re.compile(r"^(left|right)|(left|right)$", re.IGNORECASE)  # for names in one case
CAPITALISED_SIDE = re.compile(r"^(Left|Right)(?=[a-z]{3})")  # as in "Lefthand"
SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
OPPOSITES = {"l": "r", "r": "l", "left": "right", "right": "left"}
FEWEST_SHARING = 4  # a first word that this many names share may be a prefix
# MikuMikuDance's standard names. Japanese has no spaces or case to show where a word ends.
JAPANESE = {
    "左": "left", "右": "right", "下半身": "hips", "上半身": "chest", "首": "neck", "頭": "head",
    "肩": "collar", "腕": "upperarm", "ひじ": "elbow", "肘": "elbow", "手首": "wrist",
    "足": "thigh", "ひざ": "knee", "膝": "knee", "足首": "ankle", "つま先": "toes", "足先EX": "toes",
    "親指": "thumb", "人指": "index", "人差指": "index", "中指": "middle", "薬指": "ring", "小指": "little",
}  # fmt: skip
JAPANESE_WORD = re.compile("|".join(sorted(JAPANESE, key=len, reverse=True)))


class Label(NamedTuple):
    """A name as its side and its other words, whatever its case and its separators."""

    side: str  # "left", "right" or ""
    words: tuple[str, ...]  # all but the side, in lower case

    @staticmethod
    def of(name: str) -> "Label":
        words = words_of(name)
        index = next((index for index, word in enumerate(words) if word in SIDES), None)
        return Label("" if index is None else SIDES[words.pop(index)], tuple(words))

    @property
    def text(self) -> str:
        return "".join(self.words)


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case and in English."""
    if not name.isascii():
        name = JAPANESE_WORD.sub(lambda word: f" {JAPANESE[word[0]]} ", unicodedata.normalize("NFKC", name))
    spaced = JOINED_SIDE.sub(r" \g<0> ", name) if name.isupper() or name.islower() else name
    spaced = CAPITALISED_SIDE.sub(r"\g<0> ", spaced)
    return [word.casefold() for word in WORD.findall(spaced)]


def without_namespace(name: str) -> str:
    while (found := NAMESPACE.match(name)) and found.end() < len(name):
        name = name[found.end() :]
    return name


def without_shared_prefix(names: Sequence[str]) -> list[str]:
    """Without the first words that most of them have, such as "Bip01 " or "CTRL_expressions_"."""
    bare = list(names)
    while True:
        firsts = [found[0] if (found := FIRST_WORD.match(name)) else "" for name in bare]
        prefix, count = (Counter(firsts).most_common(1) or [("", 0)])[0]
        if not prefix or count < FEWEST_SHARING or 2 * count <= len(bare):
            return bare
        bare = [name.removeprefix(prefix) for name in bare]


def namesakes(wanted: Sequence[str], offered: Sequence[str], *, both_sides: bool = False) -> dict[int, int]:
    """For each of `wanted` that has one, the index in `offered` of the name that is most nearly the same.

    With `both_sides`, a name with no side serves for the left and the right, if nothing else does.
    """
    found: dict[int, int] = {}

    def match(ours: Sequence[str], theirs: Sequence[str], *keys: Callable[[str], Hashable]) -> None:
        taken = set(found.values())
        free = {
            keys[0](name): index for index, name in reversed(list(enumerate(theirs))) if index not in taken
        }
        for index, name in enumerate(ours):
            if index not in found and (key := keys[-1](name)) in free:
                found[index] = free[key]

    match(wanted, offered, str)
    if len(found) in (len(wanted), len(offered)):
        return found
    plain = [[without_namespace(name) for name in names] for names in (wanted, offered)]
    bare = [without_shared_prefix(names) for names in plain]
    spellings = [(ours, theirs) for ours in (plain[0], bare[0]) for theirs in (plain[1], bare[1])]
    match(*spellings[0], str)
    for key in (_letters, _side_and_letters):
        for spelling in spellings:
            match(*spelling, key)
    for spelling in spellings if both_sides else ():
        match(*spelling, _letters, lambda name: Label.of(name).text)
    return found


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def _side_and_letters(name: str) -> tuple[str, str]:
    label = Label.of(name)
    return label.side, label.text or name
