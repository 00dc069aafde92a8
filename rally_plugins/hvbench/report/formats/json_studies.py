"""The encryption studies' part of the JSON output."""

from ...analysis.studies.answers import Answers, CipherAnswers


def serialize_studies(studies: Answers) -> dict[str, object]:
    """Return the value of the key `studies`."""
    return {
        "headlines": [
            {
                "metric": headline.metric,
                "target": headline.target,
                "encrypt": headline.encrypt,
                "decrypt": headline.decrypt,
                "mean": headline.mean,
            }
            for headline in studies.headlines
        ],
        "ciphers": [_serialize_cipher(cipher) for cipher in studies.ciphers],
        "cpu_costs": [
            {
                "metric": cost.metric,
                "scope": cost.scope,
                "target": cost.target,
                "seconds_per_gib": cost.seconds_per_gib,
                "of": cost.of,
                "fitted": cost.fitted,
            }
            for cost in studies.cpu_costs
        ],
    }


def _serialize_cipher(cipher: CipherAnswers) -> dict[str, object]:
    return {
        "algorithm": cipher.algorithm,
        "suits": [{"metric": best.metric, "target": best.target, "leaders": best.leaders} for best in cipher.suits],
        "spreads": [
            {
                "metric": spread.metric,
                "operation": spread.operation,
                "unit": spread.unit,
                "target": spread.target,
                "cases": spread.cases,
                "mean": spread.mean,
                "deviation": spread.deviation,
            }
            for spread in cipher.spreads
        ],
        "correlations": [
            {
                "metric": correlation.metric,
                "targets": correlation.targets,
                "operations": correlation.operations,
                "cases": correlation.cases,
                "r": correlation.r,
            }
            for correlation in cipher.correlations
        ],
        "steps": [
            {
                "metric": step.metric,
                "factors": step.factors,
                "before": step.before,
                "after": step.after,
                "target": step.target,
                "pairs": step.pairs,
                "ratio": step.ratio,
                "low": step.low,
                "high": step.high,
            }
            for step in cipher.steps
        ],
    }
