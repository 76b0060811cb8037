"""Expected failures. Each message names the cause and the next step."""


class VoicelockError(Exception):
    exit_status: int


class RefusedError(VoicelockError):
    exit_status = 1


class InputError(VoicelockError):
    exit_status = 2


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(f'{what} needs an extra. In the checkout, run: pip install ".[{extra}]"')


class LockError(VoicelockError):
    """The lock is unreachable, or failed."""

    exit_status = 3
