"""Importing a module of scenarios registers them."""

from ..catalog import SCENARIOS
from . import endings, failures, healthy_jobs, hive, hosts, inputs, load, memory, reducers

__all__ = ["SCENARIOS", "endings", "failures", "healthy_jobs", "hive", "hosts", "inputs", "load", "memory", "reducers"]
