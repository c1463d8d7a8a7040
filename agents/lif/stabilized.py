"""LiF that stops oscillating at the top: one agent, with a detector and a policy as its parts."""

from typing import Any, ClassVar, TypeVar

from gymnasium import Space

from agents import checks
from agents.compiled import Floats, compiled, inlined
from agents.lif.detectors import DETECTORS, TopDetector
from agents.lif.plain import LockInAgent
from agents.lif.policies import DRIFT, NO_VERDICT, POLICIES, StabilizationPolicy
from agents.registry import keywords

Part = TypeVar("Part")


class StabilizedLiF(LockInAgent):
    """LiF-II searches until the detector finds the top; the policy holds it until a drift.

    Algorithms 5, 7, 9 and 11 of Berens (2016). After each drift, LiF fills one whole oscillation
    before it moves or detects again.

    Args:
        detector: A name in `DETECTORS`, or a subclass of `TopDetector`.
        policy: A name in `POLICIES`, or a subclass of `StabilizationPolicy`.
        settings: The parameters of `LockInAgent` and of the two parts.
    """

    parts: ClassVar[dict[str, str]] = {"detector": "td2", "policy": "sp2"}

    detector: TopDetector
    policy: StabilizationPolicy
    holding: bool
    handed_over: int
    """The first step of the present search or hold. Earlier steps' rewards no longer count."""

    def __init__(self, action_space: Space[Any], seed: int | None = None, **settings: Any) -> None:
        def share(owner: Any) -> dict[str, Any]:
            return {name: settings[name] for name in keywords(owner) if name in settings}

        super().__init__(action_space, seed, **share(LockInAgent))
        detector, policy = self.part_classes(settings)
        self.detector = detector(self.oscillator, **share(detector))
        self.policy = policy(self.oscillator, **share(policy))
        self.oracle = detector.oracle or policy.oracle

    @classmethod
    def part_classes(cls, settings: dict[str, Any]) -> tuple[Any, Any]:
        chosen = cls.parts | settings
        return (
            find_part("detector", chosen["detector"], DETECTORS, TopDetector),
            find_part("policy", chosen["policy"], POLICIES, StabilizationPolicy),
        )

    @classmethod
    def parameters(cls, **settings: Any) -> dict[str, Any]:
        detector, policy = cls.part_classes(settings)
        of_parts = keywords(detector) | keywords(policy)
        return super().parameters() | cls.parts | of_parts

    @compiled
    def reveal(self, changed: bool, best_action: float, means: Floats) -> None:
        self.detector.reveal(changed, best_action)
        self.policy.reveal(changed, best_action)

    @inlined
    def advance(self) -> None:
        if self.holding and self.heeds(self.policy.foresee()):
            self.resume_search(self.clock)

    @inlined
    def choose(self) -> float:
        if self.holding:
            return self.policy.price(self.oscillator, self.clock)
        return self.oscillator.price(self.oscillator.amplitude, self.clock)

    @inlined
    def learn(self, price: float, reward: float, step: int) -> None:
        oscillator = self.oscillator
        if step < self.handed_over:
            return
        if self.holding:
            if self.heeds(self.policy.judge(oscillator, price, reward, step)):
                self.resume_search(self.clock + 1)
            return
        ready = oscillator.full()
        oscillator.add(price, reward, step)
        if ready and self.detector.at_top(oscillator):
            self.holding, self.handed_over = True, self.clock + 1
            self.policy.begin(oscillator, self.handed_over)
        elif ready:
            oscillator.climb()

    @inlined
    def heeds(self, verdict: int) -> bool:
        return verdict != NO_VERDICT and self.announce(verdict == DRIFT)

    @compiled
    def resume_search(self, step: int) -> None:
        self.holding, self.handed_over = False, step
        self.oscillator.restart(step)


def find_part(what: str, part: Any, known: dict[str, type[Part]], base: type[Part]) -> type[Part]:
    if isinstance(part, type) and issubclass(part, base):
        return part
    if not isinstance(part, str) or part not in known:
        raise ValueError(checks.unknown(what, part, known))
    return known[part]


class LiFTD1SP1(StabilizedLiF, name="lif-td1-sp1"):
    """LiF that finds the top by group means, and watches the reward for drift."""

    parts: ClassVar = {"detector": "td1", "policy": "sp1"}


class LiFTD1SP2(StabilizedLiF, name="lif-td1-sp2"):
    """LiF that finds the top by group means, and probes the slope for drift."""

    parts: ClassVar = {"detector": "td1", "policy": "sp2"}


class LiFTD1Perfect(StabilizedLiF, name="lif-td1-perfect"):
    """LiF that finds the top by group means, and is told of drift."""

    parts: ClassVar = {"detector": "td1", "policy": "perfect"}
    oracle = True


class LiFTD2SP1(StabilizedLiF, name="lif-td2-sp1"):
    """LiF that finds the top by its slope, and watches the reward for drift."""

    parts: ClassVar = {"detector": "td2", "policy": "sp1"}


class LiFTD2SP2(StabilizedLiF, name="lif-td2-sp2"):
    """LiF that finds the top by its slope, and probes the slope for drift: the thesis' best."""


class LiFTD2Perfect(StabilizedLiF, name="lif-td2-perfect"):
    """LiF that finds the top by its slope, and is told of drift."""

    parts: ClassVar = {"detector": "td2", "policy": "perfect"}
    oracle = True
