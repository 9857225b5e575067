from itertools import combinations, pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from deepthink.engine.errors import InputError
from deepthink.engine.modes.modes import mode_named, solved
from deepthink.engine.modes.solving.covers import smallest_covers
from deepthink.engine.modes.solving.dates import span
from deepthink.engine.modes.solving.graphs import Graph

NAMES = "abcde"
names = st.sampled_from(NAMES)
edges = st.sets(st.tuples(names, names), max_size=9).map(sorted)


def subsets(items):
    return [set(each) for size in range(len(items) + 1) for each in combinations(items, size)]


def as_sets(lists):
    return set(map(frozenset, lists))


@given(edges)
def test_cycles_and_order_agree_with_brute_force(links):
    graph = Graph(NAMES, links)
    walks = [
        each
        for size in range(1, 6)
        for each in permutations(NAMES, size)
        if set(pairwise(each)) <= set(links)
    ]
    cycles = [list(each) for each in walks if (each[-1], each[0]) in links and each[0] == min(each)]
    assert graph.cycles() == cycles
    stuck = {each[-1] for each in walks if any(each[0] in cycle for cycle in cycles)}
    order = graph.order()
    assert set(order) == set(NAMES) - stuck
    assert all(order.index(first) < order.index(second) for first, second in links if second in order)
    assert len(graph.longest_path()) == max((len(each) for each in walks if each[-1] in order), default=0)


@given(edges)
def test_dungs_semantics_agree_with_their_definitions(attacks):
    def attacked(chosen):
        return {target for attacker, target in attacks if attacker in chosen}

    def defended(chosen):
        return {each for each in NAMES if {a for a, target in attacks if target == each} <= attacked(chosen)}

    free = [each for each in subsets(NAMES) if not each & attacked(each)]
    admissible = [each for each in free if each <= defended(each)]
    complete = [each for each in free if each == defended(each)]
    arguments = [{"id": each, "claim": each, "attacks": sorted(attacked({each}))} for each in NAMES]
    found = solved("argumentation", {"arguments": arguments}).result
    assert as_sets(found["extensions"]["complete"]) == as_sets(complete)
    assert set(found["extensions"]["grounded"]) == min(complete, key=len)
    assert as_sets(found["extensions"]["preferred"]) == as_sets(
        a for a in admissible if not any(a < b for b in admissible)
    )
    assert as_sets(found["extensions"]["stable"]) == as_sets(
        each for each in free if each | attacked(each) == set(NAMES)
    )


def test_too_many_undecided_arguments_leave_only_the_grounded_extension():
    ring = [{"id": str(each), "claim": "So.", "attacks": [str((each + 1) % 20)]} for each in range(20)]
    solution = solved(
        "argumentation", {"arguments": [*ring, {"id": "free", "claim": "So.", "warrant": "As."}]}
    )
    assert solution.result["extensions"] == {"grounded": ["free"]} | dict.fromkeys(
        ("complete", "preferred", "stable")
    )
    assert "only the grounded" in solution.warnings[0]
    assert "free stands, but gives no grounds." in solution.findings


@given(
    st.fixed_dictionaries(dict.fromkeys(NAMES, st.sets(st.sampled_from("123456")))),
    st.lists(st.tuples(names, names), max_size=3),
)
def test_smallest_covers_agree_with_brute_force(sets, rivals):
    def worth(chosen):
        return len(set().union(*(sets[each] for each in chosen))), -len(chosen)

    allowed = [each for each in subsets(NAMES) if not any(a != b and {a, b} <= each for a, b in rivals)]
    best = max(map(worth, allowed))
    assert as_sets(smallest_covers(sets, rivals)) == as_sets(
        each for each in allowed if each and worth(each) == best
    )


def test_explanations_rank_by_coverage_then_parsimony():
    hypotheses = [
        {"name": "plot", "explains": ["x", "y"], "assumptions": ["Many kept quiet."]},
        {"name": "slip", "explains": ["x", "y"]},
        {"name": "storm", "explains": ["x", "y", "z"], "contradicted_by": ["calm"]},
        {"name": "rats", "explains": ["z"]},
    ]
    data = {"observations": ["x", "y", "z", "calm"], "hypotheses": hypotheses}
    found = solved("abductive", data).result
    assert found["ranking"] == ["slip", "plot", "rats", "storm"]
    assert (found["smallest_sets"][0], found["unexplained"]) == (["slip", "rats"], ["calm"])
    assert solved("abductive", data | {"weights": {"z": 5}}).result["best"] == ["rats"]


def facts(things):
    keys = st.tuples(st.sampled_from("rs"), st.sampled_from(things), st.sampled_from(things))
    return st.dictionaries(keys, st.sampled_from([True, True, False]), min_size=1, max_size=6)


@given(facts("abc"), facts("xyz"))
def test_the_best_analogy_is_the_best_of_all_mappings(source, target):
    def worth(mapping):
        images = {
            (name, mapping[a], mapping[b]): holds
            for (name, a, b), holds in source.items()
            if mapping[a] and mapping[b]
        }
        return sum(1 if target[each] == holds else -1 for each, holds in images.items() if each in target)

    sides = {"source": source, "target": target}
    data = {
        side: [{"name": n, "between": [a, b], "holds": h} for (n, a, b), h in sides[side].items()]
        for side in sides
    }
    found = solved("analogical", data).result
    best = max(
        worth(dict(zip("abc", each, strict=True))) for each in permutations([*"xyz", None, None, None], 3)
    )
    assert len(found["preserved"]) - len(found["broken"]) == best


def test_an_analogy_that_the_target_denies_is_flagged():
    data = mode_named("analogical").example
    denial = {"name": "resists", "between": ["wire", "charge"], "holds": False}
    solution = solved("analogical", data | {"target": [*data["target"], denial]})
    assert not solution.result["mapping_consistent"]
    assert solution.warnings == ["The analogy gives resists(wire, charge), which the target denies."]


def coded(units):
    segments = [
        {"codes": {str(coder): [each] for coder, each in enumerate(unit) if each != "."}} for unit in units
    ]
    return solved("analysis", {"segments": segments}).result


def test_agreement_has_its_textbook_values():
    assert coded(["yy"] * 20 + ["yn"] * 5 + ["ny"] * 10 + ["nn"] * 15)["cohen_kappa"] == approx(0.4)
    gaps = ["11.1", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", ".555", "..11", ".3.."]
    assert coded(gaps)["krippendorff_alpha"] == approx(0.743, abs=1e-3)
    assert coded(["aaa", "aab", "bbb", "abb"])["fleiss_kappa"] == approx(1 / 3)
    assert coded(["aa", "aa"])["cohen_kappa"] is None
    assert coded(["a", "b", "a"])["frequencies"] == {"a": 2, "b": 1}


@given(st.lists(st.text("abc", min_size=2, max_size=4), max_size=8))
def test_alpha_agrees_with_counting_pairs(units):
    units = [*units, "ab"]
    everything = "".join(units)
    within = sum(a != b and 1 / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    overall = sum(a != b for a, b in permutations(everything, 2)) / (len(everything) - 1)
    assert coded(units)["krippendorff_alpha"] == approx(1 - within / overall, abs=1e-9)


def test_synthesis_tells_a_mixed_source_from_a_contradiction():
    said = [("A", "x", "supports"), ("A", "x", "opposes"), ("A", "y", "supports"), ("B", "y", "opposes")]
    findings = [dict(zip(("source", "theme", "stance"), each, strict=True)) for each in said]
    found = solved("synthesis", {"sources": [*"ABC"], "themes": [*"xyz"], "findings": findings}).result
    assert found["themes"] == {"x": "mixed", "y": "contested", "z": "uncovered"}
    assert found["contradictions"] == [{"theme": "y", "supports": ["A"], "opposes": ["B"]}]
    assert (found["unused_sources"], found["fewest_sources"]) == (["C"], ["A"])


def test_the_suggested_questions_complete_a_critique():
    data = {"claims": [{"id": str(each), "text": "It is {so}."} for each in range(8)]}
    first = solved("critique", data)
    second = solved("critique", data | {"questions": first.result["suggested"]}).result
    assert not first.computed and len(first.result["missing_kinds"]) == 6
    assert second["missing_kinds"] == second["unexamined"] == second["suggested"] == []


def test_a_revision_leaves_later_steps_stale_until_they_are_revised():
    steps = [{"text": "a"}, {"text": "b"}, {"text": "c", "concludes": True}, {"text": "B", "revises": 2}]
    found = solved("sequential", {"steps": steps}).result
    assert (found["lines"], found["stale"], found["conclusions"]) == ({"main": [1, 4, 3]}, [3], [])
    found = solved("sequential", {"steps": [*steps, {"text": "C", "revises": 3, "concludes": True}]}).result
    assert (found["lines"], found["stale"], found["open_branches"]) == ({"main": [1, 4, 5]}, [], [])


def test_a_circle_does_not_ground_a_conclusion_that_also_touches_an_axiom():
    steps = [{"id": "x", "text": "x", "rests_on": ["a", "y"]}, {"id": "y", "text": "y", "rests_on": ["x"]}]
    found = solved("firstprinciples", {"principles": [{"id": "a", "text": "a"}], "steps": steps}).result
    assert (found["grounded"], found["cycles"], found["depth"]) == (False, [["x", "y"]], None)


def test_a_skipped_stage_and_an_ignored_constraint_are_found():
    stages = {
        "p": ("problem", []),
        "c": ("constraints", ["p"]),
        "m": ("model", ["p"]),
        "i": ("implementation", ["m"]),
    }
    entries = [
        {"id": name, "stage": stage, "text": name, "rests_on": on} for name, (stage, on) in stages.items()
    ]
    found = solved("shannon", {"entries": entries}).result
    assert (found["next_stage"], found["unsupported"], found["ignored_constraints"]) == (
        "proof",
        ["i"],
        ["c"],
    )


def test_eulers_polynomial_first_fails_at_forty():
    cases = [{"name": str(n), "values": {"n": n}} for n in range(42)]
    found = solved("inductive", {"rule": "prime(n^2 + n + 41)", "cases": cases}).result
    assert (found["counterexamples"], found["exceptions"]) == (["40", "41"], ["n >= 40"])


def test_a_case_that_cannot_decide_a_rule_counts_for_neither_side():
    values = [
        {"a": 1, "b": 2, "city": "New York"},
        {"a": 1, "b": 0, "city": "new york"},
        {"city": "New York"},
        {"city": "Rome"},
    ]
    found = solved(
        "inductive",
        {"when": "city = new_york", "rule": "a / b < 1", "cases": [{"values": each} for each in values]},
    ).result
    assert (found["supporting"], found["undetermined"], found["irrelevant"]) == (
        ["case 1"],
        ["case 2", "case 3"],
        ["case 4"],
    )


@given(st.dates(), st.dates())
def test_dates_keep_the_calendars_order(first, second):
    assert span(first.isoformat(), "date").is_before(span(second.isoformat(), "date")) == (first < second)
    assert not span(first.isoformat(), "date").is_before(span(first.year, "date"))


def test_history_finds_backward_and_broken_chains_and_anachronisms():
    events = [
        {"name": "a", "date": "1914-09", "sources": ["old"]},
        {"name": "b", "date": 1914, "causes": ["a"]},
        {"name": "c", "date": "1914-03", "causes": ["b"]},
        {"name": "ides", "date": "44 BC"},
    ]
    found = solved(
        "historical",
        {"events": events, "sources": [{"name": "old", "date": 1900}], "chains": [["ides", "a", "c"]]},
    ).result
    assert (found["backward"], found["broken"], found["anachronisms"]) == (
        [["a", "c"]],
        [["ides", "a"]],
        [["old", "a"]],
    )
    assert found["order"][0] == "ides" and not found["consistent"]


def test_a_copy_corroborates_nothing_and_inherits_a_bias():
    sources = [{"name": "court", "bias": ["king"]}, {"name": "copy", "copies": ["court"]}, {"name": "monk"}]
    events = [
        {"name": "victory", "date": 1, "actors": ["king"], "sources": ["court", "copy"]},
        {"name": "flood", "date": 2, "sources": ["court", "copy"]},
        {"name": "plague", "date": 3, "sources": ["copy", "monk"]},
        {"name": "miracle", "date": 4, "sources": ["court"], "denied_by": ["monk"]},
    ]
    found = solved("historical", {"events": events, "sources": sources}).result
    assert list(found["attestation"].values()) == [
        "interested only",
        "one witness",
        "corroborated",
        "disputed",
    ]
    assert [each["reliability"] for each in found["sources"].values()] == ["contested", "fair", "contested"]


def test_history_finds_periods_and_recurring_patterns():
    kinds = ["boom", "crash", "war", "boom", "crash"]
    events = [{"name": f"e{each}", "date": 1900 + 10 * each, "kind": kind} for each, kind in enumerate(kinds)]
    periods = [{"name": "early", "date": 1900, "until": 1915}, {"name": "late", "date": 1915, "until": 1930}]
    found = solved("historical", {"events": events, "periods": periods}).result
    assert found["patterns"] == [{"kinds": ["boom", "crash"], "from": ["e0", "e3"], "years_apart": 30}]
    assert found["periods"] == {"early": ["e0", "e1"], "late": ["e2", "e3"]}
    assert (found["outside_periods"], found["overlapping_periods"]) == (["e4"], [])


@pytest.mark.parametrize(
    ("mode", "data", "field"),
    [
        ("sequential", {"steps": [{"text": "a", "revises": 1}]}, "steps.0.revises"),
        ("historical", {"events": [{"name": "a", "date": "1900-02-29"}]}, "events.0.date"),
        ("historical", {"events": [{"name": "a", "date": 1, "causes": ["b"]}]}, "events.0.causes.0"),
        ("argumentation", {"arguments": [{"id": "a", "claim": "a"}] * 2}, "arguments.1.id"),
        ("inductive", {"rule": "hieght > 1", "cases": [{"values": {"height": 2}}]}, "rule"),
        ("inductive", {"rule": "f(x) > 1", "cases": [{"values": {"x": 2}}]}, "rule"),
        ("analysis", {"segments": [{"codes": {"me": ["b"]}}], "codebook": ["a"]}, "segments.0.codes.me.0"),
    ],
)
def test_bad_input_names_its_field(mode, data, field):
    with pytest.raises(InputError, match=rf"\({field}:"):
        solved(mode, data)
