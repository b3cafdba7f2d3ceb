"""Verdicts and diagnoses of single answers. The expected values come from textbook formulas, Decimal and SciPy."""

import json
import pickle
import re
import time
from collections import defaultdict
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
import sympy
from marking_answers import labelled_answers
from random_models import one_unknown
from random_networks import discrete_network, linear_gaussian, two_unknowns
from random_quantities import any_quantity, independent_pair

import symbayes
from symbayes import marking
from symbayes.marking import phrases
from symbayes.marking.family_phrases import with_families_as_calls
from symbayes.marking.mistakes import MISTAKES
from symbayes.marking.read_tables import as_rows
from symbayes.marking.slips import Case
from symbayes.marking.spelling import plain

ROOT = Path(__file__).parents[1]
COIN = "theta ~ Beta(1, 3); k ~ Binomial(10, theta); observe k = 7"
PREAMBLE = re.compile(r"^(?:%|\\providecommand).*\n", re.MULTILINE)
BY_QUESTION = defaultdict(list)
for row in [*labelled_answers(), *labelled_answers(".wordy.txt")]:
    BY_QUESTION[row.model, row.question].append(row)


@cache
def solution_of(model):
    return symbayes.solve(model, ask=[])


@pytest.fixture
def unhurried(monkeypatch):
    """The limits are on the wall clock, and a busy machine must not fail a test of something else."""
    for name in ("examiner.SECONDS_TO_JUDGE", "examiner.SECONDS_WITH_DIAGNOSIS", "attempts.SECONDS_FOR_A_SLIP"):
        monkeypatch.setattr(f"symbayes.marking.{name}", 30)


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize(("model", "question"), BY_QUESTION, ids=lambda text: text[:24])
def test_invented_answers_get_their_labels(model, question):
    faults = []
    for row in BY_QUESTION[model, question]:
        mark = solution_of(model).check(question, row.answer)
        if mark.verdict != row.verdict or (row.mistake and row.mistake not in mark.mistakes):
            faults.append((row.answer, row.mistake or row.verdict, mark))
    assert not faults


def test_no_pattern_is_missed_for_want_of_its_cue(monkeypatch):
    rewritings = [phrases._PHRASES, with_families_as_calls, as_rows]
    answers = [row.answer for rows in BY_QUESTION.values() for row in rows if "\\" not in row.answer]
    with_cues = [[rewrite(plain(answer)) for answer in answers] for rewrite in rewritings[1:]]
    for rewrite in rewritings:
        monkeypatch.setattr(rewrite, "always", set(range(len(rewrite.rules))))
    assert [[rewrite(plain(answer)) for answer in answers] for rewrite in rewritings[1:]] == with_cues


def test_every_mistake_has_an_example_and_a_line_in_the_docs():
    names = {mistake.name for mistake in MISTAKES} | {"several-answers"}
    docs = (ROOT / "docs" / "marking.md").read_text(encoding="utf-8")
    assert names == {row.mistake for row in labelled_answers()} - {None}
    assert [name for name in names if f"`{name}`" not in docs] == []


def assert_that_each_printed_answer_passes(solution):
    for answer in [each for each in solution.answers if each.status != "unsolved"]:
        [record] = json.loads(answer.render("json", detail="answers"))["answers"]
        printed = list(record["answer"].values()) if record["answer"] else [record["reason"]]
        printed += [record["value"]] * isinstance(record["value"], str)
        printed += [answer.render(format, detail="answers") for format in ("text", "markdown", "latex")]
        for text in (PREAMBLE.sub("", each) for each in printed):
            assert solution.check(answer.question, text).verdict == "correct", (answer.question, text)


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize("path", sorted((ROOT / "derivations").rglob("*.toml")), ids=lambda path: path.stem)
def test_each_answer_as_we_print_it_passes(path):
    assert_that_each_printed_answer_passes(symbayes.load(path).solve())


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize(
    ("make", "seed"),
    [
        *[
            (one_unknown, seed)
            for seed in (65, 81, 105, 153, 161, 168, 177, 273, 321, 449, 520, 1041, 1104, 1265, 2025, 2105)
        ],
        *[(two_unknowns, seed) for seed in (36, 52, 92)],
        *[(any_quantity, seed) for seed in (85, 109)],
        *[(independent_pair, seed) for seed in (38, 134, 1238)],
        (discrete_network, 10),
        (linear_gaussian, 467),
    ],
)
def test_so_do_named_constants_held_sums_and_rounded_long_numbers(make, seed):
    case = make(seed)
    assert_that_each_printed_answer_passes(symbayes.solve(case.model, list(case.questions)))


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize(
    "model",
    [
        "t ~ Beta(a, b); x ~ Bernoulli(t)",
        "t ~ InverseGamma(a, b); x ~ Laplace(0, t)",
        "t ~ Pareto(shape=a, minimum=b); x ~ Uniform(0, t)",
    ],
)
def test_so_do_formulas_in_a_general_sample_and_each_slip_is_named(model):
    solution = symbayes.solve(f"given a, b, n; {model}; observe x[1..n]", ask=["posterior", "mle", "map", "eap"])
    assert_that_each_printed_answer_passes(solution)
    for question in ("posterior", "eap"):
        slips = marking.mistaken_answers(solution.solved, question)
        assert slips and all(each.name in solution.check(question, each.text).mistakes for each in slips)


@pytest.mark.usefixtures("unhurried")
def test_so_does_an_answer_longer_than_the_usual_limit():
    solution = symbayes.solve("given a, b, s; t ~ Gamma(a, rate=b); x ~ Poisson(t + s); observe x = 40", "variance")
    assert len(solution["variance"].render("latex", detail="answers")) > 4000
    assert_that_each_printed_answer_passes(solution)


def test_a_constant_that_is_given_a_wrong_value_does_not_pass():
    solution = symbayes.solve("given a, b, s; t ~ Gamma(a, rate=b); x ~ Poisson(t + s); observe x = 7", "posterior")
    printed = solution["posterior"].render(detail="answers")
    assert solution.check("posterior", printed).verdict == "correct"
    assert solution.check("posterior", printed.replace("Here Z = ", "Here Z = 1 + ")).cause == "ambiguous"


def test_a_dirichlet_that_is_too_long_to_print_can_be_typed_in_full():
    solution = solution_of(f"p ~ Dirichlet({[1] * 30}); c ~ Categorical(p); observe c = [1, 2, 2]")
    verdicts = [solution.check("posterior", f"Dirichlet({[2, k, *[1] * 28]})").verdict for k in (3, 2)]
    assert verdicts == ["correct", "incorrect"]


def test_only_the_sum_that_the_key_keeps_is_an_answer():
    solution = solution_of("n ~ Binomial(40, 1/2)")
    kept = "Σ_(n=0)^40 C(40, n) √n / 2^40"
    assert solution.check("E(sqrt(n))", kept).verdict == "correct"
    assert solution.check("E(sqrt(n))", f"2 {kept}").verdict == "incorrect"
    assert solution.check("E(n)", "Σ_(n=0)^40 C(40, n) n / 2^40").mistakes == ["unevaluated"]


@pytest.mark.parametrize(
    ("answer", "read_as"),
    [
        ("2,286", "2.286"),
        ("2.50", "2.50"),
        ("16/7 = 2,29", "16/7 = 2.29"),
        ("1,600/700", "1600/700"),
        ("229%", "2.29"),
        (r"\frac{3+13}{2+5}", "(3 + 13)/(2 + 5)"),
        ("2,500", "2.500"),  # wrong either way, and nearer the key than 2500
    ],
)
def test_the_reading_is_shown_back(answer, read_as):
    calls = solution_of("rate ~ Gamma(3, rate=2); y ~ Poisson(rate); observe y = [2, 0, 3, 5, 3]")
    assert calls.check("eap", answer).read_as == read_as


def test_an_unnamed_parameter_is_shown_back_with_its_name():
    calls = solution_of("rate ~ Gamma(3, scale=2); y ~ Poisson(rate); observe y = 1")
    assert "scale" in calls.check("posterior", "Gamma(4, 1.5)").read_as


def test_either_convention_passes_where_the_prior_is_another_family():
    flat = solution_of("mu ~ Flat; x ~ Normal(mu, sd=3); observe x = 10")
    verdicts = [flat.check("posterior", f"N(10, {spread})").verdict for spread in ("3", "9", "1/9", "81")]
    assert verdicts == ["correct", "correct", "incorrect", "incorrect"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(" ", "blank"), (None, "blank"), (float("nan"), "blank"), ("7/", "malformed"), ("7:12", "ambiguous")],
)
def test_an_unreadable_answer_has_its_cause(answer, cause):
    mark = solution_of(COIN).check("map", answer)
    assert (mark.verdict, mark.cause, mark.points) == ("unreadable", cause, 0)


@pytest.mark.parametrize("answer", [7 / 12, 0.583, Fraction(7, 12), sympy.Rational(7, 12), sympy.Float(7 / 12)])
def test_an_answer_may_be_a_python_value(answer):
    assert solution_of(COIN).check("map", answer).verdict == "correct"


def test_a_pair_a_dict_and_a_sympy_formula_are_answers_too():
    coin, dice = solution_of(COIN), solution_of("d ~ Discrete([4, 6]); r ~ DiscreteUniform(1, d); observe r = 1")
    theta = sympy.Symbol("theta")
    assert coin.check("interval(theta, 0.95)", (0.316, 0.808)).verdict == "correct"
    assert coin.check("posterior", 10296 * theta**7 * (1 - theta) ** 5).verdict == "correct"
    assert dice.check("posterior", {4: 0.6, 6: 0.4}).verdict == "correct"


@pytest.mark.parametrize(
    "answer",
    [
        *("9^9^9^9", "(10^10)!", "1e99999999999", "1" * 3000, "(" * 1000, "1," * 1500, "1+" * 50_000, 10**5000),
        *("zeta(-9999, 0.3)", "polylog(999, 0.99)", r"\frac1" * 500),
    ],
    ids=lambda answer: str(answer)[:12] if isinstance(answer, str) else "long",
)
def test_a_costly_answer_is_refused_in_time(answer):
    solution_of(COIN).check("map", "1/3")
    start = time.process_time()
    mark = solution_of(COIN).check("map", answer)
    assert (mark.verdict, mark.cause) == ("unreadable", "too costly")
    assert time.process_time() - start < 2


def test_a_large_problem_may_have_large_factorials():
    big = solution_of("theta ~ Beta(1, 1); k ~ Binomial(10^9, theta); observe k = 4 * 10^8")
    assert big.check("evidence", "C(10^9, 4e8) B(4e8 + 1, 6e8 + 1)").verdict == "correct"
    assert big.check("evidence", "C(10^9, 4e8) B(4e8 + 1, 6e8)").verdict == "incorrect"


def test_text_is_never_run(tmp_path):
    target = tmp_path / "made"
    for answer in (f"open('{target}', 'w')", f"__import__('pathlib').Path('{target}').touch()"):
        assert solution_of(COIN).check("map", answer).verdict == "unreadable"
    assert not target.exists()


def test_a_question_with_no_key_goes_to_the_instructor():
    hard = symbayes.solve("given n; t ~ Normal(0, sd=1); x ~ Cauchy(t, 1); observe x[1..n]", ask="eap")
    assert (hard["eap"].status, hard.check("eap", "4/7").cause) == ("unsolved", "no key")
    assert hard.check_working("eap", "8/14 = 4/7").verdict == "unreadable"
    assert marking.mistaken_answers(hard.solved, "eap") == []


def test_a_slip_that_gives_the_right_answer_is_never_reported():
    flat = solution_of("theta ~ Beta(1, 1); k ~ Binomial(10, theta); observe k = 7").solved
    assert marking.check(flat, "map", "7/10").mistakes == []
    names = {each.name for each in marking.mistaken_answers(flat, "map")}
    assert "eap-for-map" in names and not names & {"mle-for-map", "prior-omitted"}


def test_mistaken_answers_have_their_values_and_are_diagnosed_when_typed():
    solved = solution_of(COIN).solved
    values = {(each.name, each.value) for each in marking.mistaken_answers(solved, "map")}
    assert values >= {("eap-for-map", 8 / 14), ("mle-for-map", 7 / 10), ("n-for-failures", 7 / 19)}
    for question in ("evidence", "posterior", "map", "interval(theta, 0.9)"):
        for each in marking.mistaken_answers(solved, question):
            assert each.name in marking.check(solved, question, each.text).mistakes


@pytest.mark.usefixtures("unhurried")
@pytest.mark.parametrize("question", ["posterior", "eap", "variance", "P(t > b)"])
def test_a_slip_in_a_symbol_gives_what_solving_again_gives(question, monkeypatch):
    model = "given a, b, n, s; t ~ Gamma(a, rate=b); y ~ Poisson(t); observe y: n = n, sum = s"
    quick = symbayes.solve(model, ask=[])
    quick.check(question, "1")
    monkeypatch.setattr(Case, "_free_parameters", frozenset())
    again = [
        each for each in marking.mistaken_answers(solution_of(model).solved, question) if each.name == "rate-scale"
    ]
    assert again and all("rate-scale" in quick.check(question, each.text).mistakes for each in again)


def test_a_slip_is_not_ruled_out_by_the_rounding_of_its_parameters():
    """With the sample as one observation, the posterior is N(1600/29, var = 400/29), or N(55.17, 3.714)."""
    heights = solution_of("mu ~ Normal(50, sd=10); y ~ Normal(mu, sd=4); observe y = [54, 57, 55, 58]")
    for answer in ("N(55, 3.7)", "N(55.1, var=13)", "N(55.2, var=14)", "N(1600/29, var=400/29)"):
        assert "sample-size-ignored" in heights.check("posterior", answer).mistakes


def test_a_mistake_is_found_in_a_model_that_has_no_named_posterior():
    """The prior 2θ on a likelihood (1 + θ)(1 - θ): without it the mean is (1/4)/(2/3), and with it 8/15."""
    odd = solution_of("t ~ Density(t, 0, 1); x ~ Bernoulli((1 + t)(1 - t)); observe x = 1")
    assert odd.check("eap", "8/15").verdict == "correct"
    assert "prior-omitted" in odd.check("eap", "3/8").mistakes


def test_slips_are_solved_only_for_a_wrong_answer_and_only_once(monkeypatch):
    solution, solved_again = symbayes.solve(COIN.replace("3)", "3) on [0.1, 0.9]"), ask="map"), []
    answer = symbayes.inference.questions.answer
    monkeypatch.setattr("symbayes.inference.questions.answer", lambda asked: solved_again.append(1) or answer(asked))
    solution.check("map", "7/12")
    assert not solved_again
    solution.check("map", "0.123")
    count = len(solved_again)
    solution.check("map", "0.456")
    assert len(solved_again) == count > 0


def test_feedback_does_not_give_the_answer_away():
    for answer in ("4/7", "0.584", "0.6", "0.1", "7/12 = 0.61"):
        feedback = solution_of(COIN).check("map", answer).feedback
        assert feedback and not any(character.isdigit() for character in feedback)


def test_a_mark_is_plain_data_and_the_callers_own():
    mark = solution_of(COIN).check("map", "4/7")
    assert pickle.loads(pickle.dumps(mark)) == mark
    assert repr(mark).startswith("incorrect (eap-for-map")
    mark.mistakes.clear()
    assert solution_of(COIN).check("map", "4/7").mistakes[0] == "eap-for-map"
