"""Turns a recording into utterances: the speech so far, each time that the person pauses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from . import network
from . import params as p
from .dc_block import dc_block
from .endpointer import Endpointer
from .log_mel import log_mel, split_frames
from .tables import Ints


@dataclass(frozen=True)
class Utterance:
    steps: list[int]  # Where in the recording each kept step lies.
    levels: Ints
    noise: Ints
    embeddings: Ints

    @property
    def times(self) -> Ints:
        return np.array(self.steps) - self.steps[0]


def step_frames(pcm: Ints) -> Ints:
    """Band levels, as (step, frame, band)."""
    levels = log_mel(split_frames(dc_block(pcm)))
    steps = len(levels) // p.STEP_FRAMES
    return levels[: steps * p.STEP_FRAMES].reshape(steps, p.STEP_FRAMES, p.MEL_BANDS)


class Listener:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Drops the utterance, but keeps what is known of the noise."""
        self.kept: list[int] = []
        self.speech_count = 0

    def listen(self, pcm: Ints) -> Iterator[Utterance]:
        frames = step_frames(pcm)
        levels = frames.sum(1) >> 1
        endpointer, first_unkept = Endpointer(), 0
        for step in range(len(levels)):
            silence = endpointer.step(levels[step])
            if not self.kept:
                if silence > 0:
                    continue
                noise = endpointer.noise
            self.speech_count += silence == 0
            if silence <= p.STEPS_AFTER:
                recent = range(max(first_unkept, step - p.STEPS_BEFORE), step + 1)
                self.kept = [*self.kept, *recent][: p.MAX_STEPS]
                first_unkept = self.kept[-1] + 1
            kept, full = self.kept, len(self.kept) == p.MAX_STEPS
            if (full or silence == p.PAUSE_STEPS) and self.speech_count >= p.MIN_SPEECH_STEPS:
                yield Utterance(kept, levels[kept], noise, network.embed(frames[kept], noise))
            if full:
                endpointer.accept_as_noise(levels[step])
            if full or silence == p.END_STEPS:
                self.forget()
