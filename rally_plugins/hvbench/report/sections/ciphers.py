"""The encryption studies' details: a subsection for each cipher in HTML, and combined tables in text."""

import functools
from dataclasses import replace

from ...analysis.comparison import Analysis
from ..blocks import Blocks, Figure, Heading, Paragraph, Restricted, SideBySide, View
from .cipher_tables import build_cpu_cost_table, build_statistics_tables, iter_best_targets
lazy from ..plots.samples import SamplePlotter

_MAX_SUBSECTIONS = 40
_MAX_HTML_ROWS = 60


def build_cipher_section(analysis: Analysis) -> Blocks:
    """Yield each cipher's statistics and CPU cost."""
    yield Restricted(View.FULL_TEXT, _build_combined_blocks(analysis))
    if analysis.compared:
        yield Restricted(View.STANDALONE_HTML, _build_subsections(analysis))


def build_other_cpu_cost_section(analysis: Analysis) -> Blocks:
    """Yield the CPU cost of the cases that belong to no cipher's subsection."""
    yield Restricted(View.HTML, _build_other_cpu_cost_blocks(analysis))


def _collect_cost_algorithms(analysis: Analysis) -> set[str | int | None]:
    return {cost.scope.get("algorithm") for cost in analysis.answers.cpu_costs}


def _build_combined_blocks(analysis: Analysis) -> Blocks:
    yield from build_statistics_tables(analysis, analysis.answers.ciphers)
    yield build_cpu_cost_table(analysis, _collect_cost_algorithms(analysis))


def _build_other_cpu_cost_blocks(analysis: Analysis) -> Blocks:
    cipher_algorithms = {cipher.algorithm for cipher in analysis.answers.ciphers}
    yield build_cpu_cost_table(analysis, _collect_cost_algorithms(analysis) - cipher_algorithms)


def _build_subsections(analysis: Analysis) -> Blocks:
    if not analysis.answers.ciphers:
        return
    yield Heading("Each cipher")
    plotter = SamplePlotter(analysis)
    for cipher in analysis.answers.ciphers[:_MAX_SUBSECTIONS]:
        yield Heading(str(cipher.algorithm), level=3)
        best_targets = iter_best_targets(analysis, cipher)
        yield Paragraph(" ".join(f"Best on {metric.title}: {text}." for metric, text in best_targets))
        yield Figure(functools.partial(plotter.draw_samples, cipher.algorithm))
        tables = [*build_statistics_tables(analysis, [cipher]), build_cpu_cost_table(analysis, {cipher.algorithm})]
        yield SideBySide([replace(table, max_html_rows=_MAX_HTML_ROWS) for table in tables])
