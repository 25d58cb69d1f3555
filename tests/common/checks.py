"""What must hold of every audit, whatever its plan combines."""

import math
import zlib

import pytest

from fairdash import Audit
from fairdash.engine.batch import compute, open_context
from fairdash.errors import InputError
from fairdash.export.documents.brief import brief_document
from fairdash.export.verification.verify import verify
from fairdash.metrics import registry
from fairdash.views.contents import SECTIONS
from fairdash.views.overview.answer import leading
from fairdash.views.overview.compare import COMPARE
from fairdash.views.overview.comparisons import picture
from tests.common.studies import ATTRIBUTE, DIRECTIONS, build

MEASURES = [metric.key for metric in registry.METRICS if metric.pace == "quick"] + ["hidden_subgroup"]
# Half of an audit's time goes on the catalogue and on sweeping the cutoff, so there are too many pairs for those.
_COSTLY = {key for section in SECTIONS if section.page in ("all_measures", "thresholds") for key in section.metrics}
FOR_PAIRS = [key for key in MEASURES if key not in _COSTLY - {"tail_difference"}]
REFUSED = {
    ("column_for_each_group", "numeric_outcome"): "does not say which people had which outcome",
    ("column_for_each_group", "outcome"): "does not say which people had which outcome",
    ("count_table", "numeric_outcome"): "does not say which people had which outcome",
    ("count_table", "outcome"): "does not say which people had which outcome",
    ("local_law_144", "probabilities"): "need each person's recorded category",
}
"""Pairs that cannot be audited, each with words of its reason."""


def audit_of(study, folder, *, shuffled=False, only=MEASURES):
    with open_context(*study.write(folder, shuffled=shuffled)) as context:
        return compute(context, only), context


def check_the_first_finding(audit, study):
    first = audit.findings[0]
    assert (first.kind, first.attribute, first.group) == ("clear gap", ATTRIBUTE, study.harmed), first.text
    assert first.compared_with in study.names and first.compared_with != study.harmed, first.text
    for comparison in first.comparisons[:1]:
        assert comparison.first.group == study.harmed and comparison.harm.low > 0, first.text


def check_what_is_shown(audit):
    assert picture(audit, leading(audit.findings))
    assert brief_document(audit).chapters
    for section in (COMPARE, *SECTIONS):
        section.blocks(audit)
    assert not {key for row in audit.results for key in row.extra} - set(registry.FURTHER_KEYS)


def conclusions(audit, study):
    """Who clearly fares worse, with the planted groups known by their place and not by their name."""
    found = [finding for finding in audit.findings if finding.kind == "clear gap" and finding.attribute == ATTRIBUTE]
    return {study.names.index(finding.group) for finding in found if finding.group in study.names}


def check_combination(wanted, folder, only=MEASURES):
    """Audit it, and then again the other way round, under other names and in another order. Gives any refusal."""
    first = zlib.crc32(" ".join(wanted).encode()) % 2
    study, twin = build(wanted, DIRECTIONS[first]), build(wanted, DIRECTIONS[1 - first], renamed=True)
    try:
        audit, context = audit_of(study, folder / "study", only=only)
    except InputError as refusal:
        with pytest.raises(InputError):
            audit_of(twin, folder / "twin", shuffled=True, only=only)
        return str(refusal)
    check_the_first_finding(audit, study)
    check_what_is_shown(audit)
    verification = verify(Audit.from_json(audit.to_json()), context)
    assert verification.stands, verification.sentences
    other, _ = audit_of(twin, folder / "twin", shuffled=True, only=only)
    check_the_first_finding(other, twin)
    assert conclusions(other, twin) == conclusions(audit, study)
    return None


def check_pair(pair, folder):
    refusal = check_combination(pair, folder, FOR_PAIRS)
    assert REFUSED[pair] in (refusal or "") if pair in REFUSED else refusal is None


def differences(audit, other):
    """The figures that two audits do not share."""

    def fields(row):
        further = {key: value for key, value in row.extra.items() if key != "row"}  # A row's number is its place.
        return {"value": row.value, "low": row.low, "high": row.high, "p": row.p, "n": row.n, **further}

    own, others = ({str(row.key): fields(row) for row in each.results} for each in (audit, other))
    shared = own.keys() & others.keys()
    return sorted(own.keys() ^ others.keys()) + [
        f"{key}: {name} {value} and {others[key].get(name)}"
        for key in sorted(shared)
        for name, value in own[key].items()
        if not _agree(value, others[key].get(name))
    ]


def _agree(value, other):
    are_numbers = isinstance(value, float) and isinstance(other, float)
    return math.isclose(value, other, rel_tol=1e-6, abs_tol=1e-9) if are_numbers else value == other
