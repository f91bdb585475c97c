"""The `relief-lab` command. Only the dashboard needs Streamlit."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn, TypeVar

from relief_core.export.files import File
from relief_core.export.findings import Findings
from relief_core.export.folder import spare_inputs, write_files
from relief_core.export.tables import csv_bytes
from relief_core.prediction.panel import load_panel
from relief_core.project import comparing, sentences
from relief_core.project.analysis import Analysis
from relief_core.project.calls import as_times, call_new_samples
from relief_core.project.loader import Loader
from relief_core.project.panel_results import PanelResults, can_have_panel
from relief_core.project.project_file import decode, is_project
from relief_core.project.record import Draft, Views
from relief_core.project.settings import FEWEST_ROWS, Settings
from relief_core.project.test_file_scores import score_all, second_table
from relief_core.reading import flags as reading_flags
from relief_core.reading.dataset import opened
from relief_core.reading.notes import how_to_answer
from relief_core.reading.options import Reading
from relief_core.runtime.errors import DataError
from relief_core.runtime.progress import listening
from relief_core.runtime.wording import counted, listed

T = TypeVar("T")


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        from relief_core.ui.launcher import launch

        launch(arguments)
        return
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows has a code page that lacks most characters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except DataError as error:
        _fail(error)
    except OSError as error:
        _fail(f"“{error.filename or options.out}” cannot be written: {error.strerror}.")
    except KeyboardInterrupt:
        _fail("Stopped.", 130)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _fail(f"{message}. See “{self.prog} --help”.", 2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="relief-lab",
        description="Without a command, start the dashboard. It takes the flags of "
        "“streamlit run”, such as --server.port 8600.",
    )
    commands = parser.add_subparsers(required=True, title="commands")
    about = "Select features from a table, and write the files of the Report page."
    report = commands.add_parser("report", help=about, description=about)
    report.add_argument("file", metavar="FILE", help="a table, or a saved project")
    report.add_argument("--out", metavar="DIR", type=Path, required=True, help="where files go")
    report.add_argument("--labels", metavar="FILE", help="a second file with the target")
    report.add_argument("--test", metavar="FILE", help="an independent table to score on")
    report.add_argument("--test-labels", metavar="FILE", help="a second file with its target")
    report.add_argument("--settings", metavar="JSON", help="settings from an earlier report")
    report.add_argument(
        "--all-rows", action="store_true", help="do not sample the rows of a tall table"
    )
    report.add_argument("--rows", metavar="N", type=int, help="the size of that sample")
    reading_flags.add_to(report)
    report.set_defaults(run=_report)
    about = "Score new samples with a saved panel."
    predict = commands.add_parser("predict", help=about, description=about)
    predict.add_argument(
        "panel", metavar="PANEL", help="panel.json, from a report or the dashboard"
    )
    predict.add_argument("file", metavar="FILE", help="a table with the panel's columns")
    predict.add_argument("--out", metavar="CSV", type=Path, required=True, help="where calls go")
    predict.add_argument("--covariates", metavar="FILE", help="a second file with the covariates")
    predict.add_argument(
        "--times",
        metavar="TIME",
        nargs="+",
        default=(),
        help="for chances of surviving",
    )
    predict.set_defaults(run=_predict)
    return parser


def _report(options: argparse.Namespace) -> None:
    analysis, views = _analysis(options)
    options.out.mkdir(parents=True, exist_ok=True)
    _say(f"{sentences.size(analysis)}. {sentences.target(analysis)}")
    _say(*(note for note in analysis.data.notes if not note.is_open))
    _step("Weighting and cutting", analysis.features)
    if analysis.can_be_validated:
        _step("Validating", analysis.validation)
    panel = None
    if can_have_panel(analysis):
        panel = _step("Making a panel", lambda: PanelResults.of(analysis))
    stability = _step("Rerunning on subsamples", analysis.stability)
    try:
        tests = score_all(analysis, panel is not None)
    except DataError as error:
        if options.test:
            raise
        tests = ()
        _say(f"The test file is left out. {error}")
    compared = None
    try:
        compared = comparing.for_the_report(analysis, views)
    except DataError as error:
        _say(f"The comparison is left out. {error}")
    findings = Findings(analysis, stability, panel, tests, views.n_bars, compared)
    _step("Trying each answer", lambda: (findings.open_question, findings.decisions))
    inputs = options.file, options.labels, options.test, options.test_labels
    _say(*write_files(findings, options.out, inputs, _content))
    asked = (how_to_answer(note, reading_flags.spelled) for note in findings.open_questions)
    print(*asked, *findings.summary, *findings.details, *findings.caveats, sep="\n")


def _analysis(options: argparse.Namespace) -> tuple[Analysis, Views]:
    file = opened(options.file)
    draft = Draft.reopening(decode(file.content)) if is_project(file) else Draft(file)
    if options.labels:
        draft = replace(draft, labels=opened(options.labels))
    if options.settings:
        draft = draft.under(Settings.from_json(opened(options.settings).content))
    if chosen := reading_flags.chosen(options):
        reading = draft.reading
        if (
            draft.required_reading
            and chosen.get("target", draft.required_reading.target) != draft.required_reading.target
        ):
            reading = reading.aimed_at(chosen["target"])
        draft = replace(
            draft.read_as(reading.amended(**chosen)),
            needed_columns=tuple(Reading(**chosen).columns),
        )
    differences = draft.saved_settings.differences(draft.origin) if draft.saved_settings else []
    settings = draft.saved_settings or Settings()
    if options.rows is not None and options.rows < FEWEST_ROWS:
        raise DataError(f"--rows must be at least {FEWEST_ROWS}.")
    if options.test:  # there is only one test set
        settings = replace(settings, holdout=None)
    if options.all_rows or options.rows:
        settings = replace(settings, most_rows=None if options.all_rows else options.rows)
    analysis = _step("Reading", lambda: Loader().analysis(draft, settings))
    if draft.saved_project is not None:
        analysis = replace(analysis, test_files=draft.saved_project.files.for_testing)
    if not analysis.data.has_likely_target:
        raise DataError(
            "No column looks like an outcome. Name it with --target. The likeliest are "
            f"{listed(analysis.data.possible_targets)}."
        )
    _say(*differences)
    if options.test:
        labels = opened(options.test_labels) if options.test_labels else None
        analysis = replace(analysis, test_files=(opened(options.test), labels))
        _step("Reading the test file", lambda: second_table(analysis))
    elif options.test_labels:
        raise DataError("--test-labels belongs to a test file. Add --test.")
    return analysis, draft.saved_project.views if draft.saved_project else Views()


def _predict(options: argparse.Namespace) -> None:
    panel = load_panel(opened(options.panel))
    file = opened(options.file)
    covariates = opened(options.covariates) if options.covariates else None
    spare_inputs([options.out], [options.panel, options.file, options.covariates])
    calls, notes = _step(
        "Scoring", lambda: call_new_samples(panel, file, covariates, as_times(options.times))
    )
    options.out.write_bytes(csv_bytes(calls))
    _say(*panel.provenance_.sentences, *notes)
    print(f"Scored {counted(len(calls), 'sample')}.")


def _content(file: File) -> bytes:
    return _step(f"Writing {file.name}", file.content)


def _step(label: str, compute: Callable[[], T]) -> T:
    """A terminal shows the percentage as it grows. A log gets a line when the step is done."""

    def draw(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:<{len(label) + 6}}\r", end="", file=sys.stderr, flush=True)

    draw(label)
    try:
        with listening(lambda done: draw(f"{label}: {done:.0%}")):
            result = compute()
    finally:
        draw("")
    _say(f"{label}: done")
    return result


def _say(*messages: object) -> None:
    for message in messages:
        print(" ".join(str(message).split()), file=sys.stderr)


def _fail(message: object, status: int = 1) -> NoReturn:
    _say(f"relief-lab: {message}")
    sys.exit(status)
