"""How often HFM's excess raises an alarm in worlds with and without direct use of the attribute."""

import time
from dataclasses import dataclass

import numpy as np

from benchmarks.tables import show
from fairdash.stats.individuals.hfm_excess import Excess, LabelledPeople

PEOPLE, RUNS = 800, 200


@dataclass(frozen=True)
class World:
    title: str
    area_tells_group: float = 0.0
    use_of_area: float = 0.0
    use_of_group: float = 0.0


WORLDS = (
    World("An independent attribute"),
    World("The groups differ on a feature that is not used", area_tells_group=1.5),
    World("The system uses that feature, a proxy", area_tells_group=1.5, use_of_area=0.6),
    World("It uses the attribute, a little", use_of_group=0.3),
    World("It uses the attribute, heavily", use_of_group=0.9),
)


def audit(world: World, seed: int) -> tuple[Excess, float]:
    """The excess, and the gap in decisions. Outcomes follow merit alone."""
    random = np.random.default_rng(seed)
    skill, record, area, luck, noise = random.standard_normal((5, PEOPLE))
    groups = (world.area_tells_group * area + random.logistic(size=PEOPLE) > 0.5).astype(int)
    merit = 0.8 * skill + 0.6 * record
    decision = (merit - world.use_of_area * area - world.use_of_group * groups + 0.2 * noise > 0).astype(int)
    features = np.column_stack([skill, record, area]), np.zeros((PEOPLE, 0), int)
    people = LabelledPeople(*features, (merit + luck > 0).astype(int), decision)
    gap = decision[groups == 0].mean() - decision[groups == 1].mean()
    return people.excess(people.members(groups, 1), people.members(groups, 0), seed), gap


def summary(world: World) -> list[str]:
    found, gaps = zip(*(audit(world, seed) for seed in range(RUNS)), strict=True)
    mean = np.mean([each.value for each in found])
    alarms = np.mean([each.p <= 0.05 for each in found])
    covered = np.mean([each.low <= mean <= each.high for each in found])
    return [world.title, f"{100 * np.mean(gaps):.0f}", f"{mean:.3f}", f"{alarms:.1%}", f"{covered:.1%}"]


if __name__ == "__main__":
    show(["World", "Gap in points", "Mean excess", "Alarms", "Interval holds the mean"], map(summary, WORLDS))
    print(f"{time.process_time() / (RUNS * len(WORLDS)):.2f} CPU seconds for each pair of groups.")
