"""A live agent's CSV files: decisions go out, and outcomes and histories come in."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from agents.arms.base import ArmAgent
from agents.base import Agent
from agents.ledger import Decision
from agents.rows import RowError
from bandit_envs.files.column import Column, numbers
from bandit_envs.files.table import Table
from evaluation.text import as_cell, from_cell

DECISION = ("decision", "decision number", "decision id")


def write_decisions(agent: Agent, decisions: Iterable[Decision], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    if isinstance(agent, ArmAgent):
        cells = [as_cell(label) for label in labels(agent)]
        writer.writerow(("decision", "arm", "probability"))
        writer.writerows((n, cells[arm], p and f"{p:.4g}") for n, arm, p in decisions)
    else:
        writer.writerow(("decision", "price"))
        writer.writerows(decision[:2] for decision in decisions)


def labels(agent: ArmAgent) -> list[str]:
    """What each arm is called in a file or a command: its name, or else its number."""
    names = agent.arm_names
    taken = set(names)
    return [name or (f"#{n}" if str(n) in taken else str(n)) for n, name in enumerate(names)]


def arm_finder(agent: ArmAgent) -> Callable[[str], int | str]:
    """From a label to its arm, in any letter case that is not ambiguous. Other text is passed on,
    for the agent to refuse."""
    exact = {label: arm for arm, label in enumerate(labels(agent))}
    folded: dict[str, list[int]] = {}
    for label, arm in exact.items():
        folded.setdefault(label.casefold(), []).append(arm)

    def find(text: str) -> int | str:
        for label in (from_cell(text), text):
            if label in exact:
                return exact[label]
        similar = folded.get(from_cell(text).casefold(), [])
        return similar[0] if len(similar) == 1 else text

    return find


@dataclass(frozen=True)
class Sheet:
    """A file of rewards, and how to read it."""

    path: Path
    reward: str = "reward"
    decimal: str | None = None
    skip_empty: bool = False

    def feed(self, agent: Agent) -> int:
        """Credit each reward to its decision. Returns how many there were."""
        return self.apply(agent, numbered=True)

    def warm_start(self, agent: Agent) -> int:
        """Take the rows as the agent's past, oldest first. Returns how many there were."""
        return self.apply(agent, numbered=False)

    def apply(self, agent: Agent, numbered: bool) -> int:
        columns = self.columns(agent, numbered)
        cells: dict[str, list[Any]] = {}
        numeric = dict(columns)
        if isinstance(agent, ArmAgent) and "actions" in columns:
            cells["actions"] = list(map(arm_finder(agent), numeric.pop("actions")))
        values = numbers(list(numeric.values()), self.decimal)
        cells |= dict(zip(numeric, values.T.tolist(), strict=True))
        try:
            if numbered:
                agent.update_many(**cells)
            else:
                agent.warm_start(**cells)
        except RowError as error:
            rewards = columns["rewards"]
            raise rewards.source.error(rewards.lines[error.index], error.cause) from None
        return len(values)

    def columns(self, agent: Agent, numbered: bool) -> dict[str, Column]:
        """By the name of the argument that each is for, less the rows that are to be skipped."""
        played = ("arm" if isinstance(agent, ArmAgent) else "price", "action")
        table = Table(self.path, [*DECISION, *played, self.reward])
        places = {"decisions": table.require(*DECISION)} if numbered else {}
        places["rewards"] = table.require(self.reward)
        if (place := table.find(*played) if numbered else table.require(*played)) is not None:
            places["actions"] = place
        columns = dict(zip(places, table.read(*places.values()), strict=True))
        known = np.logical_not(columns["rewards"].gaps())
        if not self.skip_empty:
            advice = "is no reward: write 0 if it earned nothing, or else use --skip-empty"
            columns["rewards"].check(known, advice)
        return {name: column.only(known) for name, column in columns.items()}
