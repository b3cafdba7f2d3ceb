"""Exercises of a standard course, with the textbook's answer, and the lines that its solution should show."""

from math import comb, exp, log, sqrt

import pytest
from random_models import reading
from scipy import special, stats

import symbayes

GIBBS = "mu ~ Normal(0, sd=10); tau ~ Gamma(1, rate=1); x ~ Normal(mu, precision=tau); observe x = [1, 3, 2, 5]"
TOSSES = "theta ~ Beta(2, 2); x ~ Binomial(10, theta)"
DICE = "a ~ DiscreteUniform(1, 6); b ~ DiscreteUniform(1, 6); observe a + b = 8"
NEWCOMB = "mu ~ Flat; s2 ~ Density(1/s2, 0, oo); y ~ Normal(mu, var=s2); observe y: n = 66, mean = 26.2, sd = 10.8"
CLAIMS = "given a, b, k; lambda ~ Gamma(a, rate=b); x ~ Poisson(lambda); observe x = k"
EURO = """H ~ Discrete([fair, biased]); p | H = fair ~ Point(1/2); p | H = biased ~ Uniform(0, 1)
    k ~ Binomial(250, p); observe k = 140"""
LINDLEY = "t ~ 0.5 Point(0) + 0.5 Normal(0, sd=1); x ~ Normal(t, sd=1); observe x: n = 100, mean = 0.196"
SCORE = "theta ~ Normal(100, var=225); x ~ Normal(theta, var=100); observe x = 115"
POLL = "p ~ Dirichlet([1, 1, 1]); y ~ Multinomial(1447, p); observe y = [727, 583, 137]"
TWO_EXPERIMENTS = "t ~ Jeffreys; x ~ Binomial(5, t); y ~ Geometric(t, start=1); observe x = 3"
LINEX = "estimate(theta, loss = exp(a - theta) - (a - theta) - 1)"

EXERCISES = [
    (GIBBS, "E(mu | tau = 2)", {}, 2 * 11 / (1 / 100 + 2 * 4)),
    (f"given m; {GIBBS}", "eap(tau | mu = m)", {"m": 1}, (1 + 4 / 2) / (1 + 21 / 2)),
    (TOSSES, "P(x >= 8 | theta = 0.5)", {}, 56 / 1024),
    (TOSSES, "Var(theta | x = 3)", {}, stats.beta.var(5, 9)),
    (TOSSES, "quantile(theta, 0.9 | x = 3)", {}, stats.beta.ppf(0.9, 5, 9)),
    ("given t; x ~ Poisson(t); observe x = [2, 0, 3, 1]", "mle", {}, 3 / 2),
    ("given t; x ~ Uniform(0, t); observe x = [2, 0.5, 3]", "mle(t)", {}, 3),
    ("given m; t ~ Exponential(mean=m); x ~ Poisson(t); observe x = [2, 0, 3, 1]", "mle(m)", {}, 3 / 2),
    ("given l, m, n; x ~ Poisson(l); y ~ Poisson(m); observe x + y = n", "E(x)", {"l": 1, "m": 3, "n": 8}, 2),
    ("given t, n, m; x ~ Uniform(0, t); observe x: n = n, max = m", "mle", {"m": 7, "n": 3}, 7),
    ("given t; x ~ Uniform(0, 1/t); observe x = [2, 4]", "mle", {}, 1 / 4),
    ("given t; x ~ Density(1 + t x, -1, 1); observe x = 0.5", "mle", {}, 1),
    ("given l; x ~ Exponential(rate=l); observe 1 < x < 2", "mle", {}, log(2)),
    ("given p; x ~ Binomial(3, p); observe x >= 1", "mle", {}, 1),
    (NEWCOMB, "Var(mu | s2 = 33)", {}, 33 / 66),
    (NEWCOMB, "E(s2 | mu = 26.2)", {}, 65 * 10.8**2 / 64),
    ("x ~ Normal(0, sd=1); y ~ Normal(0, sd=1); z = x + y", "E(x | z = 1)", {}, 1 / 2),
    ("t ~ Normal(1, sd=2)", "estimate(t, loss = (t - a)^2 + (0 if a = 0 else 3))", {}, 0),
    ("t ~ Normal(2, sd=2)", "estimate(t, loss = (t - a)^2 + (0 if a = 0 else 3))", {}, 2),
    ("k ~ Discrete({1: 1, 2: 2, 5: 1})", "estimate(k, loss = -a if a <= k else 0)", {}, 2),
    ("given k, n; t ~ Beta(1, 1); x ~ Binomial(n, t)", "E(t | x = k)", {"n": 8, "k": 2}, 3 / 10),
    ("given c; x ~ Uniform(0, 1); y ~ Uniform(0, 1)", "E(x | x + y = c)", {"c": 1.5}, 3 / 4),
    ("p ~ Dirichlet([1, 1, 1]); c ~ Multinomial(4, p)", "E(p[3] | c = [1, 1, 2])", {}, 3 / 7),
    ("t ~ Density(1/(t (1 - t)), 0, 1); x ~ Binomial(5, t)", "E(t | x = 3)", {}, 3 / 5),
    ("t ~ Jeffreys; x ~ Poisson(t)", "P(t > 1 | x = 3)", {}, stats.gamma.sf(1, 3.5)),
    (TWO_EXPERIMENTS, "Var(t | y = 2)", {}, stats.beta.var(4.5, 3.5)),
    ("given t; x ~ Normal(sqrt(t), sd=1); observe x = -1", "mle", {}, 0),
    ("u ~ DiscreteUniform(1, 5); v ~ DiscreteUniform(1, 5)", "E(v | u = 2, u = v)", {}, 2),
    ("given t, n, s; x ~ Poisson(t); observe x: n = n, sum = s", "mle", {"n": 5, "s": 7}, 7 / 5),
    (DICE, "P(a = b)", {}, 1 / 5),
    ("box ~ DiscreteUniform(1, 4); P(H | box) = box/4; observe H", "eap", {}, 30 / 10),
    ("k ~ Poisson(3.5)", "estimate(k, loss = 0 if k = a else 1)", {}, 3),
    (POLL, "Cov(p[1], p[2])", {}, stats.dirichlet.cov([728, 584, 138])[0, 1]),
    (DICE, "quantile(a - b, 0.3)", {}, -2),
    (NEWCOMB, "quantile(mu, 0.9)", {}, stats.t.ppf(0.9, 65, 26.2, 10.8 / sqrt(66))),
    (CLAIMS, "Var(next x)", {"a": 3, "b": 2, "k": 4}, stats.nbinom.var(7, 3 / 4)),
    (EURO, "bayes_factor(H = biased)", {}, 2**250 / (251 * comb(250, 140))),
    (LINDLEY, "bayes_factor(t = 0)", {}, stats.norm.pdf(0.196, 0, 0.1) / stats.norm.pdf(0.196, 0, sqrt(1.01))),
    (SCORE, LINEX, {}, 1435 / 13 - 900 / 26),
    (SCORE, "P(next x > 120)", {}, stats.norm.sf(120, 1435 / 13, sqrt(900 / 13 + 100))),
    (
        CLAIMS,
        "estimate(lambda, loss = (log(d) - log(lambda))^2, action = d)",
        {"a": 3, "b": 2, "k": 4},
        exp(special.psi(7)) / 3,
    ),
    (
        "given n, k; t ~ Density(1/(t (1 - t)), 0, 1); y ~ Binomial(n, t); observe y = k; phi = log(t/(1 - t))",
        "map(phi)",
        {"n": 10, "k": 7},
        log(7 / 3),
    ),
]


@pytest.mark.parametrize(("model", "question", "values", "expected"), EXERCISES)
def test_the_textbook_answer(model, question, values, expected):
    solution = symbayes.solve(model, question)
    assert reading(solution[0], values) == pytest.approx(expected, rel=1e-7)
    assert solution.verify().failed == []
    assert r"\boxed" in solution.render("latex", detail="full")


@pytest.mark.parametrize(
    ("model", "question", "line"),
    [
        (SCORE, "interval(theta, 0.95)", "110.38 ± 1.960 × 8.321"),
        (NEWCOMB, "interval(mu, 0.95)", "26.2 ± 1.997 × 1.329"),
        (NEWCOMB, "posterior(mu)", "(1 + (μ − 26.2)²/"),
        (SCORE, "posterior(next x)", "Var(x̃ | x = 115) = Var(θ | x = 115) + 100"),
        (POLL, "E(p[1])", "p(p₁ | data) = ∫ p(p | data) dp₂ dp₃"),
        (SCORE, "posterior", "exp(−(1/2) ((1/225 + 1/100) θ² − 2(4/9 + 23/20) θ))"),
        (TWO_EXPERIMENTS, "posterior(t)", "Beta(7/2, 5/2)"),
        (SCORE, LINEX, "is positive on all of"),
        (CLAIMS, "Var(next x)", "E[λ | x = k] + Var(λ | x = k)"),
        (EURO, "bayes_factor(H = biased)", "B(141, 111)"),
        (DICE, "P(a = b)", "combinations of the unknowns that the data allow"),
        (GIBBS, "posterior(tau | mu = 1)", "τ | μ = 1, data ~ Gamma(3, rate = 23/2)"),
        (
            "t ~ Gamma(2, rate=1); x ~ Pareto(shape=t, minimum=100); observe x = [125, 200, 400]",
            "posterior",
            "1 + log(10))",
        ),
    ],
)
def test_the_page_has_the_textbook_line(model, question, line):
    assert line in " ".join(symbayes.solve(model, question).render("text").split())


@pytest.mark.parametrize(
    ("model", "estimate"),
    [
        ("given t, n; x ~ Uniform(0, t); observe x[1..n]", "= maxᵢ xᵢ"),
        ("given t, n; x ~ Density(exp(t - x), t, oo); observe x[1..n]", "= minᵢ xᵢ"),
        ("given m, v, n; x ~ Normal(m, var=v); observe x[1..n]", "= ((1/n) Σ xᵢ, (1/n) Σ (x̄ − xᵢ)²)"),
        ("given p, q; x ~ Categorical([p, q, 1 - p - q]); observe x = counts({1: 3, 2: 5})", "= (3/8, 5/8)"),
        ("given t; x ~ Bernoulli(t^2); observe x = [1, 0, 0, 0]", "tied for greatest at −1/2 and 1/2"),
        ("given t; x ~ Density(1 + t x^3, -1, 1); observe x = 0.5", "unsolved"),
    ],
)
def test_a_given_symbol_is_estimated_within_the_values_that_the_model_allows(model, estimate):
    assert estimate in str(symbayes.solve(model, "mle")[0])


@pytest.mark.parametrize(("family", "needed"), [("Uniform(0, t)", "max"), ("Density(exp(t - x), t, oo)", "min")])
def test_a_bound_is_not_estimated_from_a_sum(family, needed):
    with pytest.raises(symbayes.ProblemError, match=f"also needs {needed}"):
        symbayes.solve(f"given t; x ~ {family}; observe x: n = 5, sum = 7", "mle")


def test_an_estimate_says_what_it_assumes_of_a_symbol_that_bounds_it():
    answer = symbayes.solve("given a, b, a < b; x ~ Normal(a, sd=1); observe x = 1", "mle(a)")[0]
    assert "provided that b > 1" in str(answer)


@pytest.mark.parametrize(
    ("model", "loss"),
    [
        ("k ~ Discrete({1: 1, 2: 2, 5: 1})", "-a if a < k else 0"),
        ("k ~ Uniform(0, 1)", "(k - a)^2 + (1 if a >= 0.25 else 0)"),
    ],
)
def test_a_least_loss_that_is_only_approached_gives_no_estimate(model, loss):
    assert symbayes.solve(model, f"estimate(k, loss = {loss})")[0].status in ("none", "unsolved")


def test_an_exact_answer_with_an_empty_tail_is_its_value():
    answer = symbayes.solve("n ~ Poisson(2); x ~ Binomial(n, 1/2); observe n > 0", "E(x^2)")[0]
    assert float(answer.exact) == pytest.approx(2 / (1 - exp(-2)))


def test_a_distribution_after_a_bar_is_the_conditional_one():
    conditional = symbayes.solve(TOSSES, "posterior(theta | x = 3)")[0].distribution
    assert float(conditional.mean()) == pytest.approx(5 / 14)
    assert float(conditional.pdf(0.4)) == pytest.approx(stats.beta.pdf(0.4, 5, 9))


def test_a_chart_after_a_bar_shades_an_interval():
    pytest.importorskip("matplotlib")
    shown = symbayes.solve(TOSSES).chart("theta | x = 3", interval=0.9)._repr_html_()
    assert "90%" in shown


def test_an_answer_after_a_bar_is_marked():
    solution = symbayes.solve(TOSSES, "posterior(theta | x = 3)")
    marks = [solution.check("posterior(theta | x = 3)", text).verdict for text in ("Beta(5, 9)", "Beta(2, 2)")]
    assert marks == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("question", "complaint"),
    [
        ("E(theta | x)", "say what x is"),
        ("E(theta | x = 1, x = 1)", "A second draw is `next x`"),
        ("posterior(theta | x = 1, x = 0)", "A second draw is `next x`"),
        ("P(x = 1 | theta = 2)", "at most 1"),
        ("mle(theta | x = 1)", "takes no condition"),
    ],
)
def test_what_cannot_follow_a_bar(question, complaint):
    with pytest.raises(symbayes.ProblemError, match=complaint):
        symbayes.solve(TOSSES, question)
