"""What data sets hold and how they differ, in two or three sentences."""

from alongside.analysis.significance import ALPHA, holm
from alongside.analysis.summary.datasets import Comparison
from alongside.report.tables import listed


def dataset_findings(comparison: Comparison) -> list[str]:
    summaries, tests = comparison.summaries, comparison.speed_tests
    people, robots, scenes = (
        sum(getattr(one.counts, name) for one in summaries.values())
        for name in ("people", "robots", "scenes")
    )
    holder = f"These {len(summaries)} data sets hold" if len(summaries) > 1 else "This data set holds"
    counts = {"scene": scenes, "pedestrian track": people} | ({"robot track": robots} if robots else {})
    sentences = [f"{holder} {listed(f'{n:,} {noun}' + 's' * (n != 1) for noun, n in counts.items())}."]
    speeds = {
        name: one.people.median_speed
        for name, one in summaries.items()
        if one.people.median_speed is not None
    }
    order = sorted(speeds, key=speeds.__getitem__)
    if len(order) == 1:
        sentences.append(f"People's median speed is {speeds[order[0]]:.2f} m/s.")
    elif order:
        slowest, fastest = (f"{speeds[name]:.2f} m/s in {name}" for name in (order[0], order[-1]))
        sentences.append(f"People's median speed ranges from {slowest} to {fastest}.")
    corrected = zip(tests, holm([one.test.p for one in tests]), strict=True)
    if alike := [f"{one.first} vs {one.second}" for one, p in corrected if p >= ALPHA]:
        pairs = listed(alike) if len(alike) < 3 else f"{len(alike)} of the {len(tests)} pairs"
        sentences.append(f"After Holm's correction, the difference is within the noise for {pairs}.")
    elif tests:
        sentences.append(f"{'Each' if tests[1:] else 'The'} difference in speed is significant.")
    return sentences
