"""hvbench's part of Rally's report."""

from typing import Any

from rally.common.plugin import plugin
from rally.task.processing import charts

from .iteration_output import ROUND_CHART, SUMMARY_CHART, decode_record, escape_for_script, extract_results
lazy from ..analysis.comparison import compare_runs
lazy from ..report import render_html


@plugin.configure(name=SUMMARY_CHART)
class SummaryChart(charts.OutputChart):
    """The comparison over all rounds of an hvbench workload."""

    widget = "EmbedChart"

    def add_iteration(self, iteration: Any) -> None:
        """Additive data can only be numbers, so the records are read from the workload's iterations."""

    def render(self) -> dict[str, Any]:
        """Return the report of the workload as an embedded page."""
        page = render_html(compare_runs(extract_results(self._workload["data"])), embedded=True)
        return {"title": "", "description": "", "widget": self.widget, "data": {"source": None, "embedded": page}}


@plugin.configure(name=ROUND_CHART)
class RoundChart(charts.OutputChart):
    """The guests of one hvbench round. The round's raw samples stay in the task's JSON."""

    widget = "Table"

    @classmethod
    def render_complete_data(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Return the table of one round's guests."""
        rows = [
            [
                guest.target,
                guest.id,
                guest.host,
                guest.placement,
                guest.facts.get("hypervisor", ""),
                str(sum(sample.counted for series in guest.series for sample in series.samples)),
                guest.error or played.error,
            ]
            for played in decode_record(data["data"]).rounds[-1:]
            for guest in played.guests
        ]
        columns = ["Target", "Guest", "Host", "Placement", "Hypervisor", "Samples", "Error"]
        table = {"cols": columns, "rows": [[escape_for_script(cell) for cell in row] for row in rows]}
        return {"title": data["title"], "widget": cls.widget, "data": table}
