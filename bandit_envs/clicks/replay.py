"""Rejection replay of a click log (Li, Chu, Langford and Wang, 2011)."""

import math
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from bandit_core.machine_code import cached
from bandit_envs import checks
from bandit_envs.base import BanditEnv, arm_space
from bandit_envs.clicks import synthetic
from bandit_envs.clicks.log import Thinned, read_log
from bandit_envs.clicks.visits import DROPPED, visits
from bandit_envs.files.source import File, Source, codec_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REACH = 20
"""An article has gone if it is not shown in this many times the visits that it should take."""


@cached
def find_showings(
    shown: np.ndarray, start: int, stop: int, pool: np.ndarray, showing: np.ndarray
) -> tuple[np.ndarray, int]:
    """The mask of the pool's articles that are shown from `start` to `stop`, and how many are not.

    For each that is, `showing` gets the first such visit.
    """
    mask = np.zeros(len(showing), np.int8)
    for article in pool:
        showing[article] = -1
    missing = len(pool)
    for visit in range(start, min(stop, len(shown))):
        article = shown[visit]
        if article != DROPPED and showing[article] < 0:
            showing[article], mask[article] = visit, 1
            missing -= 1
            if missing == 0:
                break
    for article in pool:
        showing[article] = max(showing[article], 0)
    return mask, missing


class ClickLogEnv(BanditEnv):
    """Replay of a log of visits that were each shown a random article, and clicked or did not.

    A step passes over the visits until one was shown the chosen article.

    ## Action
    `Discrete`: the article to show, of those in `articles`. `info["action_mask"]`, from `reset` and
    from each step, marks the pool that is on offer next. Any other article earns 0, and takes as
    much of the log as a step does.

    ## Reward
    That visit's click, 1 or 0. A log has no true means, so there is no `regret` in `info`; the mean
    reward is an unbiased estimate of the agent's live click-through rate. A match is likelier in a
    small pool or with a high propensity, so visits are thinned to give each the same chance.

    ## End
    `truncated` at the horizon, or when the log has no more showings of an article that is on offer.

    ## Arguments
    - `file`: Yahoo! R6A or R6B, Open Bandit, or a table of article, click and perhaps propensity.
      By default, a synthetic log is drawn from the seed. `encoding="utf-8"`: that of a text file.
    - `keep=0.5`: the share of a file's visits that a run uses, drawn from its seed. With 1, all
      runs meet the same visits.
    - `horizon`: by default, all that the file holds, or 20,000 for the synthetic log.
    """

    reward_bounds = (0, 1)

    def __init__(
        self,
        file: File | None = None,
        keep: float = 0.5,
        horizon: int | None = None,
        render_mode: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.keep = checks.number("keep", keep, 0.001, 1)
        encoding = codec_name(encoding)
        self.source = None if file is None else Source.of(file, encoding)
        horizon = None if horizon is None else checks.integer("horizon", horizon)
        self.note = "Reward/step is the click-through rate; a log has no true means, so no regret. "
        if self.source is None:
            self.articles = [str(number) for number in range(synthetic.ARTICLES)]
            self.keep, self.malformed = 1, 0
            horizon = horizon or 20_000
            self.note += "The log is synthetic, and new in each run."
        else:
            log = read_log(self.source)
            self.articles = log.articles
            self.malformed, self.digest = log.malformed, self.source.digest()
            matches = log.visits * self.keep * log.least
            most = min(math.ceil(matches + 8 * math.sqrt(matches) + 8), log.visits)
            horizon = min(horizon or most, most)
            self.note += (
                f"A run replays {100 * self.keep:g}% of {log.visits:,} visits in {log.name!r}. "
                f"Intervals hold for this log, whose own sampling error is ±{log.margin():.2g} "
                f"or more, however many runs there are. {log.complaint}"
            ).strip()
            if not log.is_uniform:
                self.note += (
                    f" Rejection sampling down to the least propensity, {log.least:.3g}, leaves "
                    f"about {matches:,.0f} steps."
                )
        super().__init__(arm_space(len(self.articles)), horizon, render_mode)
        self._reach = math.ceil(REACH * len(self.articles) / self.keep)
        self._mask = np.zeros(len(self.articles), np.int8)
        self._passed = self._place = self._unavailable = 0
        self._over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        observation, _ = super().reset(seed=seed)
        rng = np.random.default_rng(self.np_random.integers(2**63))
        self._stream = (
            synthetic.FrontPage(rng, self.horizon)
            if self.source is None
            else Thinned(self.source, self.keep, rng)
        )
        self._visits = visits([], [], [], [])
        self._showing = np.zeros(len(self.articles), np.int64)
        self._passed = self._place = self._unavailable = 0
        self._exhausted = self._over = False
        self._offer()
        return observation, {"action_mask": self._mask.copy()}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        action = self.applied(action)
        if self._over:
            raise gym.error.ResetNeeded("the episode is over or has not begun: call reset()")
        if self._mask[action]:
            visit = self._showing.item(action)
            reward = float(self._visits.clicks.item(visit))
        else:
            visit, reward = self._showing.item(self._mask.argmax()), 0.0
            self._unavailable += 1
        self._place = visit + 1
        self.steps += 1
        self.last = last = action, reward
        self._over = self.steps == self.horizon or not self._offer()
        info = {"action": action, "action_mask": self._mask.copy()}
        return np.array(last, np.float32), reward, False, self._over, info

    def _offer(self) -> bool:
        """Set the mask from the next visit's pool, looking at no click. False at the log's end."""
        while True:
            while not self._exhausted and self._place + self._reach > len(self._visits.shown):
                self._read_on()
            shown, _, pool_of, pools, _ = self._visits
            if self._place == len(shown):
                return False
            stop, pool = self._place + self._reach, pools[pool_of.item(self._place)]
            mask, missing = find_showings(shown, self._place, stop, pool, self._showing)
            if missing and self.steps and stop > len(shown):
                lasting = np.intersect1d(pool, pools[-1])
                if not mask[lasting].all():
                    return False
            if missing < len(pool):
                self._mask = mask
                return True
            self._place += 1

    def _read_on(self) -> None:
        if (chunk := next(self._stream, None)) is None:
            self._exhausted = True
        else:
            self._visits = self._visits.continued(self._place, chunk)
            self._passed, self._place = self._passed + self._place, 0

    def diagnostics(self) -> dict[str, float]:
        return {
            "visits": self._passed + self._place,
            "malformed_lines": self.malformed,
            "unavailable_choices": self._unavailable,
        }

    def draw(self, axes: "Axes") -> None:
        axes.bar(range(len(self._mask)), self._mask, color="lightsteelblue", label="on offer")
        if self.last is not None:
            axes.plot(*self.last, "o", color="crimson", clip_on=False, label="last reward")
        axes.set(xlabel="article", ylabel="click", ylim=(0, 1))
        axes.locator_params(axis="x", integer=True)
