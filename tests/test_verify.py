"""verify() passes true steps, and catches a corrupted step of each kind."""

from dataclasses import replace
from functools import cache

import pytest
from sympy import Rational, Symbol, Tuple, oo, pi, sqrt

import symbayes
from symbayes.algebra.facts import ABOVE_ZERO, UNIT, Facts, Range
from symbayes.expressions.binders import IntegralOf, SampleProduct, SumOf
from symbayes.expressions.conditions import Cases, Delta, Less, Mixture
from symbayes.expressions.core import HALF, ONE, ZERO, holds
from symbayes.expressions.functions import Exp, Factorial, Log
from symbayes.expressions.held import Approximate, Named, Plus, Times
from symbayes.expressions.notation import Determinant, Word
from symbayes.steps import Claim, Step, flattened, remark
from symbayes.verify import verify_steps

COIN = "theta ~ Beta(1, 3); k ~ Binomial(10, theta); observe k = 7; toss ~ Bernoulli(theta)"
PROBLEMS = {
    "coin": (COIN, "evidence", "posterior", "map", "eap", "P(toss = 1)", "interval(theta, 0.9)", "hpd(theta, 0.9)"),
    "symbols": ("given a, b, n, k0; t ~ Beta(a, b); k ~ Binomial(n, t); observe k = k0", "evidence", "map", "eap"),
    "counts": ("r ~ Gamma(2, rate=1); x ~ Poisson(r); observe x = [2, 0, 3]", "posterior", "map(next x)", "sd"),
    "summaries": ("m ~ Normal(0, sd=3); x ~ Normal(m, sd=2); observe x: n = 9, mean = 1, sd = 2", "evidence", "median"),
    "dice": ("n ~ Discrete([4, 6, 8]); x ~ DiscreteUniform(1, n); observe x = 5", "posterior", "map"),
    "shares": ("p ~ Dirichlet([1, 2, 3, 2]); k ~ Multinomial(9, p); observe k = [4, 0, 3, 2]", "evidence", "map(p)"),
    "numerical": ("m ~ Cauchy(0, 1); x ~ Laplace(m, 1); observe x = 2", "eap"),
    "hidden spike": ("t ~ Density(exp(-t) + 1000 exp(-(1e4 (t^3 - 29))^2), 0, oo)", "eap"),
    "hidden hump": ("k ~ Mass(exp(-k) + exp(-(log(k) - 11)^2 * 1e6), 1, oo)", "eap"),
    "covariance": (
        "S ~ InverseWishart(5, [[2, 1], [1, 3]]); x ~ MultivariateNormal([0, 0], S); observe x = [[1, 2], [0, 1]]",
        "evidence",
    ),
    "precision": (
        "S ~ Wishart(5, [[2, 1], [1, 3]]); x ~ MultivariateNormal([0, 0], S^(-1)); observe x = [[1, 2], [0, 1]]",
        "evidence",
    ),
    "no mean": ("x ~ Pareto(shape=1, minimum=2)", "E(x)"),
    "pole": ("x ~ Normal(1, sd=1)", "E(1/x)"),
    "two deltas": ("x ~ Normal(0, sd=1); y ~ Normal(0, sd=1); observe x + y = 1", "P(x > y)"),
    "no mode": ("x ~ Beta(1/2, 3)", "map(x)"),
    "spike": (
        "t ~ 0.5 Point(1/2) + 0.5 Beta(1, 1); k ~ Binomial(6, t); observe k = 5",
        "posterior",
        "eap",
        "P(t = 1/2)",
    ),
}
x, y = Symbol("x"), Symbol("y")


@cache
def solution(name):
    model, *questions = PROBLEMS[name]
    return symbayes.solve(model, questions)


def steps_of(name):
    solved = solution(name).solved
    return list(dict.fromkeys(flattened([*solved.setup, *[s for each in solved.outcomes for s in each.steps]])))


def verdict(step, model=None):
    report = verify_steps([[step]], model)
    return next(word for word in ("verified", "failed", "unchecked") if step in getattr(report, word))


def of_kind(claim):
    found = [step for name in PROBLEMS if name != "symbols" for step in steps_of(name) if step.claim is claim]
    assert found
    return found


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_claim_of_a_true_solution_is_verified_once(name):
    report = solution(name).verify()
    assert (report.failed, report.unchecked) == ([], [])
    assert sorted(map(id, report.verified)) == sorted(id(s) for s in steps_of(name) if s.claim is not Claim.REMARK)


@pytest.mark.parametrize("name", PROBLEMS)
def test_an_equation_that_is_slightly_off_fails(name):
    equations = [s for s in steps_of(name) if s.claim is Claim.EQUAL and s.right != 0 and not s.final]
    corrupted = [replace(s, right=Times(Rational(10001, 10000), s.right), substeps=()) for s in equations]
    conditions = Step(Claim.REMARK, conditions=tuple(c for s in steps_of(name) for c in s.conditions))
    assert verify_steps([[conditions, *corrupted]], solution(name).solved.model).failed == corrupted != []


def test_a_numerical_answer_is_found_again():
    [final] = [step for step in steps_of("numerical") if step.final]
    assert holds(final.left, IntegralOf)
    assert isinstance(final.right, Approximate)
    assert verdict(replace(final, right=Plus(final.right, Rational(1, 10**6)))) == "failed"


def test_an_interval_is_compared_end_by_end():
    final = next(step for step in solution("coin")["interval(theta, 0.9)"].steps if step.final)
    lower, _ = final.right.args[1].args
    assert verdict(replace(final, right=final.right.xreplace({lower: HALF}))) == "failed"


@pytest.mark.parametrize("claim", [Claim.PROPORTIONAL, Claim.DISTRIBUTED])
def test_a_kernel_with_an_extra_factor_fails(claim):
    for step in of_kind(claim):
        assert verdict(replace(step, left=Times(step.left, Exp(step.variables[0] / 1000)))) == "failed"


def test_a_named_density_must_have_a_total_of_one():
    for step in of_kind(Claim.DISTRIBUTED):
        assert step.variables[1:] or verdict(replace(step, right=Times(2, step.right))) == "failed"


def test_a_wrong_root_fails():
    for step in of_kind(Claim.SOLVES):
        assert verdict(replace(step, right=Tuple(Plus(step.right[0], Rational(1, 10**5))))) == "failed"


def test_a_wrong_sign_fails():
    for step in of_kind(Claim.SIGN):
        assert step.left == 0 or verdict(replace(step, right=-step.right)) == "failed"


def test_a_wrong_maximum_fails():
    for step in of_kind(Claim.MAXIMISES):
        top, integer = step.right[0], step.facts.range_of(step.variables[0]).integer
        moved = Tuple(*top[::-1]) if isinstance(top, Tuple) else top + (1 if integer else Rational(1, 10**6))
        assert verdict(replace(step, right=Tuple(moved))) == "failed"


def test_a_local_maximum_is_not_the_maximum():
    peaks = Exp(-(x**2)) + 2 * Exp(-1000 * (x - 40) ** 2)
    assert verdict(Step(Claim.MAXIMISES, left=peaks, right=Tuple(0), variables=(x,))) == "failed"


def test_a_tie_among_integers_must_be_listed():
    facts = Facts({x: Range(ZERO, oo, True)})
    tied = Step(Claim.MAXIMISES, left=3**x / Factorial(x), right=Tuple(2, 3), facts=facts, variables=(x,))
    assert (verdict(tied), verdict(replace(tied, right=Tuple(3)))) == ("verified", "failed")


def test_a_bounded_function_is_not_unbounded():
    [step] = of_kind(Claim.UNBOUNDED)
    assert verdict(replace(step, right=ONE)) == "failed"
    assert verdict(replace(step, left=1 - step.variables[0])) == "failed"


@pytest.mark.parametrize(
    ("total", "expected"),
    [
        (IntegralOf(1 / x, x, 0, 1), "verified"),
        (IntegralOf(1 / (x * Log(x)), x, 2, oo), "verified"),
        (SumOf(1 / x, x, 1, oo), "verified"),
        (IntegralOf(x ** Rational(-99, 100), x, 0, 1), "failed"),
        (IntegralOf(1 / (x * Log(x) ** 2), x, 2, oo), "failed"),
        (SumOf(1 / x**2, x, 1, oo), "failed"),
    ],
)
def test_divergence(total, expected):
    assert verdict(Step(Claim.DIVERGES, left=total, variables=(x,))) == expected


def test_a_table_fails_with_its_relations_or_its_totals():
    step = next(step for step in steps_of("dice") if step.reason == "bayes-table")
    table, relation = step.details["table"], step.substeps[0]
    assert verdict(replace(step, substeps=(replace(relation, right=relation.right + 1),))) == "failed"
    wrong = replace(table, totals=(*table.totals[:-2], HALF, ONE))
    assert verdict(replace(step, details={"table": wrong})) == "failed"


@pytest.mark.parametrize("name", ["counts", "summaries"])
def test_a_likelihood_is_compared_with_the_product_over_its_sample(name):
    step = next(s for s in steps_of(name) if isinstance(s.right, Named) and isinstance(s.right.args[0], SampleProduct))
    wrong = step.right.args[1] * Exp(step.variables[0])
    corrupted = replace(step, left=wrong, right=Named(step.right.args[0], wrong))
    assert verdict(corrupted, solution(name).solved.model) == "failed"


@pytest.mark.parametrize(
    ("total", "known"),
    [
        (IntegralOf(Exp(-((x - 170) ** 2) * 10**6), x, -oo, oo), sqrt(pi) / 1000),
        (IntegralOf(1 / sqrt(x * (1 - x)), x, 0, 1), pi),
        (IntegralOf(Mixture(x**2 * Delta(2 * x - 1), x), x, 0, 1), Rational(5, 8)),
        (IntegralOf(IntegralOf(Exp(-(x**2) - x * y - y**2), y, -oo, oo), x, -oo, oo), 2 * pi / sqrt(3)),
        (IntegralOf(IntegralOf(x + y**2, y, 0, x), x, 0, 1), Rational(5, 12)),
        (SumOf(1 / x**2, x, 1, oo), pi**2 / 6),
        (SumOf(5000**x / Factorial(x), x, 0, oo), Exp(5000)),
        (SumOf(x, x, 1, 10**9), Rational(10**9 * (10**9 + 1), 2)),
    ],
)
def test_integrals_and_sums_from_the_tables(total, known):
    assert verdict(Step(Claim.EQUAL, left=total, right=known)) == "verified"
    assert verdict(Step(Claim.EQUAL, left=total, right=known * Rational(100001, 100000))) == "failed"


def test_each_piece_and_each_point_mass_is_visited():
    far = Step(Claim.EQUAL, left=Cases(x, Less(x, 900), 2 * x), right=x, facts=Facts({x: ABOVE_ZERO}))
    mass = Step(Claim.EQUAL, left=Delta(x - HALF) + 1, right=2 * Delta(x - HALF) + 1, facts=Facts({x: UNIT}))
    assert (verdict(far), verdict(mass)) == ("failed", "failed")


def test_what_cannot_be_evaluated_is_unchecked_and_a_remark_is_not_listed():
    report = verify_steps([[remark("hello"), Step(Claim.EQUAL, left=Determinant(Word("A")), right=ONE)]])
    assert (len(report.verified), len(report.failed), len(report.unchecked)) == (0, 0, 1)
    assert repr(report).startswith("0 steps verified, 0 failed, 1 unchecked")


def test_a_point_mass_at_the_end_of_a_density_is_no_false_alarm():
    report = symbayes.solve("a ~ Normal(0, sd=1)", "posterior(max(a, 0))").verify()
    assert report.verified and not report.failed


@pytest.mark.parametrize("quantity", ["min(x^2, 1)", "max(x, 0)"])
def test_a_point_mass_of_no_weight_is_no_false_alarm(quantity):
    report = symbayes.solve("x ~ Beta(1, 2)", f"posterior({quantity})").verify()
    assert report.verified and not report.failed and not report.unchecked
