"""The agent: it turns prices into points of the curve, and decides when to scatter them."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import Space

from agents.algorithm import History, State
from agents.compiled import compiled
from agents.compiled.hints import outlined
from agents.live import learnt
from agents.live.record import Outcomes, Record, relearn
from agents.live.state import leaves, take_over
from agents.prices.base import PriceAgent
from agents.trackers.peak import migration, transfer
from agents.trackers.peak.basis import FREQUENCY, WAVES
from agents.trackers.peak.changes import KINDS
from agents.trackers.peak.cliff import cliff_error
from agents.trackers.peak.fitted import FITTED
from agents.trackers.peak.floor import Floor
from agents.trackers.peak.learner import SHAPE_MEMORY, Learner
from agents.trackers.peak.no_sale import NoSale
from agents.trackers.peak.opening import FIRST, LAST, SETTLED
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.requests import ROOM, Requests
from agents.trackers.peak.sample import CELL, CROWD
from agents.trackers.peak.scatter import ROUND, Scatter
from agents.trackers.peak.screen import STRAYS
from agents.trackers.peak.window import LEEWAY, Window

VAGUE = 0.1
"""An uncertainty of more than this share of the range says little about the best price."""
SPARSE_UNCERTAINTY = 1.3
"""A further factor on the uncertainty where sales are sparse, since a move is then seen late."""
BLIND_SEARCH = 0.5
"""The share of decisions that look for buyers while every price seems to lose the same."""
ANSWERED = 0.8
"""Rewards without noise may be sales alone if a smaller share of them has come."""


class PeakTracker(PriceAgent, name="peak-tracker"):
    """Track the whole profit curve, and probe as far from its peak as is worthwhile. No settings.

    A switching Kalman filter holds the curve, its sideways velocity and the trend of its level. It
    learns the noise, and how often the curve glides, jumps, rises or changes shape. The equations
    are in docs/reference/peak-tracker.md.

    `belief()` has `best_action`; `uncertainty`, the standard deviation of the best price; and
    `change_probability`, that the curve is gliding or has lately jumped or changed shape.

    Example:
        >>> import gymnasium as gym
        >>> import numpy as np
        >>> agent = PeakTracker(gym.spaces.Box(10, 30, (1,)), seed=0)
        >>> rng = np.random.default_rng(0)
        >>> for best_price in (18, 23):
        ...     for _ in range(1000):
        ...         price = agent.act()
        ...         agent.update(price, rng.normal(100 - (price[0] - best_price) ** 2))
        ...     print(round(agent.belief()["best_action"]))
        18
        23
    """

    leeway = LEEWAY
    state_version = 5
    state_basis: ClassVar[dict[str, Any]] = {"waves": WAVES, "frequency": FREQUENCY, "kinds": KINDS}
    prior_values: ClassVar[Mapping[str, float]] = FITTED
    """The fitting script tries others, in a subclass."""

    learner: Learner
    window: Window
    floor: Floor
    scatter: Scatter
    scattering: bool
    """Whether the latest decision is a scattered price."""
    requests: Requests
    no_sale: NoSale
    record: Record

    def __init__(self, action_space: Space, seed: int | None = None) -> None:
        super().__init__(action_space, seed)
        priors = Priors(self.prior_values)
        self.learner, self.scatter = Learner(priors), Scatter(priors)
        self.window, self.requests, self.record = Window(self.low, self.high), Requests(), Record()
        self.no_sale, self.floor = NoSale(), Floor(self.low)

    @compiled
    def advance(self) -> None:
        opening, probes, scatter = self.learner.opening, self.learner.probes, self.scatter
        probes.advance(self.clock, self.rng)
        if self.learner.ladder.planned:
            self.learner.ladder.advance()
        self.learner.trial.decisions += self.learner.trial.open
        self.learner.used = self.learner.newest
        self.window.age += self.window.age > 0
        young = not (opening.fitted and opening.explored)
        self.scattering = (
            (young and (not probes.planned or scatter.count - scatter.answers < ROUND))
            or scatter.count < scatter.sweep_length
            or self.sees_only_sales()
        )
        if self.scattering:
            scatter.advance(self.clock, self.rng)

    @compiled
    def sees_only_sales(self) -> bool:
        """Whether no zero has come, many rewards are missing, and the rest follow the price."""
        requests, model = self.requests, self.learner.model
        return (
            not (requests.prompt_zeros or requests.imputed_from)
            and self.record.count < ANSWERED * requests.answered
            and self.learner.optimum.peak == 1
            and model.is_noiseless()
        )

    @compiled
    def sees_only_costs(self) -> bool:
        """Whether the curve may show nothing but what visitors cost, for lack of sales.

        It then has no clear shape, and nearly all rewards are losses or some are wild; or it is
        shallow, and what may be a sale has stood far above it.
        """
        learner, costs, model = self.learner, self.no_sale.varying, self.learner.model
        if costs.found or learner.opening.due or learner.screen.sale_share() < 1:
            return False
        if costs.share > 0.9 and not learner.shaped_at:
            return True
        if learner.screen.strays > STRAYS and not learner.is_shaped(SHAPE_MEMORY):
            return True
        suspected = costs.share > 0.5 and costs.evidence > 1.5
        return suspected and model.changes.size() < 3 * math.sqrt(model.noise.variance)

    @compiled
    def choose(self) -> float:
        return self.clip(max(self.propose(), self.floor.limit))

    @compiled
    def propose(self) -> float:
        learner, window = self.learner, self.window
        if self.scattering:
            return window.price(self.scatter.point(learner.opening.sample))
        if learner.trial.probes(learner.screen.sale_share()):
            noise, curvature = learner.model.noise.variance, learner.optimum.curvature
            return window.price(learner.trial.point(noise, curvature, learner.probes.side))
        share = window.search_share(learner.screen.sale_share())
        share += learner.screen.search_share(learner.opening.due > 0)
        if self.sees_only_costs():
            share += BLIND_SEARCH
        if share and self.rng.uniform() < share:
            return window.search(self.floor.price, self.high, self.rng)
        if learner.ladder.planned:
            return window.price(learner.ladder.pick(self.rng))
        return window.price(learner.probes.pick(self.spacing(), self.rng))

    @compiled
    def spacing(self) -> float:
        """The distance between the points that can be charged; 0 if any can."""
        return 2 * self.requests.rung / (self.window.high - self.window.low)

    @compiled
    def commit(self, price: float) -> None:
        self.requests.add(self.clock, price)

    @outlined
    def learn(self, price: float, reward: float, step: int) -> None:
        requests, window = self.requests, self.window
        self.record.add(step, price, reward)
        requests.compare(step, price)
        asked = requests.prices[step % ROOM] if requests.knows(step) else price
        if requests.rung and requests.knows(step):
            self.learner.ladder.add(window.point(asked), window.point(price), self.spacing())
        if self.no_sale.changes_with(price, reward, self.learner.ceiling):
            self.start_over()
        reward = self.no_sale.net(reward)
        sold = 0.0 if self.no_sale.fixed.is_usual() else reward
        cheapest = self.floor.descend(min(asked, price), sold, self.low)
        requests.keep(step, price, reward)
        if requests.note_order(step, reward) and not requests.prompt_zeros:
            self.start_over()  # It has seen only sales, and now meets them again among the zeros.
        first, last, held = step, step, 0 < requests.imputed_from <= step and requests.knows(step)
        if held:
            first, last = requests.release()
        elif reward == 0 and step < requests.imputed_from:
            return  # It was counted before it came.
        for now in range(first, last + 1):
            if held:
                price, reward = requests.prices[now % ROOM], requests.rewards[now % ROOM]
            self.pass_on(price, reward, now, cheapest)

    @compiled
    def pass_on(self, price: float, reward: float, step: int, cheapest: bool) -> None:
        """Give a reward to the learner, unless it moves the window or lies far outside it."""
        learner, window, opening = self.learner, self.window, self.learner.opening
        x, restarts = window.point(price), learner.restarts
        moved = reward != 0 and window.widen(x, self.floor.price, self.high)
        if not moved and abs(x) <= 1.000001 + 2 * LEEWAY:
            scattering = not (opening.fitted and opening.explored)
            task = learner.learn(x, reward, step, scattering and self.scatter.answer(step))
            if reward != 0 and self.moves_floor(x, reward, cheapest):
                window.reset(self.floor.price, self.high)
                moved = True
            elif scattering and reward != 0 and window.narrow(opening.sample):
                learner.ladder.clear()
                opening.fitted = learner.probes.planned = False
                opening.due = FIRST
                learner.optimum.forget()
            elif task:
                learner.work(task, self.clock)
        if moved:
            self.start_afresh()
        elif learner.trial.has_failed(learner.screen.sale_share()):
            self.start_over()
        elif learner.restarts != restarts:
            self.scatter.restart()
        elif opening.fitted and learner.model.height.has_collapsed():
            # The peak may have gone far, and left a flat curve here that shows no way to it.
            learner.restart()
            self.scatter.sweep()

    @compiled
    def moves_floor(self, x: float, reward: float, cheapest: bool) -> bool:
        """Heavy losses are looked for in an opening, and later at prices never tried before."""
        floor, opening = self.floor, self.learner.opening
        if cheapest and not opening.due:
            opening.sample.add(x, reward)
        if (cheapest or opening.due > 0) and floor.rises(opening.sample, self.window):
            return True
        pressed = self.window.low == floor.price and self.learner.optimum.peak == -1
        return floor.falls(pressed, self.low)

    @compiled
    def start_over(self) -> None:
        """Start afresh on the whole range, since the window and the rates too are misread."""
        self.learner.model.rates.restart()
        self.floor.reset(self.low)
        self.window.reset(self.low, self.high)
        self.start_afresh()

    @compiled
    def start_afresh(self) -> None:
        self.learner.abandon()
        self.scatter.restart()

    def study(self, history: History) -> None:
        """No price is asked for meanwhile, so a history does not count as rounded or scattered.

        If its prices are too alike to show the peak, the opening starts as it would without it.
        Otherwise, if it comes before any decision, it is put on trial.
        """
        for price, reward in history:
            self.skip(1)
            self.call_learn(price, reward, self.clock)
        # A collapse in the past is no reason to search.
        leaves(self.scatter)["sweep_length"].set(0)
        opening = self.learner.opening
        vague = self.belief()["uncertainty"] > VAGUE * (self.high - self.low)
        prices = len({round(self.window.point(price) / CELL) for price, _ in history})
        few = prices < (3 if opening.explored else 4)
        if len(history) >= CROWD and (few or not opening.explored):
            # The height of a peak that is not yet known wanders, which passes for a moving level.
            leaves(self.learner.baseline)["chosen"].set(0)
            if vague or (few and not self.requests.last):
                opening.restart()
        if opening.fitted and not self.requests.last:
            self.learner.trial.begin(self.learner.optimum.peak)

    def carry_over(self, old: Self) -> None:
        """Keep the curve itself, which holds more than the record. A young one is fitted afresh."""
        low, high = max(old.window.low, self.low), min(old.window.high, self.high)
        opening = old.learner.opening
        settled = opening.explored and not 0 < opening.due <= SETTLED
        if not settled or low >= high:
            if not opening.due and old.record.count < LAST:
                old.record.require(old.clock)
            super().carry_over(old)
            return
        parts = ("learner.", "no_sale.", "requests.", "record.", "window.")
        take_over(self, old, *(path for path in leaves(self) if path.startswith(parts)))
        window = self.window
        window.low = low if old.window.low > old.low else self.low
        if old.floor.retreats and window.low >= old.floor.price > self.low:
            take_over(self, old, "floor.price", "floor.loss_price", "floor.retreats")
        window.high = high if old.window.high < old.high else self.high
        transfer.move(
            self.learner, window.point(old.window.low), window.point(old.window.high), self.clock
        )

    def migrate(self, state: State, version: int) -> State:
        if version >= 3:
            fields = learnt.learnt(self)
            state = migration.from_version_3(state, fields) if version == 3 else state
            return migration.from_version_4(state, fields)
        old, fields = migration.as_version_2(state), learnt.learnt(self)
        for path in fields.keys() & learnt.COMMON & old.keys():
            fields[path].set(old[path])
        if old["opening.due"]:
            points, rewards = migration.opening_rewards(old)
            recorded = self.record.outcomes(), self.record.count
            steps = np.arange(self.clock - len(points), self.clock).clip(0) + 1
            prices = self.low + (points + 1) / 2 * (self.high - self.low)
            relearn(self, Outcomes(steps, prices, rewards))
            if recorded[1]:
                self.record.restore(*recorded)
        else:
            migration.take_curve(self.learner, old)
        return {path: leaf.get() for path, leaf in fields.items()}

    def belief(self) -> dict[str, Any]:
        learner, window = self.learner, self.window
        scale = learner.priors.uncertainty_scale
        scale *= SPARSE_UNCERTAINTY if learner.screen.sale_share() < 1 else 1.0
        if learner.ladder.planned:
            spread = learner.ladder.uncertainty(scale)
        else:
            spread = max(learner.optimum.uncertainty(scale), self.cliff_error())
        spread *= (window.high - window.low) / 2
        return {
            "best_action": self.clip(window.price(learner.optimum.peak)),
            "uncertainty": math.hypot(spread, self.requests.rung / 4),
            "change_probability": learner.model.change_probability() * learner.opening.fitted,
        }

    def cliff_error(self) -> float:
        """A level that moves within the record's stretches would pass for cliffs."""
        if not self.learner.opening.fitted or self.learner.baseline.chosen:
            return 0.0
        window, (steps, prices, rewards) = self.window, self.record.outcomes()
        points = 2 * (prices - window.low) / (window.high - window.low) - 1
        return cliff_error(self.learner, steps, points, rewards - self.no_sale.fixed.reward)
