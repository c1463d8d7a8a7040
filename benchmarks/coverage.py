"""How often the 95% intervals hold the true mean: `python -m benchmarks.coverage`.

Many runs stand in for the population, and samples of the usual sizes are drawn from them.
"""

import numpy as np
import pandas as pd
from scipy import stats

import evaluation
from evaluation import ranking, statistics

AGENT = "arm-tracker"
ENVS = ["SwitchingBernoulli-v0(switch_rate=0)", "SwitchingBernoulli-v0"]
POPULATION, SAMPLES, SCORES = 4000, 4000, 1000


def score(runs: pd.DataFrame) -> pd.Series:
    return ranking.rank(runs, set()).set_index("agent").loc[AGENT]


def main() -> None:
    runs = evaluation.benchmark(ENVS, [AGENT, "random"], runs=POPULATION).runs
    table = runs.pivot(index="run", columns=["env", "agent"], values="regret")
    regrets, true_score = table[ENVS[0], AGENT].to_numpy(), score(runs)["score"]
    rng, mean = np.random.default_rng(0), regrets.mean()
    print(f"Skewness of the regret in the still world: {stats.skew(regrets):.1f}\n")
    print("| Runs | Student's interval | Ours | The score's |\n|---|---|---|---|")
    for count in (20, 50):
        samples = rng.choice(regrets, (SAMPLES, count))
        student = stats.ttest_1samp(samples, mean, axis=1).pvalue > 0.05
        ours = [low <= mean <= high for _, low, high in map(statistics.interval, samples)]
        scores = []
        for _ in range(SCORES):
            drawn = table.sample(count, replace=True, random_state=rng, ignore_index=True)
            found = score(drawn.rename_axis("run").unstack().rename("regret").reset_index())
            scores.append(found["score_low"] <= true_score <= found["score_high"])
        print(f"| {count} |", " | ".join(f"{np.mean(c):.0%}" for c in (student, ours, scores)), "|")


if __name__ == "__main__":
    main()
