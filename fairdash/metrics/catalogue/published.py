"""The wider catalogue of published measures, which the All measures page shows."""

from fairdash.metrics.catalogue import errors, individuals, scores, selection

METRICS = (*selection.METRICS, *errors.METRICS, *scores.METRICS, *individuals.METRICS)
