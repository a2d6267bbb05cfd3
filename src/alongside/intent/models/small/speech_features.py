"""Evidence from the transcript: a model of which noun is the object, and features for the other fields."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence

import numpy as np

from alongside.intent.moment import Moment
from alongside.intent.taxonomy import Synonyms
from alongside.world.arrays import Floats

AGES = (1.0, 2.0, 4.0, 7.0)  # s ago: the edges of the bins into which speech is sorted
LONGEST_NAME = 3  # words


class NounModel:
    """Naive Bayes: each noun's prior, times the likelihood ratio of how recently it was mentioned."""

    def __init__(self, named: Sequence[tuple[Moment, str]]) -> None:
        counts, self._synonyms = Counter(noun for _, noun in named), Synonyms()
        self.names = tuple(sorted(counts))
        self._prior = np.log([counts[name] for name in self.names])
        self._keys = [self._keys_of(name) for name in self.names]
        bins = 2 * (len(AGES) + 1) + 1
        right, wrong = np.zeros(bins), np.ones(bins)
        for moment, noun in named:
            mentions = self._mentions(moment)
            right[mentions[self.names.index(noun)]] += 1
            wrong += np.bincount(np.delete(mentions, self.names.index(noun)), minlength=bins)
        wrong /= wrong.sum()
        # Smoothing with one uninformative event, so that a bin without examples has a ratio near 1.
        self._log_ratios = np.log((right + wrong) / (right.sum() + 1) / wrong)

    def log_odds(self, moment: Moment) -> Floats:
        return np.asarray(self._prior + self._log_ratios[self._mentions(moment)])

    def mention(self, moment: Moment, noun: str | None) -> int:
        return self._mentions(moment)[self.names.index(noun)] if noun else 0

    def _keys_of(self, name: str) -> tuple[str, str]:
        """The keys of the whole name and of its last word, as people say "oil" for olive oil."""
        return self._synonyms.noun(name), self._synonyms.noun("".join(_words(name)[-1:]))

    def _mentions(self, moment: Moment) -> list[int]:
        """Each noun's bin: 0 if it was not said, else by how long ago, and whether it was said in full."""
        ages = {
            self._synonyms.noun(" ".join(words[start : start + length])): bisect(AGES, -time)
            for time, words in ((time, _words(text)) for time, _, text in sorted(moment.speech or ()))
            for start in range(len(words))
            for length in range(1, LONGEST_NAME + 1)
        }
        return [
            1 + 2 * ages[whole] if whole in ages else 2 + 2 * ages[last] if last in ages else 0
            for whole, last in self._keys
        ]


def features(moment: Moment) -> dict[str, float]:
    """When each microphone last heard speech, and bags of words of the last and of all utterances."""
    speech = sorted(moment.speech or ())
    latest = {role: time for time, role, _ in speech}
    found = {f"{role} {bisect(AGES, -time)}": 1.0 for role, time in latest.items()}
    for kind, utterances in (("last", speech[-1:]), ("any", speech)):
        words = sorted({word for one in utterances for word in _words(one.text)})
        found |= {f"{kind} {word}": len(words) ** -0.5 for word in words}
    return found


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
