"""Names the speaker of a recording, by either paper's method or by the lock's own.

identify = Gmm().enrol({"Amal": [audio.read(path)], ...})
identify(audio.read(other_path)).user
"""

from .cascade import Cascade
from .features import Features
from .gmm import Gmm
from .learning_time import least_learning_time, shortened
from .method import Match
from .on_lock import OnLock

__all__ = ["Cascade", "Features", "Gmm", "Match", "OnLock", "least_learning_time", "shortened"]
