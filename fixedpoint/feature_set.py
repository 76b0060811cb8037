"""All that the decision needs to know of an utterance, worked out once for every user."""

from dataclasses import dataclass

import numpy as np

from . import gmm
from . import params as p
from .cepstra import Cepstra, cepstra
from .listener import Utterance
from .tables import LIFTER_Q4, Ints
from .vector import normalise

BYTE_ZERO = 128  # Phrase frames are unsigned, for the M4's sum of absolute differences.


@dataclass(frozen=True)
class Features:
    phrase: Ints
    times: Ints
    embeddings: Ints
    voice: Ints
    statistics: gmm.Statistics
    snr_q8: int
    cut_short: bool  # The utterance filled the buffer.


def phrase_frames(heard: Cepstra) -> Ints:
    both = [part[:, : p.PHRASE_CEPSTRA] * LIFTER_Q4 for part in (heard.values_q4, heard.deltas_q4)]
    return normalise(np.hstack(both)[:, : p.PHRASE_SIZE], p.PHRASE_LENGTH) + BYTE_ZERO


def sketch(phrase: Ints) -> Ints:
    padded = np.pad(phrase, ((0, -len(phrase) % p.SKETCH_STEPS), (0, 0)), "edge")
    return padded.reshape(-1, p.SKETCH_STEPS, p.PHRASE_SIZE).sum(1) // p.SKETCH_STEPS


def pool(embeddings: Ints) -> Ints:
    return normalise(embeddings.sum(0, keepdims=True), p.VOICE_LENGTH)[0]


def pool_segments(embeddings: Ints, path: Ints) -> Ints:
    """The voice in each eighth of the template."""
    edges = np.arange(1, p.SEGMENTS) * len(path) // p.SEGMENTS
    return np.stack([pool(embeddings[steps]) for steps in np.split(path, edges)])


def extract_features(utterance: Utterance) -> Features:
    heard = cepstra(utterance.levels, utterance.noise)
    delayed = np.minimum(heard.chosen + p.EMBEDDING_DELAY, len(utterance.levels) - 1)
    embeddings = utterance.embeddings[delayed]
    statistics = gmm.collect(gmm.observations(heard))
    full = len(utterance.levels) == p.MAX_STEPS
    return Features(
        phrase_frames(heard),
        utterance.times[heard.chosen],
        embeddings,
        pool(embeddings),
        statistics,
        heard.snr_q8,
        full,
    )
