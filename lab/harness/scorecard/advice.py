"""Reads a finding's fix as a user would."""

import re

from ..cluster import LabError
from .recipe import Recipe


def number(pattern: str, advice: str) -> int:
    if not (found := re.search(pattern, advice)):
        raise LabError(f"cannot follow this fix, as it lacks '{pattern}': {advice}")
    return int(found[1])


def paste(recipe: Recipe, advice: str) -> Recipe:
    """Applies the settings of the first paragraph, as later ones hold alternatives."""
    first = advice.partition("\n\n")[0]
    settings = dict(re.findall(r"-D([\w.]+)=([\w.]*\w)", first))
    for option, key in re.findall(r"(-Xm[sx]\d+m) (?:in|to) (\S+\.opts)", advice):
        if option in first or "also put" in advice:
            settings[key] = f"{recipe.settings.get(key, '-XX:+UseSerialGC')} {option}"  # The JVM takes the last.
    return recipe.having(settings)
