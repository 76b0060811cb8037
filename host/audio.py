"""Audio files, read as they come and made into what a lock's microphone would deliver."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from fixedpoint.params import SAMPLE_RATE, STEP_SAMPLES
from fixedpoint.protocol import Mode

from .errors import InputError

Samples = NDArray[np.floating]  # At SAMPLE_RATE, with full scale at 1.
Pcm = NDArray[np.int16]

FULL_SCALE = 32768
MAX_SECONDS = 600
MAX_VALUES = 2**27  # Over all channels: half a gigabyte.
REACH_STEPS = 160  # Five seconds either side of the loudest second.
LONG_REACH_STEPS = 960  # Thirty, for more than a phrase.
LEAD_STEPS = 8
AMBIENCE_STEPS = 20

# libsndfile reads a cut file as far as it goes, and mentions the cut only in its log.
CUT_CHUNK = re.compile(r"(?:data|SSND|Data Size|riff|Riff size)\s*: (\d+) \(should be (\d+)\)")
CUT_STREAM = re.compile(r"lacks an end-of-stream|Junk after the last page|truncated")
UNKNOWN_LENGTH = 0x7F000000  # Programs that write to a pipe claim at least this.

HISS = np.random.default_rng(0).standard_normal(AMBIENCE_STEPS * STEP_SAMPLES).astype(np.float32)


def is_cut(file: soundfile.SoundFile, frames_read: int) -> bool:
    claims = [(int(claimed), int(found)) for claimed, found in CUT_CHUNK.findall(file.extra_info)]
    return (
        any(found + 1 < claimed < UNKNOWN_LENGTH for claimed, found in claims)
        or CUT_STREAM.search(file.extra_info) is not None
        # An MP3's length may be an estimate.
        or frames_read < file.frames * (0.95 if file.format == "MP3" else 1)
    )


def decode(path: Path, max_seconds: float) -> tuple[Samples, int]:
    with path.open("rb") as stream, soundfile.SoundFile(stream.fileno(), closefd=False) as file:
        if file.frames == 2**63 - 1:  # libsndfile found no end.
            raise InputError(f"{path} is cut short. Copy or record it again.")
        if file.frames > min(max_seconds * file.samplerate, MAX_VALUES / file.channels):
            raise InputError(f"{path} is too long. Cut it to the part with the speech.")
        channels = file.read(file.frames, dtype="float32", always_2d=True)
        if is_cut(file, len(channels)):
            raise InputError(f"{path} is cut short. Copy or record it again.")
        return channels, file.samplerate


def read(path: Path, max_seconds: float = MAX_SECONDS) -> Samples:
    try:
        channels, rate = decode(path, max_seconds)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"{path} is empty, damaged or not audio ({error.error_string.rstrip('.')}). "
            "Use WAV, FLAC, Ogg or MP3."
        ) from None
    if len(channels) == 0 or not np.isfinite(channels).all():
        raise InputError(f"{path} holds no usable sound. Record it again.")
    if rate < SAMPLE_RATE:
        raise InputError(
            f"{path} is narrow-band ({rate} Hz) and lacks much of what tells voices apart. "
            f"Record at {SAMPLE_RATE} Hz or more."
        )
    # The loudest channel, as a mix can cancel itself out.
    samples = channels[:, channels.var(0).argmax() if channels.shape[1] > 1 else 0]
    if rate != SAMPLE_RATE:
        import soxr

        offset = samples.mean()  # It would ring at both ends.
        samples = soxr.resample(samples - offset, rate, SAMPLE_RATE) + offset
    return samples


def to_samples(pcm: Pcm) -> Samples:
    return pcm.astype(np.float32) / FULL_SCALE


def to_pcm(samples: Samples) -> Pcm:
    """With the peak at half of full scale."""
    return (samples * (FULL_SCALE // 2) / np.abs(samples).max()).astype(np.int16)


def split_steps(samples: Samples) -> Samples:
    return samples[: len(samples) // STEP_SAMPLES * STEP_SAMPLES].reshape(-1, STEP_SAMPLES)


def around_speech(samples: Samples, reach: int = REACH_STEPS) -> Samples:
    """The steps near the loudest second, less the digital silence that editors pad with."""
    # Counting steps from the peak makes them the same however long the wait before it was.
    steps = split_steps(samples[samples.argmax() % STEP_SAMPLES :] if len(samples) else samples)
    power = steps.var(1)
    if not power.any():
        return steps[:0]
    loudest = int(np.convolve(power, np.ones(32))[16:][: len(power)].argmax())
    sounding = np.flatnonzero(power > power.max() * 1e-8)
    # A step at the edge of the padding is part silent, so it goes too.
    first = max(sounding[0] + (sounding[0] > 0), loudest - reach)
    return steps[first : min(sounding[-1] + 1, loudest + reach)]


def ambience(steps: Samples, power: Samples) -> Samples:
    """Noise like that of the quietest steps."""
    quiet = steps[np.argsort(power)[: len(power) // 10 + 1]]
    window = np.hanning(STEP_SAMPLES)
    shape = np.sqrt((np.abs(np.fft.rfft(quiet * window)) ** 2).mean(0) / (window**2).sum())
    spectrum = np.fft.rfft(HISS)
    gains = np.interp(np.linspace(0, len(shape) - 1, len(spectrum)), np.arange(len(shape)), shape)
    return np.fft.irfft(spectrum * gains).astype(np.float32)


def as_heard(samples: Samples, reach: int = REACH_STEPS) -> Pcm:
    """A live microphone has a noise floor before and after the speech. A file may not."""
    steps = around_speech(samples, reach)
    parts = [np.zeros_like(HISS)]
    if len(steps):
        steps = steps - steps.mean()
        steps *= FULL_SCALE / 2 / np.abs(steps).max()
        power = steps.var(1)
        room = ambience(steps, power)
        starts_early = power[:LEAD_STEPS].max() > max(8 * room.var(), power.max() / 300)
        parts = [room] * int(starts_early) + [steps.ravel(), room]
    heard = np.concatenate(parts)
    return np.clip(np.rint(heard + np.resize(HISS, len(heard))), -32768, 32767).astype(np.int16)


def as_attempt(samples: Samples, modes: Iterable[int]) -> Pcm:
    """A file, for users of these modes. A challenge's answers last longer than a phrase."""
    long = Mode.CHALLENGE in modes
    return as_heard(samples, LONG_REACH_STEPS if long else REACH_STEPS)


def cut(heard: Pcm, positions: list[int]) -> list[Pcm]:
    """Pieces of what `as_heard` gave, each with its noise floor before and after."""
    room = heard[-len(HISS) :]
    return [np.concatenate([room, piece, room]) for piece in np.split(heard, positions)]


def is_narrow_band(samples: Samples) -> bool:
    """As a telephone's audio is, whatever rate it was saved at."""
    power = (np.abs(np.fft.rfft(around_speech(samples) * np.hanning(STEP_SAMPLES))) ** 2).sum(0)
    above_4500_hz = power[4500 * STEP_SAMPLES // SAMPLE_RATE :].sum()
    return bool(above_4500_hz < power[1:].sum() * 1e-6)


def level_dbfs(pcm: Pcm) -> float:
    deviation = float(pcm.std()) if len(pcm) else 0
    return round(20 * float(np.log10(max(deviation, 0.1) / FULL_SCALE)), 1)
