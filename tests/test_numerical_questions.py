"""Questions that take a numerical method in an unusual place, against SciPy."""

import numpy as np
import pytest
from numpy import pi
from scipy import integrate, optimize, special, stats

import symbayes


def root(f, lo, hi):
    return optimize.brentq(f, lo, hi, xtol=1e-13)


def ratio_below(t):
    """P(a/b < t) for a ~ N(3, 1) and b ~ N(2, 1)."""

    def given(b):
        return stats.norm.pdf(b, 2) * stats.norm.cdf(np.sign(b) * (t * b - 3))

    return integrate.quad(given, -12, 0)[0] + integrate.quad(given, 0, 14)[0]


def mode_with_unknown_successes():
    r, data = np.arange(1.0, 2000), np.array([[3], [5], [2], [8]])

    def loss(p):
        return -np.log(p * (1 - p)) - special.logsumexp(stats.nbinom.logpmf(data, r, p).sum(0) - 2 * np.log(r))

    return optimize.minimize_scalar(loss, bounds=(0.05, 0.9), options={"xatol": 1e-10}).x


TURNS, COUNTS, WIDE = 2 * pi * np.arange(-9, 9), np.arange(200), stats.norm(5, 7**0.5)
QUESTIONS = {
    "a condition with endless roots": (
        "x ~ Normal(1, sd=2)",
        "P(sin(x) > 0.5)",
        lambda: np.sum(stats.norm.cdf(TURNS + 5 * pi / 6, 1, 2) - stats.norm.cdf(TURNS + pi / 6, 1, 2)),
    ),
    "whole weeks": ("x ~ Poisson(20)", "E(floor(x/7))", lambda: COUNTS // 7 @ stats.poisson.pmf(COUNTS, 20)),
    "a ratio of normals": (
        "a ~ Normal(3, sd=1); b ~ Normal(2, sd=1)",
        "median(a/b)",
        lambda: root(lambda t: ratio_below(t) - 0.5, 1, 2),
    ),
    "a marginal that is an endless sum": (
        "r ~ Mass(1/r^2, 1, oo); p ~ Beta(2, 2); x ~ NegativeBinomial(r, p); observe x = [3, 5, 2, 8]",
        "map(p)",
        mode_with_unknown_successes,
    ),
    "a sum that starts at log 0": (
        "a ~ NegativeBinomial(1, 0.5); b ~ LogNormal(a, sd=1)",
        "P(b > a)",
        lambda: 0.5 + 0.5 ** (COUNTS[1:] + 1.0) @ stats.norm.cdf(COUNTS[1:] - np.log(COUNTS[1:])),
    ),
    "a double sum": (
        "x ~ Geometric(0.1, start=1); y ~ BetaNegativeBinomial(5, 25, 3)",
        "P(x > y)",
        lambda: stats.geom.pmf(COUNTS + 1, 0.1) @ np.cumsum(stats.betanbinom.pmf(COUNTS, 5, 25, 3)),
    ),
    "a quantity that turns": (
        "x ~ Normal(5, var=7)",
        "quantile(1/(2 + x^2), 0.37)",
        lambda: 1 / (2 + root(lambda x: WIDE.sf(x) + WIDE.cdf(-x) - 0.37, 0, 30) ** 2),
    ),
    "a parabola on a range": (
        "x ~ Beta(2, 3)",
        "quantile(x (x - 1), 0.37)",
        lambda: root(lambda h: np.ptp(stats.beta.cdf([0.5 - h, 0.5 + h], 2, 3)) - 0.37, 0, 0.5) ** 2 - 0.25,
    ),
    "a root of a condition beside its twin": (
        "x ~ Uniform(0, 4)",
        "P((exp(x) + x - 9)^2 < 1e-10)",
        lambda: 2e-5 / (np.exp(root(lambda x: np.exp(x) + x - 9, 0, 4)) + 1) / 4,
    ),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_answer_agrees_with_scipy(name):
    model, question, known = QUESTIONS[name]
    assert float(symbayes.solve(model, question, seconds=60)[0].value) == pytest.approx(known(), rel=1e-6)


@pytest.mark.parametrize(
    ("model", "question"),
    [
        ("x ~ Density((2 + cos(x))/(1 + x^2), -oo, oo)", "E(x)"),
        ("x ~ Uniform(0, 2)", "E(1/(exp(x) + x - 4))"),
        ("x ~ Uniform(0, 2)", "E(1/(x^3 + x - 3))"),
    ],
    ids=["odd and rippling", "a pole with no closed form", "a pole of a cubic"],
)
def test_a_principal_value_is_not_a_mean(model, question):
    assert symbayes.solve(model, question, seconds=2)[0].status in ("none", "unsolved")


def test_tails_that_cancel_all_but_a_slow_power_make_a_posterior_improper():
    """The likelihood is Φ(3.8/√v) - Φ(-4.3/√v), which falls as v^(-1/2)."""
    model = "v ~ Flat on [0, oo]; x ~ Normal(0.4, var=v); observe -3.9 < x <= 4.2"
    assert symbayes.solve(model, "posterior")[0].status == "none"


def test_a_small_polynomial_over_a_power_is_integrated_term_by_term():
    answer = symbayes.solve("t ~ Density((t - 1)/t^7, 2, oo)", "P(t > 3)")[0]
    assert float(answer.value) == pytest.approx((3**-5 / 5 - 3**-6 / 6) / (2**-5 / 5 - 2**-6 / 6))
    assert "I_" not in answer.render("latex")
    assert "expand" in [step.reason for step in answer.outcome.steps]
