"""Takes from audio files."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fixedpoint.params import MAX_TAKES

from .. import audio
from ..errors import InputError, RefusedError
from .takes import BadTakeError, Take

Reader = Callable[[Path], audio.Samples]
TakeMaker = Callable[[audio.Samples], list[Take]]


def read_each(paths: list[Path], read: Reader, make_takes: TakeMaker, least: int) -> list[Take]:
    if not least <= len(paths) <= MAX_TAKES:
        raise InputError(f"Give {least} to {MAX_TAKES} files, one for each take.")
    takes: list[Take] = []
    for path, samples in [(path, read(path)) for path in paths]:
        try:
            new = make_takes(samples)
        except BadTakeError as error:
            raise RefusedError(f"{path} {error}") from None
        if any(np.array_equal(new[0].pcm, earlier.pcm) for earlier in takes):
            raise InputError(f"{path} repeats an earlier file. Each take must be a new recording.")
        takes += new
    return takes
