"""The report's pictures, as data URIs. Names stay in the page's text, outside the pictures."""

import base64
import io
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

INK = "#1c2430"


def colours() -> Iterator[str]:
    """Strong colours first, for the best agents."""
    pairs = [to_hex(colormaps["tab20"](place)) for place in range(20)]
    others = [to_hex(colormaps["tab20b"](place)) for place in range(0, 20, 2)]
    return itertools.cycle(pairs[::2] + pairs[1::2] + others)


def new_axes(width: float, height: float, ylabel: str, xlabel: str = "step") -> Axes:
    """One plot, with margins fixed in inches: automatic layout would double the drawing time."""
    figure = Figure(figsize=(width, height), dpi=150)
    axes = figure.add_axes((0.72 / width, 0.42 / height, 1 - 0.95 / width, 1 - 0.52 / height))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.set_xlabel(xlabel, size=8, labelpad=1)
    axes.set_ylabel(ylabel, size=8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}"))
    return axes


def as_uri(axes: Axes) -> str:
    canvas: Any = FigureCanvasAgg(axes.figure)  # type: ignore[arg-type]
    canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(data := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()


def curves(table: pd.DataFrame, colour_of: dict[str, str]) -> dict[str, Any]:
    """Cumulative regret, or reward where there is none, with 95% bands."""
    measure = "regret" if table["regret_mean"].notna().all() else "reward"
    axes = new_axes(6.4, 4.8, f"cumulative {measure}")
    for agent, colour in reversed(colour_of.items()):
        curve = table[table["agent"] == agent]
        step, mean, low, high = (
            np.append(0, curve[name])
            for name in ("step", f"{measure}_mean", f"{measure}_low", f"{measure}_high")
        )
        axes.fill_between(step, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(step, mean, color=colour, linewidth=1.3)
    axes.margins(x=0)
    cut = False
    if measure == "regret":
        finals = table.groupby("agent")["regret_mean"].last()
        top = 2.5 * finals.median()
        cut = 0 < 2 * top < finals.max()
        axes.set_ylim(0, top if cut else None)
    return {"image": as_uri(axes), "measure": measure, "cut": cut}


def sensitivity(values: list[object], lines: list[tuple[str, pd.DataFrame]]) -> str:
    """For each environment's colour, `ratio`, `low` and `high` at each of a parameter's values."""
    axes = new_axes(5.2, 3.2, "regret, as a multiple of the best setting's", "")
    for colour, line in lines:
        axes.fill_between(
            range(len(values)), line["low"], line["high"], color=colour, alpha=0.2, lw=0
        )
        axes.plot(range(len(values)), line["ratio"], "o-", color=colour, markersize=3)
    axes.set_xticks(range(len(values)), [str(value) for value in values], parse_math=False)
    return as_uri(axes)


def panels(trace: dict[str, Any], colour: str) -> dict[str, str | None]:
    """The pictures of one agent's first run."""
    beliefs = pd.DataFrame(trace["beliefs"])
    has_actions = np.isfinite(np.array(trace["actions"], float)).any()
    return {
        "actions": actions(trace, beliefs, colour) if has_actions else None,
        "run_lengths": run_lengths(beliefs) if "run_lengths" in beliefs else None,
        "change": change(beliefs, colour) if "uncertainty" in beliefs else None,
    }


def actions(trace: dict[str, Any], beliefs: pd.DataFrame, colour: str) -> str:
    discrete, played = trace["discrete"], np.array(trace["actions"], float)
    axes = new_axes(4.2, 2.2, "arm" if discrete else "price")
    if discrete:
        played += np.random.default_rng(0).uniform(-0.3, 0.3, len(played))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    elif "uncertainty" in beliefs:
        best, spread = beliefs["best_action"], 2 * beliefs["uncertainty"]
        axes.fill_between(
            beliefs["step"], best - spread, best + spread, color=colour, alpha=0.25, lw=0
        )
    axes.plot(trace["steps"], played, ".", color=colour, markersize=2.5, markeredgewidth=0)
    style = "steps-post" if discrete else "default"
    axes.plot(trace["steps"], trace["best_actions"], color=INK, linewidth=0.8, drawstyle=style)
    axes.margins(x=0)
    return as_uri(axes)


def run_lengths(beliefs: pd.DataFrame) -> str:
    masses = np.array(list(itertools.zip_longest(*beliefs["run_lengths"], fillvalue=0.0)))
    axes = new_axes(4.2, 2.2, "run length")
    decades = len(masses) * np.log10(2) / 2
    extent = (0, beliefs["step"].max(), 0, decades)
    axes.imshow(
        masses**0.5, "Blues", origin="lower", aspect="auto", extent=extent, interpolation="nearest"
    )
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"{10**power:,.0f}"))
    return as_uri(axes)


def change(beliefs: pd.DataFrame, colour: str) -> str | None:
    if "change_probability" not in beliefs:
        return None
    axes = new_axes(4.2, 2.2, "chance of a recent change")
    axes.fill_between(beliefs["step"], beliefs["change_probability"], color=colour, linewidth=0)
    axes.set(ylim=(0, 1), xlim=(0, beliefs["step"].max()))
    return as_uri(axes)
