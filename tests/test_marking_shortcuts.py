"""What is read off a family is what the engine derives, for every slip."""

from dataclasses import replace

import pytest

import symbayes
from symbayes.marking.diagnosis import Diagnosis
from symbayes.marking.forms import Density, formulas_in
from symbayes.marking.marker import marker_of
from symbayes.marking.points import ball_of

OF_THE_UNKNOWN = ["posterior", "mle", "map", "eap", "variance", "sd", "median", "quantile(t, 0.1)", "interval(t, 0.9)"]
OF_THE_UNKNOWN += ["hpd(t, 0.9)", "P(t > 0.6)", "P(0.4 >= t)", "odds(t < 0.7)", "P(t > -1)"]
COUNTS = ["posterior(next y)", "P(next y = 1)", "P(next y = 0)", "P(next y = 50)"]
MEASURES = ["posterior(next y)", "Var(next y)", "E(next y)", "interval(next y, 0.8)", "P(next y > 1)"]
PROBLEMS = {
    "t ~ Beta(2, 3); y ~ Binomial(7, t); observe y = 5": [*OF_THE_UNKNOWN, *COUNTS],
    "t ~ Beta(1, 1); y ~ Bernoulli(t); observe y = [0, 0]; observe y = 0": [*OF_THE_UNKNOWN, "P(next y)"],
    "t ~ Beta(1/2, 1/2); y ~ Geometric(t, start=1); observe y = [1, 3]": [*OF_THE_UNKNOWN, *COUNTS],
    "t ~ Gamma(1, scale=2); y ~ Poisson(3 t); observe y = [0, 2, 1]": [*OF_THE_UNKNOWN, *COUNTS],
    "t ~ Normal(1, sd=2); y ~ Normal(3 t - 1, var=5); observe y = [2, -1]": [*OF_THE_UNKNOWN, *MEASURES],
    "t ~ InverseGamma(1, scale=2); y ~ Normal(0, var=t); observe y = [1, 2, -1]": OF_THE_UNKNOWN,
    "t ~ Pareto(shape=1, minimum=1/4); y ~ Uniform(0, t); observe y = [0.1, 0.5]": OF_THE_UNKNOWN,
    "given m, v, w, n; t ~ Normal(m, var=v); y ~ Normal(t, var=w); observe y[1..n]": ["posterior", "mle", "eap", "sd"],
    "given a, b; t ~ Gamma(a, rate=b); y ~ Poisson(t); observe y = [3, 4]": ["posterior", "map", "P(next y = 2)"],
    "s ~ Normal(0, var=2); t ~ Normal(1, sd=3); y ~ Normal(s + t, var=2); observe y = 3": ["interval(t, 0.9)"],
}


def values_of(form, trials):
    """Its numbers at one point; or, for a density, its heights at a few places."""
    point = trials.points(*formulas_in(form))[0]
    places = trials.inside(form, point)[:3] if isinstance(form, Density) else [point]
    return [float(ball_of(formula, place).mid()) for formula in formulas_in(form) for place in places]


def slips_of(examiner, derives):
    diagnosis = Diagnosis(replace(examiner.case, derives=derives), examiner.judge)
    return [(each.name, values_of(form, examiner.judge.trials)) for each, form in diagnosis.wrong_answers()]


@pytest.mark.parametrize("model", PROBLEMS, ids=lambda text: text[:30])
def test_each_slip_that_is_read_off_is_what_the_engine_derives(model, monkeypatch):
    monkeypatch.setattr("symbayes.marking.attempts.SECONDS_FOR_A_SLIP", 30)
    marker = marker_of(symbayes.solve(model, ask=[]).solved)
    for question in PROBLEMS[model]:
        read_off, derived = (slips_of(marker.examiner(question), derives) for derives in (False, True))
        assert read_off == [(name, pytest.approx(values, rel=1e-9, nan_ok=True)) for name, values in derived], question
