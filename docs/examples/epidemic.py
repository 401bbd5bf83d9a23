"""A study: how much of a population does an epidemic reach? epidemic.py [PLOT.png]

The model is SQL over one entity for each person. It is run for many values of R0, the number of
people whom one case would infect, in several processes. Theory says that the share z who are ever
infected solves 1 - z = (1 - seeded) * exp(-R0 * z). The program fails if the model disagrees.

It needs sqlite-ecs, numpy, matplotlib and tqdm.
"""
import math
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from matplotlib.figure import Figure  # type: ignore[import]
from numpy.typing import NDArray
from tqdm import tqdm  # type: ignore[import]

from sqlite_ecs import World

PEOPLE = 50_000
SEEDED = 0.01  # the share who are infected at the start
R0_VALUES = np.linspace(0.5, 3, 11)
SEEDS = range(4)
TOLERANCE = 0.02

# A tick is a day. The states are 0 for susceptible, 1 for infected and 2 for recovered.
MODEL = """
CREATE VIRTUAL TABLE disease USING singleton(r0 REAL, recovery REAL DEFAULT 0.2, risk REAL);
CREATE VIRTUAL TABLE health USING component(state INT8);
CREATE VIRTUAL TABLE person USING template(health);

INSERT INTO ecs_systems(name, sql) VALUES
('mix', 'UPDATE disease SET risk = 1 - exp(-r0 * recovery * (SELECT avg(state = 1) FROM health))'),
('progress', 'UPDATE health SET state = state + 1 FROM disease
              WHERE state < 2 AND ecs_random(entity) < iif(state = 0, risk, recovery)');
"""


def simulate(trial: tuple[float, int]) -> float:
    """Runs one epidemic to its end, and returns the share of people whom it reached."""
    r0, seed = trial
    with World() as world:
        world.define(MODEL)
        world.config("seed", seed)
        world.execute("UPDATE disease SET r0 = ?", r0)
        world.insert("person", {"health_state": np.arange(PEOPLE) < PEOPLE * SEEDED})
        while ((states := world.read("health")["state"]) == 1).any():
            world.tick(1, 20)
        return float(np.mean(states == 2))


def final_size(r0: float) -> float:
    """Solves the equation by iteration, from above."""
    reached = 1.0
    for _ in range(1000):
        reached = 1 - (1 - SEEDED) * math.exp(-r0 * reached)
    return reached


def plot(reached: NDArray[np.float64], path: str) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    fine = np.linspace(R0_VALUES[0], R0_VALUES[-1], 200)
    axes.plot(fine, [final_size(r0) for r0 in fine], color="0.4", label="theory")
    axes.plot(np.repeat(R0_VALUES, len(SEEDS)), reached.ravel(), "o", alpha=0.5,
              label=f"runs of {PEOPLE:,} people")
    axes.set(xlabel="R0", ylabel="share ever infected", ylim=(0, 1))
    axes.legend()
    figure.savefig(path)


def main() -> int:
    path = sys.argv[1] if len(sys.argv) > 1 else "epidemic.png"
    trials = list(product(R0_VALUES, SEEDS))
    with ProcessPoolExecutor() as pool:
        results = list(tqdm(pool.map(simulate, trials), total=len(trials), unit="run"))
    reached = np.reshape(results, (len(R0_VALUES), len(SEEDS)))
    plot(reached, path)
    error = np.abs(reached.mean(axis=1) - [final_size(r0) for r0 in R0_VALUES]).max()
    print(f"The model is within {error:.3f} of theory at every R0. The plot is in {path}.")
    return 0 if error < TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
