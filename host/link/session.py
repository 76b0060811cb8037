"""Requests and replies under the lock's key, retried so that each is acted on once."""

import hmac
import os
from collections import deque
from ctypes import sizeof

from fixedpoint.params import CHALLENGE_WORDS, SIGNALS
from fixedpoint.protocol import NONCE_BYTES, PROTOCOL_VERSION, Command, Greeting, Prompt, Reply

from ..errors import LockError, RefusedError
from . import frames
from .port import Port

FIRST_RETRY_S = 0.25
LONGEST_RETRY_S = 1.0
PATIENCE_S = 5.0
SLOWEST_BYTE_S = 0.001  # Through an emulator or a network bridge, resends would pile up.
# The lock cannot sign these, as it shares no session with us.
UNSIGNED = (Reply.WRONG_VERSION, Reply.NO_SESSION, Reply.WRONG_KEY)


class SessionLostError(LockError):
    def __init__(self) -> None:
        super().__init__("The lock restarted in mid-command. See `host log`, then try again.")


class NoAnswerError(LockError):
    def __init__(self, port: Port) -> None:
        super().__init__(
            f"No lock answers on {port.name}. Check its power, and that TX and RX are crossed."
        )


class WrongKeyError(RefusedError):
    def __init__(self) -> None:
        super().__init__(
            "This computer does not have the lock's key. Copy it from the computer that paired, "
            "or reset the lock with its inside button (docs/managing.md)."
        )


def retry_waits(patience_s: float, size: int) -> list[float]:
    waits = [FIRST_RETRY_S]
    while sum(waits) < patience_s:
        waits.append(min(2 * waits[-1], LONGEST_RETRY_S))
    return [wait + size * SLOWEST_BYTE_S for wait in waits]


class Session:
    def __init__(self, port: Port) -> None:
        self.port = port
        self.reader = frames.FrameReader()
        self.key: bytes | None = None
        self.counter = 0
        self.meeting = b""
        self.prompts = deque[Prompt](maxlen=CHALLENGE_WORDS)

    def note_prompt(self, payload: bytes) -> None:
        if len(payload) == sizeof(Prompt):
            prompt = Prompt.from_buffer_copy(payload)
            if prompt.position < CHALLENGE_WORDS and prompt.signal < SIGNALS:
                self.prompts.append(prompt)

    def take_prompts(self) -> list[Prompt]:
        """The challenge signals that the lock has announced between its replies."""
        return [self.prompts.popleft() for _ in range(len(self.prompts))]

    def await_reply(self, counter: int, key: bytes | None, seconds: float) -> frames.Frame | None:
        deadline = self.port.now() + seconds
        while self.port.now() < deadline:
            for frame in self.reader.feed(self.port.read()):
                header = frame.header
                if header.code == Reply.SIGNAL:
                    self.note_prompt(frame.payload)
                    continue
                if header.code < Reply.OK or header.counter != counter:
                    continue
                if header.version != PROTOCOL_VERSION:
                    raise LockError(
                        f"The lock speaks protocol {header.version}, and this program "
                        f"{PROTOCOL_VERSION}. Use the Voicelock version that flashed it."
                    )
                if key is None or header.code in UNSIGNED or frame.signed_with(key):
                    return frame
        return None

    def ask_unsigned(self, command: Command, payload: bytes) -> frames.Frame:
        for seconds in retry_waits(PATIENCE_S, len(payload)):
            # Each HELLO opens a new session, so only the answer to the last one will do.
            counter = int.from_bytes(os.urandom(4), "little")
            self.port.write(frames.encode(command, counter, payload, None))
            if frame := self.await_reply(counter, None, seconds):
                return frame
        raise NoAnswerError(self.port)

    def greet(self) -> Greeting:
        nonce = os.urandom(NONCE_BYTES)
        answer = self.ask_unsigned(Command.HELLO, nonce).payload
        if len(answer) != sizeof(Greeting):
            raise NoAnswerError(self.port)
        self.meeting, self.key, self.counter = nonce + answer, None, 0
        return Greeting.from_buffer_copy(answer)

    def use_key(self, lock_key: bytes) -> None:
        self.key = hmac.digest(lock_key, self.meeting, "sha256")

    def ask(self, command: Command, payload: bytes, patience_s: float) -> tuple[int, bytes]:
        self.counter += 1
        request = frames.encode(command, self.counter, payload, self.key)
        for seconds in retry_waits(patience_s, len(payload)):
            self.port.write(request)
            if frame := self.await_reply(self.counter, self.key, seconds):
                if frame.header.code == Reply.NO_SESSION:
                    raise SessionLostError
                if frame.header.code == Reply.WRONG_KEY:
                    raise WrongKeyError
                return frame.header.code, frame.payload
        raise NoAnswerError(self.port)
