"""Tazi's adaptation: the least enrolment speech past which accuracy stops improving."""

from collections.abc import Sequence

import numpy as np

from fixedpoint import params as p

from .. import audio
from ..errors import InputError
from ..features import log_mel
from ..parallel import in_parallel
from .features import find_speech
from .method import Identifier, Method, Recordings

TIMES_S = (1, 2, 4, 7, 10, 15, 20, 30)
TEST_S = 2.5
SLACK = 0.01  # A smaller gain in accuracy is not an improvement.


def pieces(samples: audio.Samples, seconds: float) -> list[tuple[audio.Samples, float]]:
    """The recording in pieces with that much speech, and the last with less. Each says how much."""
    pcm = audio.as_heard(samples, audio.LONG_REACH_STEPS)
    spoken = find_speech(log_mel(pcm)).cumsum() * p.HOP_SAMPLES / p.SAMPLE_RATE
    ends = np.arange(seconds, spoken[-1], seconds)
    cuts = (np.searchsorted(spoken, ends) * p.HOP_SAMPLES).tolist()
    amounts = np.diff([0, *ends, spoken[-1]]).tolist()
    return list(zip(map(audio.to_samples, audio.cut(pcm, cuts)), amounts, strict=True))


def shortened(recordings: Recordings, seconds: float) -> Recordings:
    """Each user's first seconds of speech."""

    def first(own: Sequence[audio.Samples]) -> list[audio.Samples]:
        kept, left = list[audio.Samples](), seconds
        for samples in own:
            if left > 0:
                piece, amount = pieces(samples, left)[0]
                kept, left = [*kept, piece], left - amount
        return kept

    return {user: first(own) for user, own in recordings.items()}


def accuracy(identify: Identifier, tests: Recordings) -> float:
    trials = [(user, samples) for user, own in tests.items() for samples in own]
    return float(np.mean(in_parallel(lambda trial: identify(trial[1]).user == trial[0], trials)))


def least_learning_time(
    method: Method, recordings: Recordings, tests: Recordings | None = None
) -> tuple[float, dict[float, float]]:
    """That time in seconds, and the accuracy at each that was tried.

    Without `tests`, the last third of each user's speech is held out for them.
    """
    cut = {u: [x for one in own for x in pieces(one, TEST_S)] for u, own in recordings.items()}
    if tests is None:
        cut = {user: [x for x in own if x[1] > TEST_S / 3] for user, own in cut.items()}
        if min(map(len, cut.values())) < 3:
            raise InputError(f"Finding the learning time needs {3 * TEST_S} s of speech a user.")
        tests = {user: [x for x, _ in own[-(len(own) // 3) :]] for user, own in cut.items()}
        cut = {user: own[: -len(tests[user])] for user, own in cut.items()}
    most = max(sum(amount for _, amount in own) for own in cut.values())
    learning = {user: [piece for piece, _ in own] for user, own in cut.items()}
    times = [*(time for time in TIMES_S if time < most), round(most, 1)]
    rates = {time: accuracy(method.enrol(shortened(learning, time)), tests) for time in times}
    return min(time for time in rates if rates[time] >= max(rates.values()) - SLACK), rates
