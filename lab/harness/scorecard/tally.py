"""Turns the results into the scorecard, as Markdown. Intervals are for 95%."""

import math
import statistics
from collections.abc import Callable, Iterator

from .results import Finding, Result

_Z = 1.96
# One run's length varies by about this much, so a smaller saving cannot be measured.
_LEAST_SAVING_SECONDS = 1

View = Callable[[Result], list[Finding]]


def share(outcomes: list[bool]) -> str:
    """With Wilson's interval."""
    if not outcomes:
        return "no runs"
    hits, runs = sum(outcomes), len(outcomes)
    centre = (hits + _Z**2 / 2) / (runs + _Z**2)
    reach = _Z * math.sqrt(hits * (runs - hits) / runs + _Z**2 / 4) / (runs + _Z**2)
    return f"{hits} of {runs}: {hits / runs:.0%} ({max(centre - reach, 0):.0%} to {centre + reach:.0%})"


def median(values: list[float]) -> str:
    """With the interval between two order statistics, which needs six values."""
    if not values:
        return "no runs"
    ordered, count = sorted(values), len(values)
    outside = sum(sum(math.comb(count, i) for i in range(k + 1)) / 2**count <= 0.025 for k in range(count))
    interval = f" ({ordered[outside - 1]:.0%} to {ordered[-outside]:.0%})" if outside else ""
    return f"{statistics.median(values):.0%}{interval} over {count} fixes"


def _causes(findings: list[Finding]) -> list[Finding]:
    """Waste is never planted, and so has no truth to be held to."""
    return [found for found in findings if found.kind != "waste"]


def _asserted(findings: list[Finding]) -> list[Finding]:
    return [found for found in _causes(findings) if found.confidence != "possible"]


def _ranks_first(findings: list[Finding]) -> bool:
    return any(found.planted for found in _asserted(findings)[:1])


def _unnamed(result: Result, findings: list[Finding]) -> list[str]:
    return [plant for plant in result.planted if all(found.planted != plant for found in _asserted(findings))]


def _error(found: Finding) -> float | None:
    if found.measured_seconds is None:
        return None
    miss = abs((found.predicted_seconds or 0) - found.measured_seconds)
    return miss / max(found.measured_seconds, _LEAST_SAVING_SECONDS)


def _verdicts(results: list[Result], view: View) -> dict[str, str]:
    faulty = [result for result in results if result.planted]
    causes = [found for result in results for found in _causes(view(result))]
    return {
        "A planted cause ranks first": share([_ranks_first(view(result)) for result in faulty]),
        "Both of two causes are named": share([not _unnamed(r, view(r)) for r in faulty if len(r.planted) > 1]),
        "Healthy runs with a finding": share([bool(_causes(view(r))) for r in results if not r.planted]),
        "`confirmed` is right": share([bool(found.planted) for found in causes if found.confidence == "confirmed"]),
        "`likely` is right": share([bool(found.planted) for found in causes if found.confidence == "likely"]),
    }


def _misses(result: Result) -> Iterator[str]:
    for source, findings in (("", result.findings), ("without the history files, ", result.findings_over_rest)):
        yield from (f"{source}{plant} is not named" for plant in _unnamed(result, findings))
        yield from (f"{source}{f.rule} is {f.confidence}, but not planted" for f in _causes(findings) if not f.planted)
    for found in result.findings:
        if found.fix_worked is False:
            yield f"the job fails with the fix of {found.rule}"
        if (_error(found) or 0) > 0.5:
            predicted = found.predicted_seconds or 0
            yield f"{found.rule} was to save {predicted:.1f} s, and saved {found.measured_seconds:.1f} s"


def scorecard(results: list[Result]) -> Iterator[str]:
    full, rest = _verdicts(results, lambda r: r.findings), _verdicts(results, lambda r: r.findings_over_rest)
    findings = [found for result in results for found in result.findings]
    yield "| | With the history files | Without them |\n| --- | --- | --- |"
    yield from (f"| {what} | {full[what]} | {rest[what]} |" for what in full)
    yield f"| The job succeeds with the fix | {share([f.fix_worked for f in findings if f.fix_worked is not None])} | |"
    errors = [error for found in findings if (error := _error(found)) is not None]
    yield f"| Median error of `saving_alone_ms` | {median(errors)} | |"
    yield "\nMisses, and savings that are off by more than half:\n"
    for result in results:
        yield from (
            f"- {result.name} ({' and '.join(result.planted) or 'healthy'}): {miss}" for miss in _misses(result)
        )
