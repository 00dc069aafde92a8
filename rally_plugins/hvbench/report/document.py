"""The report's outline, which text, Markdown and HTML share."""

from collections.abc import Callable

from ..analysis.comparison import Analysis
from ..analysis.effects import Effects
from .blocks import Blocks, Document, View, select_blocks
from .sections import (
    cases,
    ciphers,
    density,
    deployment,
    effects,
    gate,
    isolation,
    levels,
    method,
    migration,
    overview,
    summary,
    targets,
    utilisation,
)

SECTIONS: tuple[Callable[[Analysis], Blocks], ...] = (
    summary.build_summary_section,
    gate.build_gate_section,
    density.build_service_level_section,
    isolation.build_latency_section,
    deployment.build_deployment_section,
    levels.build_transfer_section,
    migration.build_migration_section,
    density.build_curve_section,
    isolation.build_latency_plot_section,
    density.build_throughput_section,
    overview.build_overview_section,
    ciphers.build_cipher_section,
    cases.build_case_section,
    ciphers.build_other_cpu_cost_section,
    levels.build_single_target_section,
    effects.build_effects_section,
    utilisation.build_utilisation_section,
    targets.build_target_section,
    method.build_method_section,
    summary.build_footer_section,
)
"""In the order of the report. A section yields nothing for an analysis that it does not apply to."""


def build_document(analysis: Analysis, view: View) -> Document:
    """Return `view` of the report of `analysis`."""
    blocks = (block for build_section in SECTIONS for block in build_section(analysis))
    return Document(analysis.title, list(select_blocks(blocks, view)))


def build_effects_document(model: Effects, view: View) -> Document:
    """Return `view` of the report of `hvbench effects`."""
    return Document("Factorial analysis", list(select_blocks(effects.build_effects_report(model), view)))
