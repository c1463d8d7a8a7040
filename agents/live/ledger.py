"""The decisions that still wait for their rewards, and which of them a reward belongs to."""

import itertools
import logging
import threading
from collections import OrderedDict
from typing import Any

from agents.live.decision import Action, Decision
from agents.live.validation import Validator
from bandit_core import checks

MAX_DELAY = 1_000_000
"""A decision waits for its reward until this many later ones have been made."""
MAX_RECEIPTS = 100_000
"""How many of the latest rewards are remembered, where repeats are to be passed over."""
SUSPICIOUS = 64
"""This many rewards that are all the same, while more decisions wait, suggest missing zeros."""


class Ledger:
    """Open decisions by number, oldest first. `clock` is always the latest decision's number."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Held for the whole of each call on the agent."""
        self.unfiled: Action | None = None
        """The latest decision's action. A prompt reward settles it without any record."""
        self.waiting: dict[int, Decision] = {}
        self.numbered = 0
        """Decisions up to this one came with their numbers, from `act_many` or from a file. They
        are no rivals for a reward that promptly follows `act`."""
        self.receipts: OrderedDict[int, tuple[Action, float]] = OrderedDict()
        """The action and the reward that each of some settled decisions was given."""
        self.only_reward: tuple[float, int] | None = (0.0, 0)
        """While every reward that was not prompt has been the same: its value and their count."""
        self._by_action: dict[Action, set[int]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Decisions never change, so copies of the ledger can share them."""
        tables = {"waiting": self.waiting.copy(), "receipts": self.receipts.copy()}
        return tables | {
            "unfiled": self.unfiled,
            "numbered": self.numbered,
            "only_reward": self.only_reward,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Ledger()) | state)

    def __deepcopy__(self, memo: dict[int, object]) -> "Ledger":
        twin = Ledger()
        twin.__setstate__(self.__getstate__())
        return twin

    def open(self, decision: Decision) -> None:
        """Add the latest decision, or replace it."""
        if decision.number in self.waiting:
            self.close(decision.number)
        self.waiting[decision.number] = decision
        if self._by_action is not None:
            self._by_action.setdefault(decision.action, set()).add(decision.number)
        # Sweeping only when a quarter more have piled up keeps the cost per decision constant.
        if len(self.waiting) > MAX_DELAY + MAX_DELAY // 4:
            self.sweep(decision.number)

    def close(self, number: int) -> None:
        action = self.waiting.pop(number).action
        if self._by_action is not None:
            self._by_action[action].remove(number)
            if not self._by_action[action]:
                del self._by_action[action]

    def settle(self, number: int, reward: float) -> None:
        """Close a decision that has got its reward, and speak up if zeros seem never to come."""
        self.close(number)
        if self.only_reward is None:
            return
        value, count = self.only_reward
        count += 1
        self.only_reward = (reward, count) if reward and (count == 1 or reward == value) else None
        doubled = count >= SUSPICIOUS and count.bit_count() == 1
        if self.only_reward and doubled and len(self.waiting) >= count:
            logging.getLogger("driftbandits").warning(
                "All %s rewards so far are %g, while %s decisions have had none. A decision with "
                "no reward is not taken for a failure: give it a reward of 0, or the agent cannot "
                "tell good actions from bad.",
                *(f"{count:,}", reward, f"{len(self.waiting):,}"),
            )

    def keep_receipt(self, number: int, action: Action, reward: float) -> None:
        self.receipts[number] = action, reward
        if len(self.receipts) > MAX_RECEIPTS:
            self.receipts.popitem(last=False)

    def is_repeat(self, number: int, action: Action | None, reward: float) -> bool:
        """Whether the decision already has this very outcome. Another outcome is an error."""
        if number not in self.receipts:
            return False
        earlier_action, earlier_reward = self.receipts[number]
        if reward != earlier_reward:
            raise ValueError(f"decision {number} already has the reward {earlier_reward}")
        if action not in (None, earlier_action):
            raise ValueError(f"decision {number} already has its reward, for another action")
        return True

    def sweep(self, clock: int) -> None:
        for number in list(itertools.takewhile(lambda n: clock - n >= MAX_DELAY, self.waiting)):
            self.close(number)

    def clear(self) -> None:
        self.waiting, self.unfiled, self._by_action = {}, None, None

    def find(self, number: object, clock: int) -> Decision:
        """The open decision with this number, or an error that says why there is none."""
        if type(number) is not int or number < 1:
            number = checks.integer("decision", number)
        if number > clock:
            raise ValueError(f"decision {number} has not been made; the latest is {clock}")
        if clock - number >= MAX_DELAY:
            raise ValueError(f"decision {number} expired after {MAX_DELAY:,} later decisions")
        if number not in self.waiting:
            raise ValueError(f"decision {number} already has its reward")
        return self.waiting[number]

    def match(self, action: Action, validator: Validator, clock: int) -> Decision:
        """The one open decision that a reward without a number can belong to, or an error."""
        latest, before = [*itertools.islice(reversed(self.waiting), 2), 0, 0][:2]
        if latest == clock:
            chosen = self.waiting[latest].action
            if action == chosen and latest > self.numbered >= before:
                return self.waiting[latest]
            if not before and validator.may_be_rounded(action, chosen):
                return self.waiting[latest]
        if self._by_action is None:
            self._by_action = {}
            for number, chosen, _ in self.waiting.values():
                self._by_action.setdefault(chosen, set()).add(number)
        numbers, label = self._by_action.get(action, ()), validator.label(action)
        if len(numbers) == 1:
            return self.find(next(iter(numbers)), clock)
        if numbers or any(validator.may_be_rounded(action, chosen) for chosen in self._by_action):
            raise ValueError(
                f"cannot tell which pending decision this reward for {label} belongs to: give the "
                "number, as in update(action, reward, decision=n). The latest is agent.clock. A "
                "decision that earned nothing stays pending until it gets a reward of 0"
            )
        raise ValueError(
            f"no pending decision chose {label}. If the action was changed, give the decision's "
            "number. If this is no repeat, but evidence that belongs to no decision, pass it to "
            "observe(action, reward)"
        )
