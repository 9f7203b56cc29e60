"""The fuzzing loop. An input that gets a new message from the reader is kept, and mutated further."""

import random
import re
import resource
import shutil
import tempfile
import time
import traceback
import warnings
from pathlib import Path
from threading import Event

import morphpose as mp
from fuzz.python.targets import TARGETS, Files, Target

MEMORY_CAP = 4 << 30
TIME_LIMIT = 5.0  # seconds of processor time that one input, of a few kilobytes, may take
# The names and numbers in a message. Two messages that differ only in these count as one kind.
MESSAGE_DETAILS = re.compile(r"'.*'|\".*\"|<\w*>|[-+]?\d[\d.,e+]*|, not .*")


def run(name: str, seconds: float, seed: int, findings: Path, stop: Event) -> int:
    """Fuzz a target until its time is up or `stop` is set. Returns how many distinct failures there were."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    rng = random.Random(seed)
    failures: set[str] = set()
    messages: set[str] = set()
    runs = loaded = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        target = TARGETS[name](folder)
        kept: list[Files] = []
        start = time.process_time()
        while time.process_time() < start + seconds and not stop.is_set():
            files = target.mutate(rng.choice(kept if kept and rng.random() < 0.3 else target.seeds), rng)
            runs += 1
            try:
                accepted, reported = attempt(target, files, folder)
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                if (location := f"{type(error).__name__} at {frame.filename}:{frame.lineno}") not in failures:
                    failures.add(location)
                    saved = shutil.copytree(folder, findings / f"{name}-{seed}-{runs}", dirs_exist_ok=True)
                    print(f"{name}: the input in {saved} failed\n{traceback.format_exc()}", flush=True)
                continue
            loaded += accepted
            if fresh := {MESSAGE_DETAILS.sub("", message) for message in reported} - messages:
                messages |= fresh
                kept.append(files)
    print(
        f"{name}: {runs} inputs in {time.process_time() - start:.0f} s of processor time; {loaded} loaded, "
        f"{len(messages)} kinds of message, {len(failures)} failures"
    )
    return len(failures)


def attempt(target: Target, files: Files, folder: Path) -> tuple[bool, list[str]]:
    """Read the files. Return whether they loaded, and the warnings or the error's message.

    Any exception but a FormatError with a path is a failure, and propagates.
    """
    for name, content in files.items():
        (folder / name).write_bytes(content)
    start = time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("error")
        warnings.simplefilter("always", mp.MorphposeWarning)
        try:
            target.read(folder / next(iter(files)))
            outcome = True, [str(warning.message) for warning in caught]
        except mp.FormatError as error:
            if not error.path:
                raise
            outcome = False, [error.cause]
    if time.process_time() - start > TIME_LIMIT:
        raise TimeoutError(f"reading took {time.process_time() - start:.1f} s")
    return outcome
