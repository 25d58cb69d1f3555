"""An outsider, who knows everyone's groups and nothing of how withholding works, attacks what is published."""

import io
import itertools
import json
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fairdash import Audit, InputError
from fairdash.data.roles.segments import read_segments
from fairdash.engine.batch import compute, open_context
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.report import report_document
from fairdash.export.publication.publishing import publishable_result
from fairdash.export.publication.sums import Sums
from fairdash.export.verification.verify import verify
from fairdash.export.workbook import workbook
from fairdash.metrics.registry import METRICS
from tests.common.studies import ATTRIBUTE, build, features, some_pairs

THRESHOLD = 10
QUICK = [metric.key for metric in METRICS if metric.pace == "quick" and not metric.fitted]
SOME = ["positive_rate", "mean_score", "scoring_rate", "stratified_difference", "calibration_gap"]


def equations(saved, data):
    """For each result, the sets of rows over which the file gives its sum. Any figure is taken to give its groups'."""
    none = np.full(len(data), -1)
    decision, outcome = (none if column is None else column for column in (data.decision, data.outcome))
    scored = np.zeros(len(data), bool) if data.score is None else ~np.isnan(data.score)
    judged = (decision >= 0) & (outcome >= 0)
    by_outcome = [("decision", judged & (outcome == value)) for value in (0, 1)]
    by_decision = [("outcome", judged & (decision == value)) for value in (0, 1)]
    segments, sets = {one.column: one for one in read_segments(data)}, defaultdict(list)
    for row in (*saved["results"], *saved.get("supporting", ())):
        scope, name = row.get("scope", {}), f"{row['metric']} {row['form']}"
        if not row["attribute"] or row["metric"] == "unknown" or not set(scope) <= set(segments):
            continue
        if row["value"] is None and row.get("count") is None:
            continue
        grouping = data.attribute(row["attribute"])
        within = np.ones(len(data), bool)
        for column, label in scope.items():
            within &= segments[column].codes == segments[column].labels.index(label)
        if re.search("true_pos|false_|precision|equal|predictive", name):
            layers = [*by_outcome, *by_decision]
        elif re.search("scor|percent", name):
            layers = [("median" if "scoring" in name else "score", scored)]
        else:
            layers = [("decision", decision >= 0)]
        if re.search("strat", name):
            layers = [
                (result, rows & (data.strata.codes == code))
                for result, rows in layers
                for code in set(data.strata.codes)
            ]
        other = row.get("compared_with") or grouping.labels[grouping.reference]
        groups = {row["group"], other} & set(grouping.labels) if row["group"] else grouping.labels
        for group, (result, rows) in itertools.product(groups, layers):
            sets[result].append((grouping.codes == grouping.labels.index(group)) & within & rows)
    if any(re.search(r"\d of [\d,]+ \w+ \(", sentence) for sentence in saved["input"]["set_up"]):
        sets["decision"].append(decision >= 0)
    if "median" in sets:
        sets["median"].append(scored)
    return sets


def exposed(sets, people):
    """The size of a set of too few people on whom some combination of the sums rests, if there is one."""
    system = np.unique(np.array(sets), axis=0)
    kinds, kind_of = np.unique(system, axis=1, return_inverse=True)
    sizes = np.bincount(kind_of.ravel(), people)
    projection = np.linalg.pinv(kinds.astype(float), rtol=1e-9) @ kinds
    small = [kind for kind in range(len(sizes)) if sizes[kind] < THRESHOLD and projection[kind, kind] > 1e-9]
    waiting = [[place] for place in range(len(small))]
    while waiting:
        places = waiting.pop()
        chosen = [small[place] for place in places]
        if (size := sizes[chosen].sum()) < THRESHOLD:
            if np.linalg.eigvalsh(projection[np.ix_(chosen, chosen)])[-1] > 1 - 1e-9:
                return int(size)
            waiting += [[*places, more] for more in range(places[-1] + 1, len(small)) if len(places) < 3]
    return None


def leaks(audit, data):
    people = np.ones(len(data)) if data.counts is None else data.counts
    found = {result: exposed(sets, people) for result, sets in equations(json.loads(audit.to_json()), data).items()}
    return {result: size for result, size in found.items() if size}


def attack(source, plan, only=QUICK):
    with open_context(source, plan) as context:
        audit = compute(context, only)
    published = publishable_result(audit)
    assert published.details == () and leaks(published, context.data) == {}
    return audit, published, context


def check_that_other_formats_hold_no_more(audit, published):
    audit = replace(audit, plan=published.plan)
    rows = published.with_supporting().results
    sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(workbook(audit)), read_only=True)]
    figures = {row[5] for sheet in sheets if sheet[0][:2] == ("Measure", "Variant") for row in sheet[1:]}
    assert {f"{value:.9g}" for value in figures - {None}} <= {
        f"{row.value:.9g}" for row in rows if row.value is not None
    }
    documents = repr((brief_document(audit), report_document(audit)))
    assert documents == repr((brief_document(published), report_document(published)))
    counts = {
        (hits, row.n)
        for row in rows
        if (count := row.extra.get("count")) is not None
        for hits in (count, row.n - count)
    }
    assert {(int(hits), int(n)) for hits, n in re.findall(r"(?<![\d,])(\d+) of (\d\d+)(?![\d,])", documents)} <= counts


def with_few_people(study):
    """A tiny group, one person of unknown group, and an attribute that all but restates a group."""
    table = study.table
    if ATTRIBUTE in table and len(table) == len(study.group):
        table[ATTRIBUTE] = ["Isle"] * 3 + [""] + table[ATTRIBUTE].tolist()[4:]
        study.protect("island", np.where((study.group == 1) | (np.arange(len(table)) % 450 == 9), "Inner", "Outer"))
    return study


@pytest.mark.parametrize(
    "wanted",
    [
        *some_pairs(4),
        *(pytest.param(one, marks=pytest.mark.slow) for one in [*zip(features()), *some_pairs(16)[4:]]),
    ],
    ids="+".join,
)
def test_nobody_is_given_away_under_the_plans_of_the_common_checks(wanted, tmp_path):
    try:
        audit, published, context = attack(*with_few_people(build(wanted, "favourable")).write(tmp_path))
    except InputError as refusal:
        pytest.skip(str(refusal))
    check_that_other_formats_hold_no_more(audit, published)
    found = verify(Audit.from_json(published.to_json()), context)
    assert found.summary[0] == "The result stands.", found.sentences


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6))])
def test_nested_segments_crossed_attributes_and_a_lone_unknown_give_nobody_away(seed):
    draw, size = np.random.default_rng(seed), 700
    people = pd.DataFrame({"race": draw.choice(list("ABCDE"), size, p=[0.45, 0.3, 0.19, 0.05, 0.01])})
    people["sex"], people["job"] = (
        draw.choice(["F", "M"], size),
        draw.choice(list("wxyz"), size, p=[0.5, 0.3, 0.19, 0.01]),
    )
    people["unit"] = people.job.map({"w": "Shop", "x": "Shop", "y": "Yard", "z": "Yard"})
    people["score"], people["good"] = (
        draw.random(size).round(3),
        draw.choice(["0", "1", ""], size, p=[0.5, 0.498, 0.002]),
    )
    people.loc[0, "race"] = ""
    plan = {
        "protected": ["race", "sex"],
        "positive_is": "favourable",
        "intersections": [["race", "sex"]],
        "score": {"column": "score", "cutoff": 0.5},
        "outcome": {"column": "good", "positive": ["1"]},
        "segments": {"by": ["job", "unit"]},
        "strata": ["unit"],
    }
    audit, published, context = attack(people, plan, SOME)
    assert "decision" in leaks(audit, context.data)
    shown = {(row.attribute, row.group, row.key.scope) for row in published.select("positive_rate", scope=...) if row.n}
    assert {("race", group, ()) for group in "ABC"} | {("sex", "F", ()), ("race", "B", (("job", "w"),))} <= shown


@pytest.mark.parametrize("name", [pytest.param("decisions", marks=pytest.mark.slow), "amounts"])
def test_nothing_published_depends_on_a_lone_person_of_unknown_group(people, audit_of, name):
    def published(score, good):
        frame = people[people.region != "Isle"].reset_index(drop=True)
        frame.loc[0, ["region", "sex", "score", "good"]] = ["", "", score, good]
        saved = json.loads(publishable_result(audit_of(frame, name)).to_json())
        # The median is everyone's, and how many findings are withheld is told so that none goes in silence.
        return [row for row in saved["results"] if "scoring" not in f"{row['metric']}{row['form']}"], saved["input"]

    assert published(0.45, 0) == published(0.55, 1)


def test_the_bound_never_admits_sums_that_a_search_can_break():
    draw, admitted = np.random.default_rng(0), 0
    for _ in range(300):
        people = draw.choice([1, 2, 4, 7, 12, 40], 7)
        sets = draw.random((draw.integers(1, 5), 7)) < 0.5
        sums = Sums.of_none(people)
        for members in sets:
            sums = sums.with_sum(members)
        if sums.rest_on_at_least(THRESHOLD):
            admitted += 1
            few = (list(some) for size in range(1, 8) for some in itertools.combinations(range(7), size))
            ranks = {np.linalg.matrix_rank(np.delete(sets, some, 1)) for some in few if people[some].sum() < THRESHOLD}
            assert ranks <= {np.linalg.matrix_rank(sets)}
    assert 50 < admitted < 250
