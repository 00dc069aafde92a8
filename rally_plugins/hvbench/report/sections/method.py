"""The measurement method of each run."""

import datetime

from ...analysis.comparison import Analysis
from ...formatting import format_count
from ...model.records import Results, Run
from ..blocks import Blocks, Heading, Paragraph, Restricted, View
from ..numbers import format_duration

_METHOD_NOTE = (
    "Every cipher gave its known answer in a guest before it was timed there. A guest's figure is its total time over "
    "its total work. Intervals come from the spread between guests, not between samples; guests of one round are "
    "paired."
)


def build_method_section(analysis: Analysis) -> Blocks:
    """Yield a paragraph for each run, and how its samples are aggregated."""
    if analysis.runs:
        paragraphs = [Paragraph(_describe_run(results)) for results in analysis.runs]
        yield Restricted(View.HTML, [Heading("How it was measured"), *paragraphs, Paragraph(_METHOD_NOTE)])


def _describe_run(results: Results) -> str:
    run = results.run
    started = datetime.datetime.fromtimestamp(run.started, datetime.UTC)
    return (
        f"Run {run.id}, by hvbench {run.version} on {started:%Y-%m-%d at %H:%M} UTC: "
        f"{format_count(len(results.rounds), 'round')} of fresh guests, each of which {_describe_procedure(run)}."
    )


def _describe_procedure(run: Run) -> str:
    units = {case.unit for case in run.cases}
    if "guest" in units:
        return "was timed as it was created and deleted"
    if "migration" in units:
        return "was live-migrated once as it worked"
    duration = format_duration(run.method.hold_seconds or run.method.slice_seconds)
    if "file" in units:
        duration += " or a whole file"
    cases, passes = format_count(len(run.cases), "case"), format_count(run.method.passes, "time")
    return f"visited {cases} at least {passes} for {duration}, in shuffled order"
