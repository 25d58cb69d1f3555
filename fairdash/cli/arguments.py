"""The command line's grammar. It imports nothing heavy, so that help is instant."""

import argparse
from typing import NoReturn


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: str) -> None:
        # An abbreviation that works today would stop working when a flag is added.
        super().__init__(allow_abbrev=False, **settings)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"fairdash: {message}. See `{self.prog} --help`.\n")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"“{text}” is not a port number")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fairdash",
        description="Evidence about how an algorithm treats protected groups. With no command, starts the dashboard.",
        epilog="Exit status: 0 done; 1 a difference was found or a limit passed; 2 bad input; 3 a limit is unsettled.",
    )
    parser.add_argument("--port", type=_port, help="the dashboard's port (default 8501)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    audit = commands.add_parser("audit", help="audit a file and print a summary")
    _add_data_and_plan(audit)
    audit.add_argument("--only", metavar="METRIC,...", help="compute just these measures")
    audit.add_argument("--all", action="store_true", help="also compute the measures that are on request")
    audit.add_argument("--check", action="store_true", help="exit 0 if all limits are met, 1 if one is not, else 3")
    audit.add_argument("--pool", action="store_true", help="merge groups too small to publish, not withhold them")
    audit.add_argument("--engine", choices=["duckdb"], help="group the file in DuckDB, whatever its size")
    outputs = audit.add_argument_group("files to write")
    outputs.add_argument("--case", metavar="OUT.fairdash", help="every input file, the plan and the result")
    outputs.add_argument("--json", metavar="OUT", help="the result, which can be reopened and verified")
    outputs.add_argument("--public-json", metavar="OUT", help="the result to publish (threshold 10 by default)")
    outputs.add_argument("--pdf", metavar="OUT", help="the full report")
    outputs.add_argument("--brief", metavar="OUT", help="the short report, as a PDF")
    outputs.add_argument("--docx", metavar="OUT", help="the full report, as a Word file")
    outputs.add_argument("--brief-docx", metavar="OUT", help="the short report, as a Word file")
    outputs.add_argument("--font", metavar="FILE", help="a font for the report, for scripts that ours lack")
    outputs.add_argument("--xlsx", metavar="OUT", help="a workbook of every figure")
    outputs.add_argument("--charts", metavar="OUT", help="a zip of every chart")
    outputs.add_argument("--chart-format", choices=["pdf", "svg", "png"], default="pdf")
    outputs.add_argument("--chart-width", type=float, metavar="MM", help="default: the width of the report's text")
    outputs.add_argument("--residuals", metavar="OUT", help="a CSV of residualised scores")
    outputs.add_argument("--file-review", metavar="OUT", help="a workbook of adverse cases beside their comparators")

    verify = commands.add_parser("verify", help="recompute a case or a saved result, and say whether it stands")
    verify.add_argument("result", metavar="RESULT", help="a case file, or a saved result")
    verify.add_argument("file", metavar="FILE", nargs="?", help="a saved result's data")
    verify.add_argument("--model", metavar="FILE", help="the model or scored probe, if it is not beside the result")
    verify.add_argument(
        "--with",
        dest="further",
        metavar="FILE",
        action="append",
        default=[],
        help="a joined, stacked or survey file that is beside neither the result nor the data",
    )

    probe = commands.add_parser("probe", help="write swapped rows for the audited party to score")
    _add_data_and_plan(probe)
    probe.add_argument("--out", required=True, metavar="OUT")

    survey = commands.add_parser("survey", help="write a blank survey form about the features")
    _add_data_and_plan(survey)
    survey.add_argument("--out", required=True, metavar="OUT")

    repair = commands.add_parser("repair", help="look for a less discriminatory alternative")
    _add_data_and_plan(repair)
    repair.add_argument("--method", choices=["fairshap"], default="fairshap")
    repair.add_argument("--attribute", metavar="COLUMN", help="default: the first protected attribute")
    repair.add_argument("--threshold", type=float, help="the Shapley value above which a cell is edited (default 0.05)")
    repair.add_argument("--out", metavar="OUT", help="write the repaired training data as CSV")
    repair.add_argument("--json", metavar="OUT", help="write the result")

    commands.add_parser("measures", help="list the measures and their keys")
    return parser


def _add_data_and_plan(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help="CSV, Excel, Parquet, Stata, SPSS or SAS; or a case file")
    command.add_argument("--plan", metavar="PLAN", help="a plan file; the flags below add to it or override it")
    keys = command.add_argument_group("plan keys", "Lists may be repeated, or separated by commas or spaces.")
    for flag in ("--protected", "--features", "--categorical", "--strata"):
        keys.add_argument(flag, metavar="COLUMN", action="extend", nargs="+")
    for flag, meaning in (
        ("--controls", "legitimate factors, for the adjusted gap"),
        ("--segments", "repeat the audit within each value"),
    ):
        keys.add_argument(flag, metavar="COLUMN", action="extend", nargs="+", help=meaning)
    keys.add_argument("--period", choices=["month", "quarter", "year"], help="for a date among the segments")
    keys.add_argument("--cluster", metavar="COLUMN", help="shared by rows that are not independent, such as a person's")
    keys.add_argument("--weight", metavar="COLUMN", help="sampling weights")
    keys.add_argument("--identifier", metavar="COLUMN", help="names people in downloads")
    keys.add_argument("--positive-is", choices=["favourable", "adverse"], help="a positive decision, for the person")
    for flag in ("--score", "--decision", "--outcome", "--count"):
        keys.add_argument(flag, metavar="COLUMN")
    keys.add_argument("--cutoff", type=float)
    keys.add_argument("--unit", help="where the score is an amount, what it is measured in")
    keys.add_argument("--outcome-kind", choices=["numeric"], help="for an outcome that is a number, not a yes or no")
    keys.add_argument("--positive-when", choices=[">=", ">", "<=", "<"])
    for flag in ("--positive", "--negative"):
        keys.add_argument(flag, metavar="VALUE", action="extend", nargs="+", help="of the decision")
    for flag in ("--outcome-positive", "--outcome-negative"):
        keys.add_argument(flag, metavar="VALUE", action="extend", nargs="+")
    keys.add_argument("--reference", metavar="COLUMN=GROUP", action="append")
    keys.add_argument("--intersection", metavar="COLUMN,COLUMN", action="append")
    keys.add_argument("--model", metavar="FILE", help="an XGBoost or ONNX model")
    keys.add_argument("--probe", metavar="FILE", help="a scored probe file")
    keys.add_argument("--survey", metavar="FILE", help="a completed survey about the features")
    keys.add_argument("--suppress-below", type=int, metavar="N", help="withhold small cells from reports")
    keys.add_argument("--min-group-size", type=int, metavar="N")
    keys.add_argument("--seed", type=int, metavar="N")
