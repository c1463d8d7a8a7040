"""Agents that split a period's traffic among arms. Importing a class here registers its name."""

from agents.traffic.tracker.agent import SplitTracker as SplitTracker

# isort: split
from agents.traffic.even import EvenSplit as EvenSplit
from agents.traffic.even import TestThenCommit as TestThenCommit
from agents.traffic.growthbook import GrowthBook as GrowthBook
from agents.traffic.growthbook import GrowthBookTopOne as GrowthBookTopOne
from agents.traffic.thompson import BatchThompson as BatchThompson
from agents.traffic.thompson import DiscountedBatchThompson as DiscountedBatchThompson
