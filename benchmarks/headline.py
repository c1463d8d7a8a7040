"""Draw docs/headline.png, the README's picture: `python -m benchmarks.headline`."""

from matplotlib.figure import Figure

import evaluation

CONTESTS = {
    "DriftingPrice-v0": ["peak-tracker", "discounted-ls", "tv-gp-ucb", "lif-td2-sp2", "lif-2"],
    "SwitchingBernoulli-v0": [
        "arm-tracker",
        "glr-kl-ucb-global",
        "sw-thompson",
        "global-cts",
        "discounted-ucb",
    ],
}
"""Our agent, then strong rivals, then the papers' agents."""
COLOURS = ["#d1342f", "#2a76b8", "#58a3a1", "#4d4d4d", "#a0a0a0"]


def main() -> None:
    figure = Figure(figsize=(11, 3.8), dpi=130, layout="constrained")
    for axes, (env, names) in zip(figure.subplots(1, 2), CONTESTS.items(), strict=True):
        results = evaluation.benchmark(env, names, runs=200)
        print(results, end="\n\n")
        for name, colour in zip(names, COLOURS, strict=True):
            curve = results.curves[results.curves["agent"] == name]
            step, mean = curve["step"], curve["regret_mean"]
            low, high = curve["regret_low"], curve["regret_high"]
            axes.fill_between(step, low, high, color=colour, alpha=0.2, linewidth=0)
            axes.plot(step, mean, color=colour, label=f"{name}: {mean.iloc[-1]:,.0f}")
        axes.set(title=env, xlabel="step", ylabel="cumulative regret", xlim=(0, 10_000), ylim=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    figure.savefig("docs/headline.png")


if __name__ == "__main__":
    main()
