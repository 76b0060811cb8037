"""What the lock's microphone hears of the dev speech: said at the door, or played back there."""

import io
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import soundfile
import soxr

from fixedpoint.params import SAMPLE_RATE
from host import audio
from host.audio import Samples

from ..model.corpus import SPEECH
from .microphones import Microphone

Rng = np.random.Generator
Effect = Callable[[Samples, Rng], Samples]
SNR_DB = {"studio": 60, "quiet": 30, "doorway": 10}


@cache
def sounds(folder: str) -> list[Samples]:
    return [audio.read(path) for path in sorted((SPEECH / "dev" / folder).glob("*.flac"))]


def pick(folder: str, rng: Rng) -> Samples:
    return sounds(folder)[rng.integers(len(sounds(folder)))]


def join(words: Sequence[Samples], rng: Rng, gap_s: float | None = None) -> Samples:
    """Unless it is given, each gap is random, as in the benchmark."""
    gaps = rng.uniform(0, 0.1, len(words)) if gap_s is None else np.full(len(words), gap_s)
    padded = (np.pad(w, (0, int(gap * SAMPLE_RATE))) for w, gap in zip(words, gaps, strict=True))
    return np.concatenate([*padded])


def room(speech: Samples, rng: Rng) -> Samples:
    response = pick("rooms", rng)
    size = 1 << (len(speech) + len(response)).bit_length()
    echoing = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(response, size))
    return echoing[: len(speech) + SAMPLE_RATE // 4]


def noise_like(speech: Samples, length: int, snr_db: float, rng: Rng) -> Samples:
    source = pick("noise", rng)
    stretch = source.take(rng.integers(len(source)) + np.arange(length), mode="wrap")
    power = audio.split_steps(speech).var(1)
    level = np.sqrt(power[power > power.max() / 1e4].mean())
    return stretch * level / stretch.std() * 10 ** (-snr_db / 20)


def noise(speech: Samples, rng: Rng) -> Samples:
    return speech + noise_like(speech, len(speech), 20, rng)


def position(speech: Samples, rng: Rng) -> Samples:
    """A recorder beside the door has an echo and a noise of its own."""
    echoing = room(speech, rng)
    return echoing + noise_like(echoing, len(echoing), 25, rng)


def loudspeaker(speech: Samples, rng: Rng) -> Samples:
    """A phone's: little bass, two resonances, and some distortion."""
    resonances = ((rng.uniform(800, 1500), rng.uniform(2, 6)), (rng.uniform(2500, 4500), 5))
    band = (rng.uniform(200, 500), 7000)
    return Microphone(band, resonances, rng.uniform(0.7, 2), hum_hz=50, hum_db=-80)(speech)


def codec(speech: Samples, rng: Rng) -> Samples:
    file, (container, subtype) = io.BytesIO(), (("OGG", "OPUS"), ("MP3", None))[rng.integers(2)]
    scaled = speech / np.abs(speech).max() / 2
    level = 0.95 if subtype else 0.85  # About 20 kbit/s.
    soundfile.write(file, scaled, SAMPLE_RATE, subtype, format=container, compression_level=level)
    return soundfile.read(io.BytesIO(file.getvalue()), dtype="float32")[0]


def speed(speech: Samples, rng: Rng, change: float = 0.02) -> Samples:
    return soxr.resample(speech, SAMPLE_RATE, SAMPLE_RATE * (1 + rng.choice([-change, change])))


def at_door(speech: Samples, rng: Rng, condition: str = "quiet", lead_s: float = 1) -> Samples:
    """With a start, a level and a noise of its own."""
    speech = room(speech, rng) if condition == "doorway" else speech
    heard = np.pad(speech, (int(rng.uniform(0.6, 1) * lead_s * SAMPLE_RATE), SAMPLE_RATE))
    heard = heard + noise_like(speech, len(heard), SNR_DB[condition], rng)
    return (heard * rng.uniform(0.05, 0.5) / np.abs(heard).max()).astype(np.float32)
