"""A live agent's CSV files: decisions go out, and outcomes and histories come in."""

import csv
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from agents.arms.base import ArmAgent
from agents.base import Agent
from agents.live.decision import Decision
from agents.live.rows import RowError
from bandit_envs.files import times
from bandit_envs.files.column import Column, numbers
from bandit_envs.files.table import Table
from evaluation.text import as_cell, from_cell

DECISION = ("decision", "decision number", "decision id")
TIME = ("timestamp", "datetime", "date", "time")
STAMPS = ("date", "time_of_day")
"""The parts of a row's time. The first may hold both."""


def write_decisions(agent: Agent, decisions: Iterable[Decision], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    if isinstance(agent, ArmAgent):
        cells = [as_cell(label) for label in labels(agent)]
        writer.writerow(("decision", "arm", "probability"))
        writer.writerows((n, cells[int(arm)], p and f"{p:.4g}") for n, arm, p in decisions)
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
        folded.setdefault(fold(label), []).append(arm)

    def find(text: str) -> int | str:
        for label in (from_cell(text), text):
            if label in exact:
                return exact[label]
        similar = folded.get(fold(from_cell(text)), [])
        return similar[0] if len(similar) == 1 else text

    return find


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@dataclass(frozen=True)
class Sheet:
    """A file of rewards, and how to read it."""

    path: Path
    reward: str = "reward"
    decimal: str | None = None
    skip_empty: bool = False
    day_first: bool | None = None

    def feed(self, agent: Agent) -> int:
        """Credit each reward to its decision. Returns how many there were."""
        table = self.table(agent)
        columns = self.read(
            table,
            decisions=table.require(*DECISION),
            rewards=table.require(self.reward),
            actions=table.find(*played(agent)),
        )
        return self.apply(agent, agent.update_many, columns)

    def warm_start(self, agent: Agent) -> int:
        """Take the rows as the agent's past: by their dates if they have any, or else as they come.
        Returns how many there were."""
        table = self.table(agent)
        clocks = [] if table.find(*TIME) is None else times.time_columns(table)
        columns = self.read(
            table,
            actions=table.require(*played(agent)),
            rewards=table.require(self.reward),
            **dict(zip(STAMPS, clocks, strict=False)),
        )
        if stamps := [columns.pop(name) for name in STAMPS if name in columns]:
            order = times.oldest_first(times.read_times(stamps, self.day_first))
            columns = {name: column.only(order) for name, column in columns.items()}
        return self.apply(agent, agent.warm_start, columns)

    def table(self, agent: Agent) -> Table:
        return Table(self.path, [*DECISION, *played(agent), self.reward])

    def read(self, table: Table, **places: int | None) -> dict[str, Column]:
        """The columns that are there, less the rows that are to be skipped."""
        found = {name: place for name, place in places.items() if place is not None}
        columns = dict(zip(found, table.read(*found.values()), strict=True))
        known = np.logical_not(columns["rewards"].gaps())
        if not self.skip_empty:
            advice = "is no reward: write 0 if it earned nothing, or else use --skip-empty"
            columns["rewards"].check(known, advice)
        return {name: column.only(known) for name, column in columns.items()}

    def apply(self, agent: Agent, method: Callable[..., int], columns: dict[str, Column]) -> int:
        """Pass each column as the argument of its name, and blame a refused row on its line."""
        cells: dict[str, list[Any]] = {}
        if isinstance(agent, ArmAgent) and "actions" in columns:
            cells["actions"] = list(map(arm_finder(agent), columns["actions"]))
        numeric = {name: column for name, column in columns.items() if name not in cells}
        values = numbers(list(numeric.values()), self.decimal)
        try:
            method(**cells, **dict(zip(numeric, values.T.tolist(), strict=True)))
        except RowError as error:
            rewards = columns["rewards"]
            raise rewards.source.error(rewards.lines[error.index], error.cause) from None
        return len(values)


def played(agent: Agent) -> tuple[str, str]:
    return "arm" if isinstance(agent, ArmAgent) else "price", "action"
