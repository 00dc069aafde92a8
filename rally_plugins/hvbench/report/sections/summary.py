"""The start of the report, with the verdict or the conclusions, and its footer."""

from ...analysis.comparison import Analysis
from ..blocks import Blocks, BulletList, Paragraph, Restricted, Span, View
from ..sentences.summary import RATIO_DEFINITION, list_conclusions
from ..sentences.verdict import list_verdict_sentences

_MAX_EMPHASIZED_CONCLUSIONS = 3


def build_summary_section(analysis: Analysis) -> Blocks:
    """Yield the verdict, or the conclusions if there is no gate, and then the warnings."""
    if analysis.verdict:
        first, *rest = list_verdict_sentences(analysis, analysis.verdict)
        parts: list[str | Span] = [Span(first, "bold"), *(f" {sentence}" for sentence in rest)]
        yield Paragraph(parts, f"answer verdict {analysis.verdict.outcome}")
    else:
        conclusions = list_conclusions(analysis)
        for index, sentence in enumerate(conclusions):
            is_emphasized = index == 0 or len(conclusions) <= _MAX_EMPHASIZED_CONCLUSIONS
            yield Paragraph(sentence, "answer" if is_emphasized else "")
    yield BulletList([*analysis.stand_ins, *analysis.warnings], "warnings")


def build_footer_section(analysis: Analysis) -> Blocks:
    """Yield the definition of a ratio, which HTML has in a caption, and the embedded page's export command."""
    yield Restricted(View.TEXT, [Paragraph(RATIO_DEFINITION)])
    command = Span("rally task export --type hvbench-html --to report.html", "code")
    hint = Paragraph(["For each cipher's detail, the raw samples and a factorial analysis, run ", command, "."])
    yield Restricted(View.EMBEDDED_HTML, [hint])
