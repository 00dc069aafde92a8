"""The full report, from Rally's database."""

from pathlib import Path
from typing import Any

from rally import exceptions
from rally.task import exporter

from ..errors import InputError
from .iteration_output import SCENARIO, extract_results
lazy from ..analysis.comparison import compare_runs
lazy from ..report import render_html


@exporter.configure("hvbench-html")
class FullReport(exporter.TaskExporter):
    """Write hvbench's full report as one self-contained web page."""

    def generate(self) -> dict[str, Any]:
        """Export the hvbench runs of the selected Rally tasks."""
        workloads = (each for task in self.tasks_results for part in task["subtasks"] for each in part["workloads"])
        runs = extract_results(
            iteration for each in workloads if each["name"] == SCENARIO for iteration in each["data"]
        )
        try:
            if not runs:
                raise InputError(f"these tasks hold no round of {SCENARIO}")
            page = render_html(compare_runs(runs))
        except InputError as error:
            raise exceptions.RallyException(str(error)) from None
        # Rally writes the file in the locale's encoding.
        page = page.encode("ascii", "xmlcharrefreplace").decode()
        if not self.output_destination:
            return {"print": page}
        return {"files": {self.output_destination: page}, "open": Path(self.output_destination).absolute().as_uri()}
