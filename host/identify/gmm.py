"""Tazi, Benabbou and Harti's method: whose GMM gives the highest mean log-likelihood?"""

from dataclasses import dataclass, field

import numpy as np

from .. import mixture
from ..audio import Samples
from .features import Features
from .method import Identifier, Match, Recordings


@dataclass(frozen=True)
class Gmm:
    features: Features = field(default_factory=Features)
    gaussians: int = 4

    def enrol(self, recordings: Recordings) -> Identifier:
        heard, extract = self.features.of_users(recordings)
        models = {
            user: mixture.fitted(np.vstack(own), self.gaussians) for user, own in heard.items()
        }

        def identify(samples: Samples) -> Match:
            if (rows := extract(samples)) is None:
                return Match(None)
            return Match(max(models, key=lambda user: models[user].mean_log_likelihood(rows)))

        return identify
