"""The lock's microphone, heard over the serial link."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from fixedpoint import params as p
from fixedpoint.protocol import Command

from .._firmware import lib
from ..audio import Pcm
from ..engine import Engine
from ..errors import LockError, RefusedError
from .lock import Lock, number
from .session import SessionLostError

POLL_S = 0.02
DEAD_S = 10
WAIT_FOR_SPEECH_S = 15
LONGEST_TAKE_CHUNKS = 2000


class SamplesLostError(LockError):
    def __init__(self) -> None:
        super().__init__("Samples were lost on the way. Check the cable and try again.")


class NoSpeechError(RefusedError):
    def __init__(self) -> None:
        super().__init__("The lock heard no speech. `host mic` shows whether its microphone works.")


def stream(lock: Lock) -> Iterator[Pcm]:
    """Chunks with no gap between them, from now on."""
    position = lock.insist(Command.RECORD)[:4]
    alive_at = lock.port.now()
    while True:
        try:
            answer = lock.ask(Command.RECORD, position)
        except SessionLostError:
            raise SamplesLostError from None
        if answer[:4] != position:
            raise SamplesLostError
        chunk = np.frombuffer(answer, "<i2", offset=4)
        position = number((int.from_bytes(position, "little") + len(chunk)) % 2**32)
        if len(chunk) and np.ptp(chunk.astype(int)) > 0:
            alive_at = lock.port.now()
            yield chunk
        elif lock.port.now() - alive_at > DEAD_S:
            raise LockError("The lock's microphone is dead or stuck. Check its wiring.")
        if len(chunk) < p.STEP_SAMPLES:
            lock.port.wait(POLL_S)


def record_utterance(lock: Lock) -> Pcm:
    """Records until somebody has spoken and stopped."""
    engine, chunks = Engine(), deque[Pcm](maxlen=LONGEST_TAKE_CHUNKS)
    spoke, samples = False, 0
    for chunk in stream(lock):
        chunks.append(chunk)
        samples += len(chunk)
        for heard in engine.feed(chunk):
            spoke |= bool(heard & lib.VL_HEARD_PAUSE)
            if spoke and heard & lib.VL_HEARD_END:
                return np.concatenate(chunks)
        if samples > WAIT_FOR_SPEECH_S * p.SAMPLE_RATE and engine.utterance.count == 0:
            break
    raise NoSpeechError


def record_speech(lock: Lock, seconds: float, show: Callable[[int], None]) -> Pcm:
    """Records until there is that much speech, and shows each whole second of it."""
    engine, chunks = Engine(), deque[Pcm](maxlen=LONGEST_TAKE_CHUNKS)
    ended_steps, shown, progress_at = 0, 0, lock.port.now()
    for chunk in stream(lock):
        chunks.append(chunk)
        for heard in engine.feed(chunk):
            if heard & lib.VL_HEARD_END:
                ended_steps += (
                    engine.utterance.count
                    if engine.utterance.speech_count >= p.MIN_SPEECH_STEPS
                    else 0
                )
                engine.forget()
        spoken = (ended_steps + engine.utterance.count) * p.STEP_SAMPLES / p.SAMPLE_RATE
        if int(spoken) > shown:
            show(shown := int(spoken))
            progress_at = lock.port.now()
        if spoken >= seconds:
            return np.concatenate(chunks)
        if lock.port.now() - progress_at > WAIT_FOR_SPEECH_S:
            break
    raise NoSpeechError
