"""Reads a finding's fix as a user would."""

import re
import shlex

from ..cluster import LabError
from .recipe import Recipe

_HIVE_SETTING = re.compile(r"SET\s+([\w.-]+)=(.*);", re.IGNORECASE)
_SPARK_SETTING = re.compile(r"--conf '?([\w.-]+)=(.*?)'?")
_FLAG = re.compile(r"-D([\w.-]+)=(.*)")
_FLAG_STARTS = ("-D", "'-D", '"-D')


def number(pattern: str, advice: str) -> int:
    if not (found := re.search(pattern, advice)):
        raise LabError(f"cannot follow this fix, as it lacks '{pattern}': {advice}")
    return int(found[1])


def settings(advice: str) -> dict[str, str]:
    """Returns the settings that stand on lines of their own, up to the next blank line. Later ones are alternatives."""
    found: dict[str, str] = {}
    for line in advice.splitlines():
        if found and not line.strip():
            break
        found |= _settings_of_line(line.strip())
    return found


def _settings_of_line(line: str) -> dict[str, str]:
    if statement := _HIVE_SETTING.fullmatch(line) or _SPARK_SETTING.fullmatch(line):
        return {statement[1]: statement[2]}
    if not line.startswith(_FLAG_STARTS):
        return {}

    try:
        words = shlex.split(re.sub(r"^-D\s+", "-D", line))
    except ValueError as error:
        raise LabError(f"a shell would not take this setting: {line}") from error
    return {flag[1]: flag[2] for word in words if (flag := _FLAG.fullmatch(word))}


def paste(recipe: Recipe, advice: str) -> Recipe:
    return recipe.having(settings(advice) or _settings_in_prose(recipe, advice))


def _settings_in_prose(recipe: Recipe, advice: str) -> dict[str, str]:
    """Reads the first paragraph, as later ones hold alternatives."""
    first = advice.partition("\n\n")[0]
    found = dict(re.findall(r"-D([\w.]+)=([\w.]*\w)", first))
    for option, key in re.findall(r"(-Xm[sx]\d+m) (?:in|to) (\S+\.opts)", advice):
        if option in first or "also put" in advice:
            found[key] = f"{recipe.settings.get(key, '-XX:+UseSerialGC')} {option}"  # The JVM takes the last.
    return found
