"""The firmware's front end, for whole recordings at 16 kHz."""

import numpy as np
from numpy.typing import NDArray

from fixedpoint import params as p
from fixedpoint.tables import dct_basis

from ._firmware import ffi, lib
from .audio import Pcm
from .parallel import in_parallel

BLOCK_FRAMES = 512
DCT = (dct_basis(p.CEPSTRA, p.MEL_BANDS).T / p.OCTAVE).astype(np.float32)


def count_frames(pcm: Pcm) -> int:
    return max(0, (len(pcm) - p.FRAME_SAMPLES) // p.HOP_SAMPLES + 1)


def log_mel(pcm: Pcm, first: int = 0, most: int | None = None) -> NDArray[np.int16]:
    """(frame, band) levels, from the first frame asked for: log2 of power in Q8."""
    count, start = len(range(count_frames(pcm))[first:][:most]), first * p.HOP_SAMPLES
    lead = pcm[start - 1 : start] if first else np.zeros(1, np.int16)
    covered = pcm[start : start + (count + 1) * p.HOP_SAMPLES]
    samples = np.concatenate([lead, covered], casting="safe", dtype=np.int16)
    levels = np.empty((count, p.MEL_BANDS), np.int16)
    lib.vl_sim_log_mel(*(ffi.from_buffer("int16_t[]", x) for x in (samples, levels)), count)
    return levels


def mfcc(pcm: Pcm) -> NDArray[np.float32]:
    """(frame, order) cepstra of log2 power, from c0 on."""

    def block(first: int) -> NDArray[np.float32]:
        return log_mel(pcm, first, BLOCK_FRAMES).astype(np.float32) @ DCT

    firsts = range(0, count_frames(pcm), BLOCK_FRAMES)
    return np.vstack(in_parallel(block, firsts)) if firsts else block(0)
