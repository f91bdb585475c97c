"""A linear panel as a workbook with live formulas. Users' names appear only as text cells."""

from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter

from relief_core.export.tables import append_row, saved
from relief_core.prediction.calculator import TOO_LITTLE, Calculator
from relief_core.prediction.doubts import FAR, OFF_SCALE, TOO_LITTLE_TO_CALL
from relief_core.prediction.models.cox import Cox
from relief_core.prediction.models.linear import Linear
from relief_core.prediction.panel import Panel
from relief_core.prediction.provenance import Provenance
from relief_core.prediction.ranges import ENOUGH_ROWS, SHIFTED, SQUEEZED, USUAL
from relief_core.samples.encoding import as_text

N_ROWS = 200
_FIRST_TERM = 4  # a row of the Model sheet
_FIRST_SLOPE = 5  # a column of it
# The rows of the sheet Checks, which has a column for each feature. The codes run on downward.
_CHECKS = (
    "feature",
    "doubtful below",
    "doubtful above",
    "usual from",
    "usual to",
    "median of the samples",
    "is unusual",
    "is squeezed or shifted",
    "is on another scale",
    "warnings",
    "codes for a missing value",
)
_ROW = {name: row for row, name in enumerate(_CHECKS, 1)}
_NO_LIMIT = 1e300
_HOW = (
    "Type or paste one sample in each row of the sheet Samples. The results appear on its right.",
    "Use the units of the training data. A blank, text in place of a number, or an unknown "
    "category counts as average, and is pointed out. With too many of them there is no result.",
    "A value far from those in training is pointed out too, as is a column on another scale.",
    "Each feature is standardised, multiplied by its slope and added up, as the sheet Model shows.",
    "For more rows, copy the last row down in both Samples and Terms.",
)


def why_no_workbook(panel: Panel) -> str | None:
    steps = panel.calculator_.intake.steps
    if not isinstance(panel.calculator_.predictor.model, Linear):
        return "Only a linear panel can be written as formulas. Choose that model to get one."
    if steps.normaliser or steps.adjustment or steps.target_codes:
        return "Formulas cannot hold this panel's normalisation, adjustment or encoding."
    return None


def panel_workbook(panel: Panel) -> bytes:
    calculator = panel.calculator_
    book = Workbook()
    samples = book.active
    samples.title = "Samples"
    terms = book.create_sheet("Terms")
    _write_model(book.create_sheet("Model"), calculator)
    _write_checks(book.create_sheet("Checks"), calculator, panel.provenance_)
    about = book.create_sheet("How to use")
    n_features = len(calculator.names)
    classes = calculator.target.names
    results = (
        [*(f"probability of {name}" for name in classes), "call"]
        if classes
        else [calculator.target.prediction]
    )
    if isinstance(cox := calculator.predictor.model, Cox):
        results += [f"chance of surviving to time {n + 1}" for n in range(len(cox.usual_times))]
        _write_baseline(book.create_sheet("Times", 1), cox)
    known = panel.provenance_.units
    headings = [f"{name} ({known[name]})" if name in known else name for name in calculator.names]
    append_row(samples, ["id", *headings, *results, "check"], bold=True)
    sums = [f"sum for {name}" for name in classes] or ["sum"]
    sums += [f"weighted sum for {name}" for name in classes]
    sums += [f"lacks {name}" for name in calculator.names]
    sums += [f"number in {name}" for name in calculator.names]
    append_row(terms, [*calculator.names[calculator.predictor.matrix.sources], *sums], bold=True)
    for row in range(2, N_ROWS + 2):
        terms.append(_term_formulas(calculator, row))
        samples.append([None] * (1 + n_features) + _result_formulas(calculator, row))
    inputs = f"B2:{get_column_letter(1 + n_features)}{N_ROWS + 1}"
    shade = PatternFill("solid", bgColor="FFF8E1")
    samples.conditional_formatting.add(inputs, FormulaRule(["TRUE"], fill=shade))
    for line in [*panel.provenance_.sentences, *panel.provenance_.warnings.values(), *_HOW]:
        append_row(about, [line])
    for sheet in book:
        sheet.freeze_panes = "A2"
        sheet.sheet_format.defaultColWidth = 18
    return saved(book)


def _write_baseline(sheet: Any, cox: Cox) -> None:
    """The chosen times stand first, and then the table that they are looked up in."""
    append_row(sheet, ["type any time", "its hazard", None, "time", "cumulative hazard"], bold=True)
    last = len(cox.times) + 2
    for row, pair in enumerate(zip([0, *cox.times], [0, *cox.hazards], strict=True), 2):
        sheet[f"D{row}"], sheet[f"E{row}"] = pair
    for row, time in enumerate(cox.usual_times, 2):
        sheet[f"A{row}"] = time
        sheet[f"B{row}"] = (
            f'=IF(A{row}>D{last},"past the follow-up",LOOKUP(A{row},D2:D{last},E2:E{last}))'
        )


def _write_model(sheet: Any, calculator: Calculator) -> None:
    matrix = calculator.predictor.matrix
    linear = calculator.predictor.model
    assert isinstance(linear, Linear)
    outputs = [as_text(name) for name in calculator.target.names] or ["slope"]
    append_row(sheet, ["feature", "category", "mean", "scale", *outputs], bold=True)
    append_row(sheet, ["(intercept)", None, None, None, *linear.intercepts])
    append_row(
        sheet, ["(weight in the call)", None, None, None, *calculator.predictor.class_weights]
    )
    for term, (source, level) in enumerate(zip(matrix.sources, matrix.levels, strict=True)):
        is_number = np.isnan(level)
        category = None if is_number else calculator.intake.encoding.level_text(source, level)
        described = [category, matrix.means[term], matrix.scales[term] if is_number else None]
        append_row(sheet, [calculator.names[source], *described, *linear.slopes[term]])


def _write_checks(sheet: Any, calculator: Calculator, provenance: Provenance) -> None:
    """Write `Ranges.off_scale` as formulas, beside the limits that `Ranges.far` goes by."""
    ranges = calculator.ranges
    n_features = len(calculator.names)
    n_numeric = (~np.isnan(ranges.usual[0])).sum()
    append_row(sheet, [_CHECKS[0], *calculator.names], bold=True)
    for name in _CHECKS[1:]:
        append_row(sheet, [name, "; ".join(provenance.warnings) if name == "warnings" else None])
    for source in range(n_features):
        column = get_column_letter(source + 2)
        low, high, median, is_unusual, is_odd = (f"{column}{_ROW[name]}" for name in _CHECKS[3:8])
        letter = get_column_letter(_first_flag(calculator) + n_features + source)
        numbers = f"Terms!{letter}:{letter}"
        has_enough = f"COUNT({numbers})>={ENOUGH_ROWS}"
        span = f"PERCENTILE({numbers},{USUAL[1]})-PERCENTILE({numbers},{USUAL[0]})"
        is_squeezed = f"AND({has_enough},{span}<{SQUEEZED}*({high}-{low}))"
        is_shifted = f"MAX({low}-{median},{median}-{high})>{SHIFTED}*({high}-{low})"
        n_odd = f"SUM({_row_of_checks('is squeezed or shifted', n_features)})"
        ends = np.append(ranges.plausible[:, source], ranges.usual[:, source])
        cells = [
            *np.where(np.isnan(ends), np.tile([-_NO_LIMIT, _NO_LIMIT], 2), ends),
            f'=IFERROR(MEDIAN({numbers}),"")',
            f"=IF({has_enough},1*OR({median}<{low},{median}>{high}),0)",
            f"=IF(COUNT({numbers})>0,1*OR({is_squeezed},{is_shifted}),0)",
            f"=1*OR({is_unusual}=1,AND({is_odd}=1,2*{n_odd}>={n_numeric}))",
        ]
        codes = ranges.missing_codes(source, provenance.missing_codes)
        for row, value in [*enumerate(cells, 2), *enumerate(codes, len(_CHECKS))]:
            sheet.cell(row, source + 2, value)


def _row_of_checks(name: str, n_features: int) -> str:
    return f"Checks!$B${_ROW[name]}:${get_column_letter(n_features + 1)}${_ROW[name]}"


def _term_formulas(calculator: Calculator, row: int) -> list[str]:
    matrix = calculator.predictor.matrix
    formulas = []
    for term, source in enumerate(matrix.sources):
        cell = f"Samples!{get_column_letter(source + 2)}{row}"
        at = term + _FIRST_TERM
        if np.isnan(matrix.levels[term]):
            value = f"SIGN({cell})*LOG(1+ABS({cell}),2)" if calculator.intake.steps.log else cell
            known = f"({value}-Model!$C${at})/Model!$D${at}"
            blank = "0"
        else:
            known = f"1*{_matches(calculator, source, cell, f'Model!$B${at}')}"
            blank = f"Model!$C${at}"
        lacks = f"{get_column_letter(_first_flag(calculator) + source)}{row}"
        formulas.append(f"=IF({lacks}>0,{blank},{known})")
    last = _FIRST_TERM + len(formulas) - 1
    own = f"A{row}:{get_column_letter(len(formulas))}{row}"
    slopes = [get_column_letter(_FIRST_SLOPE + n) for n in range(calculator.target.n_outputs)]
    sums = [
        f"=Model!${c}$2+SUMPRODUCT(MMULT({own},Model!${c}${_FIRST_TERM}:${c}${last}))"
        for c in slopes
    ]
    weighted = [
        f"={get_column_letter(len(formulas) + 1 + n)}{row}+LN(Model!${c}$3)"
        for n, c in enumerate(slopes if calculator.target.has_classes else [])
    ]
    return formulas + sums + weighted + _flag_formulas(calculator, row) + _numbers(calculator, row)


def _numbers(calculator: Calculator, row: int) -> list[str]:
    """Return each numeric feature's value as it was read, or else empty text."""
    return [
        f'=IF({get_column_letter(_first_flag(calculator) + source)}{row}>0,"",'
        f"Samples!{get_column_letter(source + 2)}{row}+0)"
        if is_numeric
        else '=""'
        for source, is_numeric in enumerate(calculator.intake.steps.numeric)
    ]


def _first_flag(calculator: Calculator) -> int:
    """Return the column of the sheet Terms from which each feature has its flag."""
    n_outputs = calculator.target.n_outputs
    return 1 + len(calculator.predictor.matrix.sources) + n_outputs * (1 + (n_outputs > 1))


def _flag_formulas(calculator: Calculator, row: int) -> list[str]:
    """A feature without a usable value gets its share of the model."""
    matrix = calculator.predictor.matrix
    formulas = []
    edges = np.append(matrix.starts, len(matrix.sources)) + _FIRST_TERM
    for source, share in enumerate(calculator.importances.clip(1e-9)):
        column = get_column_letter(source + 2)
        cell = f"Samples!{column}{row}"
        is_known = f"COUNTIF(Checks!${column}${len(_CHECKS)}:${column}$999,{cell}+0)=0"
        if not np.isnan(matrix.levels[matrix.starts[source]]):
            levels = f"Model!$B${edges[source]}:$B${edges[source + 1] - 1}"
            is_known = f"SUMPRODUCT(1*{_matches(calculator, source, cell, levels)})>0"
        formulas.append(f'=IF(IFERROR(AND(TRIM({cell})<>"",{is_known}),FALSE),0,{share:.12f})')
    return formulas


def _matches(calculator: Calculator, source: int, cell: str, levels: str) -> str:
    names = calculator.intake.encoding.levels.get(source, [])
    if len({name.lower() for name in names}) < len(names):  # some differ only by case
        return f"EXACT(TRIM({cell}),{levels})"
    return f"EXACT(LOWER(TRIM({cell})),LOWER({levels}))"


def _result_formulas(calculator: Calculator, row: int) -> list[str]:
    def cells(first: int, count: int, at: object = row) -> str:
        return f"{get_column_letter(first)}{at}:{get_column_letter(first + count - 1)}{at}"

    matrix = calculator.predictor.matrix
    n_features = len(calculator.names)
    n_terms = len(matrix.sources)
    n_outputs = calculator.target.n_outputs
    own = [f"Terms!{get_column_letter(n_terms + 1 + n)}{row}" for n in range(n_outputs)]
    results = own
    inputs = cells(2, n_features)
    if calculator.target.has_classes:
        sums = f"Terms!{cells(n_terms + 1, n_outputs)}"
        results = [f"EXP({cell}-MAX({sums}))/SUMPRODUCT(EXP({sums}-MAX({sums})))" for cell in own]
        weighted = f"Terms!{cells(n_terms + n_outputs + 1, n_outputs)}"
        best = f"MATCH(MAX({weighted}),{weighted},0)"
        results.append(f"INDEX(Model!{cells(_FIRST_SLOPE, n_outputs, '$1')},{best})")
    if isinstance(cox := calculator.predictor.model, Cox):
        hazards = [f"Times!$B${n + 2}" for n in range(len(cox.usual_times))]
        results = [*own, *(f'IFERROR(EXP(-{cell}*EXP({own[0]})),"")' for cell in hazards)]
    lacking = f"SUM(Terms!{cells(_first_flag(calculator), n_features)})"
    too_little = f"{lacking}>={TOO_LITTLE:.9f}"
    results = [f'IF({too_little},"",{result})' for result in results]

    numbers = f"Terms!{cells(_first_flag(calculator) + n_features, n_features)}"
    below, above, off_scale = (
        _row_of_checks(name, n_features)
        for name in ("doubtful below", "doubtful above", "is on another scale")
    )
    is_far = f"(({numbers}<{below})+({numbers}>{above}))*(1-{off_scale})"
    odd = f'IF({lacking}>0,"; has text, a code for a missing value or an unknown category","")'
    warnings = f"Checks!$B${_ROW['warnings']}"
    blanks = f'IF(COUNTA({inputs})<{n_features},"; has blanks",{odd})'
    doubts = [
        f'IF({too_little},"; {TOO_LITTLE_TO_CALL}",{blanks})',
        _naming(OFF_SCALE, f"ISNUMBER({numbers})*{off_scale}", n_features),
        _naming(FAR, f"ISNUMBER({numbers})*{is_far}", n_features),
        f'IF({warnings}="","","; "&{warnings})',
    ]
    results.append(f"MID({'&'.join(doubts)},3,999)")
    return [f'=IF(COUNTA(A{row},{inputs})=0,"",{result})' for result in results]


def _naming(cause: str, marks: str, n_features: int) -> str:
    """Name the last of the features that are marked with a 1, and count the others."""
    names = _row_of_checks("feature", n_features)
    last = f"INDEX({names},SUMPRODUCT(MAX({marks}*COLUMN({names})))-1)"
    count = f"SUMPRODUCT({marks})"
    return f'IF({count}=0,"","; {cause}: "&{last}&IF({count}>1," and "&{count}-1&" more",""))'
