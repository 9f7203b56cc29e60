"""The keys of a file's animation curves, as the arrays that the C sampler takes."""

from typing import NamedTuple

import numpy as np

from morphpose._base.arrays import F32, F64, I32, U32, starts_of
from morphpose._formats.common.budget import Budget
from morphpose._formats.fbx.document import MISSING, ROOT, FbxDocument, Records

TICKS, NEWER_TICKS = 46_186_158_000, 141_120_000  # ticks in a second
LINEAR = 0x4
EXTRAPOLATIONS = {ord(letter): mode for mode, letter in enumerate("CKRAM")}  # the modes of cursor.h


class Keys(NamedTuple):
    """The fields of mp_fbx_keys, and then those of mp_fbx_stack that describe whole curves."""

    times: F64
    values: F32
    attributes: I32
    flags: U32
    data: U32
    starts: I32
    extrapolations: I32


def read_keys(document: FbxDocument, curves: Records, budget: Budget) -> Keys:
    names = "KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrDataFloat", "KeyAttrRefCount"
    records = [document.child_of_each(curves, name) for name in names]
    claimed = int(document.lengths(np.concatenate(records)).sum())
    budget.spend(animation_values=claimed // 2)
    # From version 7200, a text file stores the attributes' floats as integers with the same bits.
    as_bits = not document.is_binary and document.version >= 7200
    types = (
        np.int64 if document.is_binary else np.float64,
        np.float32,
        np.int64,
        np.int64 if as_bits else np.float32,
        np.int64,
    )
    (ticks, counts), (values, value_counts), (flags, kinds), (data, sizes), (runs, run_counts) = map(
        document.joined, records, types
    )
    starts, owners = starts_of(counts), np.repeat(np.arange(len(curves)), run_counts)
    covered = np.bincount(owners, np.where(runs < 0, np.inf, runs), len(curves))
    is_bare = (kinds == 0) & (run_counts == 0) & (sizes == 0)  # a curve with no attributes is linear
    faulty = (counts != value_counts) | ~is_bare & (
        (kinds != run_counts) | (sizes != 4 * kinds) | (covered != counts)
    )
    if faulty.any():
        document.fail(int(curves[faulty.argmax()]), "a curve's times, values and attributes differ in number")
    times, wrong = ticks / ticks_in_a_second(document), np.append(False, ticks[1:] < ticks[:-1])[: len(ticks)]
    del ticks  # free them early, since they are most of a long capture's file
    wrong[starts[:-1]] = False
    wrong |= ~(np.isfinite(values) & np.isfinite(times))
    if wrong.any():
        curve = np.searchsorted(starts, wrong.argmax(), side="right") - 1
        document.fail(int(curves[curve]), "a curve's keys are out of order, or aren't finite")
    attributes = np.full(len(values), len(flags), np.int32)
    attributes[~np.repeat(is_bare, counts)] = np.repeat(np.arange(len(runs), dtype=np.int32), runs)
    bits = data.astype(np.uint32) if as_bits else data.view(np.uint32)
    flags, bits = np.append(flags, LINEAR).astype(np.uint32), np.pad(bits, (0, 4)).reshape(-1, 4)
    return Keys(times, values, attributes, flags, bits, starts, _extrapolations(document, curves))


def _extrapolations(document: FbxDocument, curves: Records) -> I32:
    """Each curve's two mp_fbx_extrapolation; shape (N, 2, 2)."""
    table = np.zeros((len(curves), 2, 2), np.int32)
    for side, name in enumerate(("Pre-Extrapolation", "Post-Extrapolation")):
        records = document.child_of_each(curves, name)
        for curve in np.flatnonzero(records != MISSING).tolist():
            kind, repeats = (document.child(int(records[curve]), child) for child in ("Type", "Repetition"))
            # The type is a letter: a word in a text file, and a number of one byte in a binary one.
            letter = next(iter(document.raw(kind)), int(document.number(kind)))
            table[curve, side] = (
                EXTRAPOLATIONS.get(letter, 0),
                np.clip(document.number(repeats, -1), -1, 2**30),
            )
    return table


def ticks_in_a_second(document: FbxDocument) -> int:
    flags = document.child(document.child(ROOT, "FBXHeaderExtension"), "OtherFlags")
    definition = document.child(flags, "TCDefinition")
    is_older = document.version < 8000 if definition == MISSING else document.number(definition) == 127
    return TICKS if is_older else NEWER_TICKS
