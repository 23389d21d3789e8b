"""The commands of the `lab` script that run jobs or read their results."""

import argparse
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from . import evidence, jobs, recording
from .catalog import Knobs, Run, Scenario
from .cluster import STACK, LabError, require_up
from .failures import CASES, attempt, record
from .failures.case import Case
from .scenarios import SCENARIOS
from .scorecard import advice, draws, programs, results, score, spark_jobs, tally, tez_queries
from .trim import trimmed


def list_scenarios(_: argparse.Namespace) -> None:
    for scenario in SCENARIOS.values():
        print(f"{scenario.name:<23} {scenario.describe(scenario.knobs)}")


def run_scenarios(args: argparse.Namespace) -> None:
    for scenario, _, run in _run_each(args.names, args.set):
        _print_result(scenario, run)
        if run.release:
            print("lab: the job stays stuck until you press Enter", file=sys.stderr)
            sys.stdin.readline()


def record_scenarios(args: argparse.Namespace) -> None:
    def case(name: str) -> str:
        return f"h{STACK}-{name}{args.suffix}"

    for scenario, knobs, run in _run_each(args.names, args.set):
        collected = evidence.collect_live(run) if run.release else evidence.collect(run)
        row = {
            "case": case(scenario.name),
            "stack": STACK,
            "job": run.job,
            "seconds": f"{collected.seconds:.1f}",
            "first": scenario.labels.first,
            "never": scenario.labels.never,
            "twin": scenario.labels.twin and case(scenario.labels.twin),
            "planted": scenario.describe(knobs) + (f" ({run.slow_host})" if run.slow_host else ""),
        }
        recording.save(args.out, trimmed(collected) if args.trim else collected, row)
        _print_result(scenario, run)


def trim_recordings(args: argparse.Namespace) -> None:
    rows = recording.read_labels(args.source)
    if not rows:
        raise LabError(f"no recordings in {args.source}")
    if unknown := [case for case in args.cases if case not in rows]:
        raise LabError(f"no case {', '.join(unknown)} in {args.source}")
    for case in args.cases or rows:
        recording.save(args.out, trimmed(recording.load(args.source, rows[case])), rows[case])


def score_trials(args: argparse.Namespace) -> None:
    require_up()
    out = args.out.resolve()
    for name, trial in args.draw(args.seed, args.faulty, args.healthy):
        if not results.done(out, name):
            results.save(out, score.score(out / "diag", name, trial, out))


def tally_results(args: argparse.Namespace) -> None:
    if not (scored := results.load(args.out)):
        raise LabError(f"no results in {args.out}")
    print(*tally.scorecard(scored), sep="\n")


def list_failures(_: argparse.Namespace) -> None:
    for case in CASES.values():
        print(f"{case.name:<27} {case.cause}")


def provoke_failure(args: argparse.Namespace) -> None:
    case = _failure(args.name)
    settings = advice.settings(args.paste.read()) if args.paste else {}
    if args.paste and not settings:
        raise LabError(f"no line of {args.paste.name} is a setting")
    settings |= dict(args.settings)

    require_up()
    outcome = attempt.run(case, settings)
    print(outcome.console, end="")
    sys.exit(outcome.status)


def record_failures(args: argparse.Namespace) -> None:
    names = args.names or [name for name in CASES if name not in record.read_table(args.out)]
    cases = [_failure(name) for name in names]

    require_up()
    for case in cases:
        print(f"lab: running {case.name}", file=sys.stderr)
        row = record.record(args.out, case)
        print(case.name, row["job"], row["fix_worked"], sep="\t", flush=True)


def _failure(name: str) -> Case:
    if name not in CASES:
        raise LabError(f"no case {name}; see 'lab failures'")
    return CASES[name]


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key, value


def _run_each(names: list[str], assignments: list[str]) -> Iterator[tuple[Scenario, Knobs, Run]]:
    if unknown := [name for name in names if name not in SCENARIOS]:
        raise LabError(f"no scenario {', '.join(unknown)}; see 'lab list'")
    chosen = [(SCENARIOS[name], SCENARIOS[name].knobs.with_assignments(assignments)) for name in names]
    require_up()
    for scenario, knobs in chosen:
        print(f"lab: running {scenario.name}", file=sys.stderr)
        run = scenario.plant(knobs)
        if not run.release:
            jobs.await_end(run.job)
            jobs.await_aggregated_logs(run.job)
        try:
            yield scenario, knobs, run
        finally:
            if run.release:
                run.release()


def _print_result(scenario: Scenario, run: Run) -> None:
    print(scenario.name, run.job, scenario.labels.first, scenario.labels.never, sep="\t", flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lab")
    commands = parser.add_subparsers(required=True)
    commands.add_parser("list").set_defaults(command=list_scenarios)

    run = commands.add_parser("run")
    run.set_defaults(command=run_scenarios)

    record = commands.add_parser("record")
    record.set_defaults(command=record_scenarios)
    record.add_argument("--trim", action="store_true", help="keep only the settings and log lines that matter")
    record.add_argument("--suffix", default="", help="added to each case's name, to keep variants apart")
    record.add_argument("out", type=Path, metavar="OUT")

    for runner in (run, record):
        runner.add_argument("--set", action="append", default=[], metavar="KNOB=VALUE", help="vary the scenarios")
        runner.add_argument("names", nargs="+", metavar="NAME")

    trim = commands.add_parser("trim")
    trim.set_defaults(command=trim_recordings)
    trim.add_argument("source", type=Path, metavar="FROM")
    trim.add_argument("out", type=Path, metavar="OUT")
    trim.add_argument("cases", nargs="*", metavar="CASE")

    scorer = commands.add_parser("score")
    scorer.set_defaults(command=score_trials)
    scorer.add_argument("--seed", type=int, default=1, help="decides every draw")
    scorer.add_argument("--faulty", type=int, default=30, help="runs with a planted cause")
    scorer.add_argument("--healthy", type=int, default=20, help="runs with none")
    scorer.set_defaults(draw=draws.trials)
    for flag, draw, what in (
        ("--programs", programs.trials, "TeraSort, Streaming and Hive, in mode tools"),
        ("--tez", tez_queries.trials, "Hive on Tez, in mode tez"),
        ("--spark", spark_jobs.trials, "Spark, in mode spark"),
    ):
        scorer.add_argument(flag, dest="draw", action="store_const", const=draw, help="draw " + what)
    scorer.add_argument("out", type=Path, metavar="OUT")

    tallier = commands.add_parser("tally")
    tallier.set_defaults(command=tally_results)
    tallier.add_argument("out", type=Path, metavar="OUT")

    commands.add_parser("failures").set_defaults(command=list_failures)

    fail = commands.add_parser("fail")
    fail.set_defaults(command=provoke_failure)
    fail.add_argument("-D", dest="settings", action="append", default=[], type=_setting, metavar="KEY=VALUE")
    fail.add_argument("--paste", type=argparse.FileType(), metavar="FILE", help="a fix as diag prints it; - is stdin")
    fail.add_argument("name", metavar="CASE")

    recorder = commands.add_parser("record-failures")
    recorder.set_defaults(command=record_failures)
    recorder.add_argument("out", type=Path, metavar="OUT")
    recorder.add_argument("names", nargs="*", metavar="CASE")
    return parser


def main() -> None:
    # Unwinding lets paused tasks run again.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    args = _parser().parse_args()
    try:
        args.command(args)
    except LabError as error:
        sys.exit(f"lab: {error}")
    except KeyboardInterrupt:
        sys.exit("lab: interrupted; a job that was submitted is still running")


if __name__ == "__main__":
    main()
