"""User studies, from the schedule to the paper's tables."""

from alongside.study.analysis import Analysis, analyze
from alongside.study.export import export_study
from alongside.study.fitting import fit_weights, trial_costs
from alongside.study.orders import latin_square
from alongside.study.preferences import preference_pairs
from alongside.study.reading import Study, read_study
from alongside.study.reliability import cronbach_alpha
from alongside.study.schedule import Schedule
from alongside.study.statistics.power import sample_sizes

__all__ = [
    "Analysis",
    "Schedule",
    "Study",
    "analyze",
    "cronbach_alpha",
    "export_study",
    "fit_weights",
    "latin_square",
    "preference_pairs",
    "read_study",
    "sample_sizes",
    "trial_costs",
]
