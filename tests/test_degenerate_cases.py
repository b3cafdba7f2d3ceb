"""Where a rule holds only in general: coefficients that may be 0, point masses, ties, and the ends of ranges."""

from math import e, exp, log, pi, sqrt

import mpmath
import pytest
import sympy
from flint import arb, ctx
from random_atoms import pair_with_atoms
from random_models import judged, reading
from scipy import special, stats
from scipy.integrate import quad

import symbayes
from symbayes.expressions.binders import SumOf
from symbayes.expressions.core import value
from symbayes.expressions.functions import GammaTail

COUNT = "k ~ Poisson(1); t ~ Uniform(0, 1)"
SLAB = "t ~ Uniform(0, 1); b ~ 1/2 Point(0) + 1/2 Gamma(2, rate=1)"
SWANS = "t ~ 0.5 Point(1) + 0.5 Beta(1, 1); x ~ Bernoulli(t); observe x = [1, 1, 1]"
COIN = "t ~ Beta(2, 2); k ~ Binomial(10, t); observe k = 7"
GAP = "t ~ 0.5 Uniform(0, 1) + 0.5 Uniform(2, 3)"
LIFE = "m ~ Gamma(2, rate=1); x ~ Exponential(rate=m)"
DICE = "a ~ DiscreteUniform(1, 6); b ~ DiscreteUniform(1, 6)"
COINS = "t ~ Uniform(0, 1); u ~ Uniform(0, 1); x ~ Binomial(10, t); y ~ Binomial(10, u); observe x = 3; observe y = 7"
SWITCH = "z ~ Bernoulli(1/3); t ~ Normal(0, sd=1); y = z t"

RIGHT = [
    (COUNT, "P(k t > 0)", 1 - 1 / e),
    (COUNT, "P(k t = 0)", 1 / e),
    (COUNT, "P(k t <= k/2)", 1 / e + (1 - 1 / e) / 2),
    (COUNT, "P(t^k < 1)", 1 - 1 / e),
    (COUNT, "P(exp(k t) > 1)", 1 - 1 / e),
    ("k ~ Poisson(1); j ~ Poisson(2)", "P(k j > 0)", (1 - exp(-1)) * (1 - exp(-2))),
    ("k ~ DiscreteUniform(-30, 30); t ~ Normal(0, sd=1)", "P(k t >= 0)", 31 / 61),
    ("u ~ Normal(0, sd=1); t ~ Uniform(0, 1)", "P(t max(u, 0) <= 0)", 1 / 2),
    (SLAB, "P(b t > 0)", 1 / 2),
    (SLAB, "P(b t < 1)", 1 - 1 / (2 * e)),  # Gamma(2) times Uniform is Exponential
    (SLAB, "quantile(b t, 0.3)", 0),
    (SWANS, "P(t < 1 and next x = 1)", 1 / 5 * 4 / 5),
    ("t ~ 0.3 Point(0) + 0.7 Gamma(2, rate=1); x ~ Poisson(t)", "P(t = 0 | x = 0)", 0.3 / (0.3 + 0.7 / 4)),
    ("w ~ Uniform(0, 1); x ~ w Point(0) + (1 - w) Exponential(rate=1); observe x > 0", "P(x = 0)", 0),
    ("p ~ Dirichlet([1, 2, 3])", "median(p[1] + p[2] + p[3])", 1),
    ("p ~ Dirichlet([1, 1, 1]); c ~ Multinomial(3, p); observe c = [3, 0, 0]", "mle(p[2])", 0),
    ("x ~ Poisson(2) on [0.5, 3.5]", "P(x = 1)", 2 / (2 + 2 + 4 / 3)),
    (GAP, "median(-t)", -2),
    (COIN, "estimate(t/(1 - t), loss = (log(t/(1 - t)) - log(a))^2)", exp(special.psi(9) - special.psi(5))),
    (COIN, "estimate(10 t, loss = (sqrt(10 t) - sqrt(a))^2)", 10 * (special.beta(9.5, 5) / special.beta(9, 5)) ** 2),
    ("k ~ Discrete({1: 1, 2: 1, 3: 2})", "estimate(k^2, loss = 0 if k^2 = a else 1)", 9),
    ("t ~ 0.5 Point(0) + 0.5 Normal(1, sd=1)", "estimate(t, loss = 0 if t = a else 1)", 0),
    # An observed equation is an event if it has probability, and otherwise has a density. x is Lomax(2, 1).
    (f"{LIFE}; y = min(x, 2); observe y = 2", "evidence", 1 / 9),
    (f"{LIFE}; y = min(x, 2); observe y = 1", "evidence", 2 / 2**3),
    (f"{LIFE}; y = floor(x); observe y = 1", "evidence", 1 / 4 - 1 / 9),
    ("m ~ Normal(0, sd=1); x ~ Normal(m, sd=1); observe max(x, 0) = 0", "eap(m)", -1 / sqrt(pi)),
    ("x ~ Normal(1, sd=1); observe x^2 = 1", "evidence", stats.norm.pdf([0, 2]).sum() / 2),
    (f"{SWITCH}; observe y = 0", "P(z = 1)", 0),
    (f"{SWITCH}; observe y = 1", "evidence", stats.norm.pdf(1) / 3),
    ("t ~ Gamma(2, rate=1); x ~ 0.3 Point(0) + 0.7 Exponential(rate=t); observe x = [0, 1]", "evidence", 0.21 / 4),
    # A variable in a condition has one value, and so has a censored one that is all there is to ask about.
    ("P(A) = 0.3; P(B) = 0.5; observe A or B; observe not A", "P(B)", 1),
    (f"{DICE}; observe a > 3; observe a + b = 7", "E(b)", 2),
    (f"{DICE}; observe a = 2; observe a + b = 7", "E(b)", 5),
    ("x ~ Exponential(rate=1); observe x > 3", "eap", 4),
    ("t ~ Uniform(0, 1); u ~ Uniform(0, 1)", "density(t/u = 1)", 1 / 2),
    ("t ~ Uniform(-1, 2)", "density(1/t = 2)", 1 / 12),
    (COINS, "bayes_factor(t/u = 1)", 121 * 120**2 * special.beta(11, 11)),
    (COINS, "bayes_factor(t = 0.5 and u = 0.5)", 121 * (120 / 1024) ** 2),
    ("t ~ Gamma(2, rate=1); u ~ Gamma(2, rate=1); x ~ Poisson(t + u); observe x = 2", "bayes_factor(t = 0)", 6 / 5),
    ("t ~ Flat; x ~ Normal(t, sd=1); observe x = 1", "bayes_factor(t = 0, t = 1)", exp(-1 / 2)),
    ("x ~ Normal(0, sd=1); y ~ Normal(0, sd=1)", "P(abs(x + y) = abs(x) + abs(y))", 1 / 2),
    ("k ~ Poisson(2)", "P((-1)^k = 1)", (1 + exp(-4)) / 2),
    ("p ~ Dirichlet([1, 1, 1]); c ~ Multinomial(3, p); observe c = [1, 1, 1]", "Cov(next c[1], next c[2])", -3 / 7),
    ("m ~ MultivariateNormal([0, 0], [[1, 0.5], [0.5, 1]]); x ~ Normal(m[1], sd=1); observe x = 1", "mle(m[1])", 1),
    ("t ~ Beta(1, 1); x ~ Bernoulli(t); observe x = [1, 1]; observe x = [0, 0]", "after 1: eap", 3 / 4),
    ("t ~ Uniform(0, 1); x ~ Binomial(5, t); observe x = 0", "estimate(t, loss = (t - a)^2/(t (1 - t)))", 0),
    ("x ~ Normal(0, sd=1)", "P(x > 0 and log(x) < 0)", stats.norm.cdf(1) - 1 / 2),
    ("x ~ Normal(0, sd=1)", "P(x < 0 or log(x) < 0)", stats.norm.cdf(1)),
    ("x ~ Normal(0, sd=1)", "median(sqrt(abs(x)))", sqrt(stats.norm.ppf(3 / 4))),
    ("k ~ Poisson(1)", "E((-1)^k)", exp(-2)),
    ("t ~ Gamma(3, rate=1); x ~ Poisson(t); observe x = 0", "E(next x | 2 next x <= 2)", 3 / 6),
    ("u ~ 1/3 Point(2) + 2/3 Uniform(0, 1); v ~ Laplace(u, 1); observe u^3 > 1", "P(v <= 0)", exp(-2) / 2),
]


@pytest.mark.parametrize(("model", "question", "expected"), RIGHT)
def test_the_answer_is_right(model, question, expected):
    solution = symbayes.solve(model, question)
    assert reading(solution[0], {}) == pytest.approx(expected, rel=1e-7)
    assert solution.verify().failed == []
    assert r"\boxed" in solution.render("latex")


@pytest.mark.parametrize(
    ("model", "question", "values", "expected"),
    [
        *[("given c; t ~ Uniform(0, 1)", "P(c t >= 0)", {"c": c}, int(c >= 0)) for c in (-2, 0, 3)],
        ("given a; t ~ Mass(t^(-a), 1, oo)", "E(t)", {"a": 2.5}, special.zeta(1.5) / special.zeta(2.5)),
        (
            "given n, m; t ~ Mass(1, 1, oo); x ~ DiscreteUniform(1, t); observe x: n = n, max = m",
            "E(t)",
            {"n": 4, "m": 6},
            special.zeta(3, 6) / special.zeta(4, 6),
        ),
        (
            "given g; t ~ DiscreteUniform(1, 100); x ~ Uniform(0, t); observe x = g",
            "E(t)",
            {"g": 2.5},
            98 / sum(1 / t for t in range(3, 101)),
        ),
        (
            "given c; h ~ Bernoulli(1/2); x | h = 0 ~ Discrete([c, 2]); x | h = 1 ~ Discrete([1, 2]); observe x = 1",
            "P(h = 1)",
            {"c": 1},
            1 / 2,
        ),
        ("given c; t ~ 0.5 Point(c) + 0.5 Uniform(0, 1)", "density(t = 1/2)", {"c": 0.2}, 1 / 2),
        ("given k; t ~ Uniform(0, 1); x ~ Discrete({1: t, 5: 1 - t}); observe x = k", "evidence", {"k": 3}, 0),
        ("given k: integer; u ~ Poisson(2)", "E(u | u >= k)", {"k": 1}, 2 / (1 - exp(-2))),
    ],
)
def test_a_symbolic_answer_is_right_at_awkward_values(model, question, values, expected):
    assert reading(symbayes.solve(model, question)[0], values) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "question", "condition"),
    [
        ("given c; t ~ Cauchy(0, 1)", "E(c t)", "Ne(c, 0)"),
        ("given c; t ~ Cauchy(0, 1); u ~ Normal(c t, sd=1)", "E(u^2)", "Ne(c, 0)"),
        ("given c; t ~ Pareto(shape=1, minimum=1)", "E(c t - t)", "Ne(c, 1)"),
        ("given c; n ~ Mass(1/n^2, 1, oo)", "E(c n)", "Ne(c, 0)"),
        ("given c; t ~ Normal(0, sd=1)", "posterior(c t)", "Ne(c, 0)"),
        ("given a; t ~ Gamma(a, rate=1)", "density(t = 0)", "a >= 1"),
        ("given n; t ~ Uniform(0, 1); x ~ Binomial(n, t); observe x = n", "hpd(t, 0.9)", "n > 0"),
        ("given a; t ~ Density(t^(-a), 1, oo)", "P(t > 2)", "a > 1"),
        ("given c; t ~ Density(t^c, 1, 2)", "E(log(t))", "Ne(c, -1)"),
    ],
)
def test_an_exception_is_stated(model, question, condition):
    answer = symbayes.solve(model, question)[0]
    assert list(map(str, answer.conditions)) == [condition]
    assert "provided that" in repr(answer)


def test_the_page_says_that_a_continuous_symbol_is_strictly_inside_its_range():
    solution = symbayes.solve("given w; t ~ w Normal(0, sd=1) + (1 - w) Cauchy(0, 1)", "eap")
    assert solution[0].status == "none"
    assert "0 < w < 1" in solution.render("text")


def test_a_weighted_square_loss_has_its_textbook_estimate():
    model = "given n, k; t ~ Uniform(0, 1); x ~ Binomial(n, t); observe x = k"
    answer = symbayes.solve(model, "estimate(t, loss = (t - a)^2/(t (1 - t)))")[0]
    assert answer.exact == sympy.Symbol("k") / sympy.Symbol("n")


@pytest.mark.parametrize("model", [GAP, "t ~ DiscreteUniform(1, 6)", "t ~ Binomial(3, 1/2)"])
def test_all_actions_in_a_gap_are_tied(model):
    assert symbayes.solve(model, "estimate(t, loss = abs(t - a))")[0].status == "none"


@pytest.mark.parametrize(
    ("model", "question"),
    [
        ("k ~ Geometric(1/2, start=1)", "E((-2)^k/k)"),
        ("x ~ Normal(0, sd=1)", "posterior(log(x))"),
        ("x ~ Normal(0, sd=1); y = sqrt(x); observe y < 1", "evidence"),
        ("u ~ Uniform(0, 1); v ~ Exponential(rate=1); x ~ Poisson(u v); observe x = 0", "map(u, v)"),
        ("t ~ Binomial(2, 1/2); u ~ Binomial(2, 1/2)", "P(t/u = 1)"),
        ("h ~ Discrete({2: 9, 7: 1}); k ~ Poisson(h)", "map(h, k)"),
        ("x ~ Normal(0, sd=1)", "P(sqrt(x) < 1)"),
        ("x ~ Normal(0, sd=1)", "P(x > 5 or log(x) < 0)"),
        ("x ~ Normal(0, sd=1)", "E(sqrt(x) | x > -1)"),
        ("t ~ Gamma(1, rate=1)", "estimate(t, loss = (t - a)^2/t^3)"),
        ("x ~ Normal(-2, sd=1)", "estimate(x, loss = exp((x - a)^2))"),
        ("x ~ Density(min(x, 1), 0, 2)", "hpd(x, 0.5)"),
    ],
)
def test_there_is_no_answer(model, question):
    solution = symbayes.solve(model, question)
    assert solution[0].status == "none"
    assert solution.verify().failed == []


@pytest.mark.parametrize(
    ("prior", "level", "ends"),
    [
        ("0.5 Uniform(0, 1) + 0.5 Uniform(0, 2)", "0.75", (0, 1)),
        ("Density(min(x, 1), 0, 2)", "2/3", (1, 2)),
        ("Density(max(x, 1), 0, 2)", "0.6", (1, 2)),
    ],
)
def test_a_level_may_take_a_plateau_exactly(prior, level, ends):
    assert symbayes.solve(f"x ~ {prior}", f"hpd(x, {level})")[0].exact == sympy.Interval(*ends)


@pytest.mark.parametrize(
    ("model", "mode"),
    [
        ("h ~ DiscreteUniform(0, 3); k ~ Binomial(h, 1/2)", (0, 0)),
        ("h ~ Discrete({1: 1, 2.5: 9}); k ~ Poisson(h)", (2.5, 2)),
    ],
)
def test_a_tie_in_a_case_that_loses_is_no_tie(model, mode):
    assert tuple(map(float, symbayes.solve(model, "map(h, k)")[0].value)) == mode


def test_a_joint_posterior_on_a_line_says_so():
    answer = symbayes.solve("a ~ Normal(0, sd=1); b ~ Normal(0, sd=1); observe a + b = 1", "posterior(a, b)")[0]
    assert answer.exact.has(sympy.DiracDelta)


def test_a_singular_scatter_matrix_is_no_estimate():
    model = """m ~ MultivariateNormal([0, 0], [[1, 0], [0, 1]]); S ~ InverseWishart(4, [[1, 0], [0, 1]])
        x ~ MultivariateNormal(m, S); observe x = [[1, 2], [0, 1]]"""
    assert symbayes.solve(model, "mle")[0].status in ("none", "unsolved")


def test_an_impossible_condition_is_seen_through_a_sum():
    assert symbayes.solve("u ~ DiscreteUniform(0, 2)", "P(u = 1 | floor(u/2) > u)")[0].status == "none"


def test_a_finite_loss_beats_an_infinite_one():
    solution = symbayes.solve("x ~ Pareto(shape=1, minimum=1)", "decide({insure: 10, risk: x})")
    assert str(solution[0].exact) == "insure"
    assert list(solution[0].table.values()) == [10, sympy.oo]
    assert "∞" in solution.render("text")


def test_a_mirrored_point_mass_is_named_by_its_place():
    assert "0.8 Point(0)" in repr(symbayes.solve(SWANS, "posterior(1 - t)")[0])


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ("given a; t ~ Gamma(2, rate=1); x ~ Gamma(a, rate=t); observe x = 0", "infinite or undefined"),
        ("t ~ Discrete([0.5, 1, 2]); x ~ Beta(t, 1); observe x = 0", "infinite or undefined"),
        ("P(A) = 0.3; observe A", "no unknown"),
        ("t ~ Beta(2, 2); k ~ Binomial(4, t); observe k = 0 or 1", "whole condition"),
        (f"{DICE}; observe a + b = [7, 11]", "cannot equal a list"),
        ("w ~ 0.5 Poisson(1) + 0.5 Point(0.5)", "not a whole number"),
        (f"{DICE}; observe a = [1, 2]; observe a + b = 7", "only once"),
        ("t ~ Gamma(2, rate=1); x ~ Pareto(shape=t, minimum=2); observe x: n = 3, product = 4", "product of values"),
        ("v ~ InverseGamma(2, 1); x ~ Normal(0, var=v); observe x: n = 4, sd = 2", "needs mean or sum"),
        (
            "h ~ Bernoulli(0.5); x | h = 0 ~ Poisson(1); x | h = 1 ~ Poisson(2) on [1, oo]; observe x: n = 2, sum = 3",
            "not sufficient",
        ),
    ],
)
def test_what_is_refused(model, complaint):
    with pytest.raises(symbayes.ProblemError, match=complaint):
        symbayes.solve(model, "posterior")


@pytest.mark.parametrize(
    ("model", "question", "right"),
    [
        ("m ~ Normal(0, sd=1); u ~ Normal(0, sd=1); x ~ Normal(m + u, sd=1); observe x = 1", "mle(m + u)", 1),
        ("x ~ Normal(0, sd=1)", "P(sqrt(x^2) = x)", 1 / 2),
        ("k ~ Discrete([0, 1, 4])", "estimate(k, loss = 0 if abs(k - a) <= 2 else 1)", 2),
        ("x ~ Uniform(1, 2)", "P(sin(x)^2 + cos(x)^2 = 1)", 1),
    ],
)
def test_what_is_not_right_is_unsolved(model, question, right):
    answer = symbayes.solve(model, question)[0]
    assert answer.status == "unsolved" or reading(answer, {}) == pytest.approx(right)


def test_jeffreys_prior_does_not_lose_the_information_in_a_kink():
    model = "t ~ Jeffreys; x ~ Laplace(t, sqrt(t)); observe x = 1"
    assert symbayes.solve(model, "kernel")[0].status == "unsolved"


def test_a_sum_of_squares_about_the_mean_can_be_evaluated():
    model = "given n; m ~ Flat; v ~ Density(1/v, 0, oo); x ~ Normal(m, var=v); observe x[1..n]"
    data = {sympy.IndexedBase("x")[i]: x for i, x in enumerate([1, 2, 3, 4, 10], 1)}
    assert symbayes.solve(model, "E(v)")[0].exact.subs("n", 5).doit().subs(data) == 50 / sympy.S(5 - 3)


@pytest.mark.parametrize("seed", range(14))
def test_random_formulas_in_variables_with_atoms(seed):
    case = pair_with_atoms(seed)
    _, verdicts = judged(case, seconds=2)
    assert set(verdicts.values()) <= {"right", "unsolved"}, (case.model, verdicts)
    assert "right" in verdicts.values()


def test_a_sum_whose_terms_all_become_zero_is_zero():
    k, u = sympy.symbols("k u")
    assert value(SumOf(k / u**3, u, sympy.Integer(2), sympy.oo), {k: sympy.Integer(0)}) == 0


@pytest.mark.parametrize(
    ("model", "question", "said"),
    [
        ("t ~ Normal(0, sd=1)", "odds(t > 1 | t > c)", "provided that c < 1"),
        ("x ~ Exponential(rate=1)", "Var(x | x < c)", "provided that c > 0"),
        ("t ~ Beta(1, 1); x ~ Binomial(3, t); observe x = 1", "bayes_factor(t = c)", "provided that 0 ≤ c ≤ 1"),
        ("t ~ Pareto(shape=1, minimum=1); x ~ Uniform(0, t); observe x = c", "bayes_factor(t = 3, t = 2)", "c ≤ 2"),
        (
            "t ~ 0.5 Point(0) + 0.5 Normal(0, sd=1); x ~ Normal(t, sd=1); observe x = 1",
            "bayes_factor(t = c)",
            "unsolved",
        ),
    ],
)
def test_a_quotient_holds_only_where_its_divisor_is_not_zero(model, question, said):
    assert said in " ".join(str(symbayes.solve(f"given c; {model}", question)[0]).split())


def test_a_sum_of_sums_keeps_its_value_in_sympy():
    """With k = n = 2, t is 2 and u is at most 2."""
    model = "given k: integer, n: integer, p; t ~ DiscreteUniform(k, n); u ~ Binomial(n, p)"
    mean = symbayes.solve(model, "E(max(t, u))")[0].exact.subs({"k": 2, "n": 2, "p": sympy.Rational(1, 4)})
    assert [float(mean), float(mean.doit())] == pytest.approx([2, 2])


def test_a_beta_tail_whose_shape_vanishes_at_an_end_is_integrated():
    answer = symbayes.solve("t ~ Beta(12.5, 12.5); x ~ Beta(mean=t, n=10); observe x > 0.17", "E(log(t))")[0]

    def weight(t):
        return stats.beta.pdf(t, 12.5, 12.5) * stats.beta.sf(0.17, 10 * t, 10 * (1 - t))

    expected = quad(lambda t: log(t) * weight(t), 0, 1)[0] / quad(weight, 0, 1)[0]
    assert float(answer.value) == pytest.approx(expected, rel=1e-6)


def test_a_range_whose_end_divides_by_a_count_can_be_verified():
    model = "x ~ Binomial(30, 1/20); y ~ Binomial(30, 1/20)"
    solution, mass = symbayes.solve(model, "P(x max(y, 0) = 2 or max(x y, 1) = 0)"), stats.binom(30, 1 / 20).pmf
    assert float(solution[0].value) == pytest.approx(2 * mass(1) * mass(2))
    assert solution.verify().failed == []


def test_the_far_tail_of_a_gamma_with_a_vast_shape():
    """Q(a, z) is z^(a-1) e^-z / Γ(a) times a series that is all but geometric, in a/z."""
    a, z = 10**15, 10**16
    expected = (a - 1) * mpmath.log(z) - z - mpmath.loggamma(a)
    with ctx.workprec(1100):
        tail = GammaTail.ball(arb(a), arb(z))
        series = tail / (arb(z) ** (a - 1) * arb(-z).exp() * arb(a).rgamma())
    assert float(tail.log()) == pytest.approx(float(expected))
    assert float(series) == pytest.approx(1 / (1 - a / z))


def test_large_counts_under_a_prior_with_a_kink():
    model = "t ~ Density(min(t, 1 - t), 0, 1); x ~ Geometric(t, start=0); observe x = counts({1: 3475, 0: 2067})"
    mean = symbayes.solve(model, "estimate(t, loss = (t - a)^2)")[0].value
    assert float(mean) == pytest.approx(stats.beta.mean(5543, 3477))  # next to nothing lies below the kink
