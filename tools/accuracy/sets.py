"""The benchmark's trial sets, made by its own script, and harder ones made from them."""

import importlib.util
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from fixedpoint import params as p
from host import audio
from host.evaluation.lists import Benchmark, read_benchmark

from ..model.corpus import SPEECH
from .microphones import MICROPHONES

FOLDER = Path(__file__).parents[2] / "build" / "trials"
CONDITIONS = ("quiet", "doorway")
SHORT_SETS = {"arabic-two-words": 2, "arabic-one-word": 1}
HIGH_VOICE_HZ = 165
CHANNELS = (*MICROPHONES, "equalised")
Channel = Callable[[str, audio.Samples], audio.Samples]  # Takes the speaker too.


@cache
def trial_maker() -> ModuleType:
    spec = importlib.util.spec_from_file_location("make_trials", SPEECH.parent / "make_trials.py")
    assert spec and spec.loader
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    return script


@cache
def spoken(language: str) -> dict[str, dict[str, list[audio.Samples]]]:
    """Each speaker's takes of each word."""
    return dict(sorted(trial_maker().load_words(SPEECH / "dev" / language).items()))


def make() -> None:
    script = trial_maker()
    if not (FOLDER / "arabic-free" / "spans.csv").exists():
        recorder = script.Recorder(SPEECH / "dev", FOLDER / "arabic-free")
        script.free_speech_set(recorder, spoken("arabic"), script.PHRASES["arabic"][1])
    for name in ("arabic", "english", *SHORT_SETS):
        if (FOLDER / name / "spans.csv").exists():
            continue
        language, kept = name.split("-")[0], SHORT_SETS.get(name, 3)
        words = script.load_words(SPEECH / "dev" / language)
        for said in words.values():
            said["-"] = [np.zeros(1, np.float32)] * 10
        takes, phrases = script.PHRASES[language]
        phrases = [" ".join(phrase.split()[:kept] + ["-"] * (3 - kept)) for phrase in phrases]
        script.passphrase_set(script.Recorder(SPEECH / "dev", FOLDER / name), words, takes, phrases)


@cache
def load(name: str, condition: str) -> Benchmark:
    benchmark = read_benchmark(FOLDER / name / "enroll.csv", FOLDER / name / f"{condition}.csv")
    if name in SHORT_SETS:  # Moving or dropping the empty word changes nothing.
        benchmark.trials[:] = [t for t in benchmark.trials if t.path.stem[-1].isdigit()]
    return benchmark


def speaker_of(name: Path | str) -> str:
    return Path(name).stem.split("-")[0]


@cache
def loud_spectra(name: str) -> dict[str, np.ndarray]:
    """Each speaker's loud steps in quiet, as power spectra."""
    found = defaultdict(list)
    for path in sorted((FOLDER / name / "quiet").glob("*.wav")):
        steps = audio.split_steps(audio.read(path))
        loud = steps[steps.var(1) > steps.var(1).max() / 30]
        found[speaker_of(path)].append(
            np.abs(np.fft.rfft(loud * np.hanning(p.STEP_SAMPLES), 1024)) ** 2
        )
    return {speaker: np.vstack(spectra) for speaker, spectra in found.items()}


@cache
def high_voiced(name: str) -> dict[str, bool]:
    """The corpus does not give its speakers' sex, so their median pitch stands in for it."""
    shortest, longest = p.SAMPLE_RATE // 350, p.SAMPLE_RATE // 70
    periods = {
        speaker: np.median(np.fft.irfft(spectra)[:, shortest:longest].argmax(1) + shortest)
        for speaker, spectra in loud_spectra(name).items()
    }
    return {
        speaker: bool(p.SAMPLE_RATE / period > HIGH_VOICE_HZ) for speaker, period in periods.items()
    }


def equalised(name: str) -> Channel:
    """Gives all speakers one long-term spectrum, so that their own microphones cannot help.

    It also removes some of what is truly their voice, which a shared microphone would not.
    """
    means = {s: np.log(spectra + 1e-12).mean(0) / 2 for s, spectra in loud_spectra(name).items()}
    common = np.mean(list(means.values()), 0)
    mels = np.log1p(np.linspace(0, p.SAMPLE_RATE / 2, len(common)) / 700)
    curves = {
        s: np.polynomial.Chebyshev.fit(mels, common - mean, 11)(mels) for s, mean in means.items()
    }

    def equalise(speaker: str, samples: audio.Samples) -> audio.Samples:
        curve = curves[speaker]
        spectrum = np.fft.rfft(samples, size := 1 << len(samples).bit_length())
        gain = np.exp(
            np.interp(np.linspace(0, 1, len(spectrum)), np.linspace(0, 1, len(curve)), curve)
        )
        heard = np.fft.irfft(spectrum * gain, size)[: len(samples)]
        return (0.25 * heard / np.abs(heard).max()).astype(np.float32)

    return equalise


def channel(name: str, kind: str) -> Channel:
    if kind == "equalised":
        return equalised(name)
    return lambda _, samples: samples if kind == "own" else MICROPHONES[kind](samples)
