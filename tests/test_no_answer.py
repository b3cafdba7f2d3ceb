"""Questions that have no answer say why, and those beyond the engine say so."""

import threading

import pytest

import symbayes

NONE = [
    ("p ~ Density(1/(p (1 - p)), 0, 1); k ~ Binomial(6, p); observe k = 6", "eap", "improper"),
    ("m ~ Flat; x ~ Normal(m, sd=1); observe x = 1", "evidence", "arbitrary"),
    ("m ~ Flat; x ~ Cauchy(m, 1); observe x = 3", "eap", "does not exist"),
    ("v ~ InverseGamma(3/2, 1)", "variance", "does not exist"),
    ("x ~ Normal(1, sd=1)", "E(1/x)", "diverges"),
    ("x ~ Normal(1, sd=1)", "E(sqrt(x))", "undefined"),
    ("x ~ Poisson(2)", "E(1/x)", "undefined"),
    ("a ~ Normal(0, sd=1); b ~ Normal(1, sd=2)", "E(a / b)", "absolute value"),
    ("a ~ Cauchy(0, 1); b ~ Cauchy(0, 1)", "E(a - b)", "absolute value"),
    ("t ~ Beta(2, 2)", "P(t > 1/2 | t > 2)", "impossible"),
    ("t ~ Normal(0, sd=1)", "estimate(t, loss = t - a)", "keeps falling"),
    ("l ~ Gamma(1/2, rate=1)", "map", "unbounded"),
    ("n ~ Poisson(4)", "map", "3 and 4"),
    ("p ~ Beta(1, 1)", "map", "not unique"),
    ("l ~ Gamma(1, rate=1); x ~ Poisson(1/l); observe x = 0", "mle", "runs off"),
    ("t ~ InverseGamma(1, 3)", "estimate(t, loss = abs(t - a))", "infinite"),
    ("P(A) = 1/2", "decide({stay: A, go: 1 - A})", "tied"),
    ("P(A) = 1", "odds(A)", "infinite"),
    ("p ~ 1/2 Point(1/2) + 1/2 Beta(2, 2)", "hpd(p, 0.9)", "point mass"),
    ("l ~ Gamma(2, rate=1); x ~ Poisson(l); observe x: n = 4, sum = 9", "evidence", "summaries"),
]


@pytest.mark.parametrize(("model", "question", "cause"), NONE)
def test_none_names_its_cause(model, question, cause):
    solution = symbayes.solve(model, question)
    answer = solution[question]
    assert (answer.status, answer.exact, answer.value) == ("none", None, None)
    assert cause in answer.reason
    assert cause in " ".join(solution.render("text").split())
    assert not solution.verify().failed


def test_other_questions_are_still_answered():
    solution = symbayes.solve("m ~ Flat; x ~ Cauchy(m, 1); observe x = 3", ["evidence", "eap", "median"])
    assert [answer.status for answer in solution.answers] == ["none", "none", "exact"]
    assert solution["median"].exact == 3


def test_three_dimensions_need_a_sampler():
    model = "a ~ Cauchy(0, 1); b ~ Cauchy(0, 1); c ~ Cauchy(0, 1); y ~ Bernoulli(1/(1 + exp(a b + c^3))); observe y = 1"
    solution = symbayes.solve(model, "P(a > 1)")
    assert solution[0].status == "unsolved"
    assert "sampler" in solution[0].reason
    assert "proportional to" in solution.render("text")


def test_a_local_peak_of_a_mixture_is_not_its_maximum():
    """The likelihood grows without bound as s shrinks, with m on an observation."""
    model = "s ~ Uniform(0, 5); m ~ Normal(0, sd=3); x ~ 0.5 Normal(m, sd=s) + 0.5 Normal(0, sd=1); observe x = [1, 2]"
    assert symbayes.solve(model, "mle(s)")[0].status in ("none", "unsolved")


def test_an_observation_where_the_density_is_undefined_is_refused():
    with pytest.raises(symbayes.ProblemError, match="undefined at an observed value"):
        symbayes.solve("t ~ Gamma(2, rate=1); x ~ LogNormal(0, sd=t); observe x = 0", "eap")


def test_time_limit_works_off_the_main_thread():
    model = "a ~ Normal(0, sd=2); b ~ Normal(0, sd=2); k ~ Binomial(9, 1/(1 + exp(a b - a))); observe k = 2"
    found = []
    thread = threading.Thread(target=lambda: found.append(symbayes.solve(model, "median(a)", seconds=0.5)[0]))
    thread.start()
    thread.join()
    assert found[0].status == "unsolved"
    assert "limit of 0.5 seconds" in found[0].reason


def test_a_factor_e_survives_the_cancelling_of_gamma_functions():
    from scipy import stats

    found = symbayes.solve("t ~ Beta(e, 3)", "density(t = 1/2)")[0].value
    assert float(found) == pytest.approx(stats.beta.pdf(0.5, 2.718281828459045, 3))


HEAVY = "b ~ Pareto(shape=1, minimum=1)"
EITHER = "h ~ Bernoulli(1/2); t | h = 1 ~ Cauchy(0, 1); t | h = 0 ~ Normal(2, sd=1); x ~ Uniform(0, 2 - h)"
UNIDENTIFIED = "a ~ Discrete([0, 1]); m ~ Flat; x ~ Normal(a m, sd=1); y ~ Uniform(0, 1 + a); observe x = 1"


@pytest.mark.parametrize(
    ("model", "question", "expected"),
    [
        (f"{EITHER}; observe x = 1.5", "E(t)", 2),
        (f"{EITHER}; observe x = 0.5", "E(t)", None),
        ("a ~ Discrete([1, 3]); b ~ Pareto(shape=a, minimum=1); x ~ Uniform(0, a); observe x = 2", "E(b^2)", 3),
        (f"a ~ Poisson(2); {HEAVY}; x ~ Uniform(0, 1/(1 + a)); observe x = 0.7", "E(a b)", 0),
        (f"a ~ Poisson(2); {HEAVY}", "E(a b)", None),
        (f"a ~ Uniform(0, 10); {HEAVY}; x ~ Uniform(a, 20); observe x = 3", "E(max(a - 5, 0) b)", 0),
        (f"a ~ Uniform(0, 10); {HEAVY}; x ~ Uniform(a, 20); observe x = 3", "E((a > 2) b)", None),
        (f"{UNIDENTIFIED}, y = 1.5", "P(a = 1)", 1),
        (f"{UNIDENTIFIED}, y = 0.5", "P(a = 1)", None),
        ("a ~ Exponential(rate=1); b ~ Uniform(0, a)", "E(1/b)", None),
    ],
)
def test_an_integral_diverges_only_where_the_data_allow_it(model, question, expected):
    answer = symbayes.solve(model, question)[0]
    assert (answer.status, answer.exact) == ("none" if expected is None else "exact", expected)


def test_a_point_mass_that_the_data_rule_out_is_gone():
    model = "t ~ 0.5 Point(0) + 0.5 Gamma(3, rate=1); x ~ Poisson(t); observe x = "
    ruled_out = symbayes.solve(model + "2", ["map", "density(t = 0)", "hpd(t, 0.9)", "P(t = 0)"])
    assert [answer.exact for answer in ruled_out.answers] == [2, 0, None, 0]  # the posterior is Gamma(5, rate=2)
    assert ruled_out[2].status == "numeric" and not ruled_out.verify().failed
    assert {answer.status for answer in symbayes.solve(model + "0", ["map", "E(1/t)"]).answers} == {"none"}


def test_a_point_mass_is_the_mode_once_the_data_rule_out_the_rest():
    model = "t ~ 0.5 Point(1/2) + 0.5 Uniform(0, 1/4); x ~ Uniform(0, t); observe x = 0.4"
    assert [2 * answer.exact for answer in symbayes.solve(model, ["map", "eap", "median"]).answers] == [1, 1, 1]
