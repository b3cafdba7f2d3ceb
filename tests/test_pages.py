"""The working is the one that a textbook gives. The numbers were worked out by hand."""

import json
import re

import pytest
from sympy import Rational

import symbayes
from symbayes.document.figure import figure_of

TWO_HUMPS = "t ~ 1/2 Beta(2, 1) + 1/2 Beta(1, 3); x ~ Binomial(2, t); observe x = 1"
WET_GRASS = """P(R) = 0.2; P(S | R) = 0.1; P(S | not R) = 0.5
P(W | R, S) = 1; P(W | R, not S) = 0.5; P(W | not R, S) = 0.9; P(W | not R, not S) = 0; observe W"""


def page(model, *ask, format="text"):
    solution = symbayes.solve(model, list(ask))
    report = solution.verify()
    assert not report.failed and not report.unchecked
    return re.sub(r"\s+", " ", solution.render(format))


@pytest.mark.parametrize(
    ("model", "question", "expected"),
    [
        (TWO_HUMPS, "eap", "= (10/19) · 3/5 + (9/19) · 1/3"),
        (TWO_HUMPS, "posterior", "w₁ = (1/12)/Z = 10/19"),
        (WET_GRASS, "P(R)", "P(R | W) = (0.02 + 0.09)/0.47 = 11/47"),
        (WET_GRASS, "P(R and S)", "true false 0.2 · 0.9 0.5 0.09"),
        ("r ~ Gamma(3, rate=2); x ~ Poisson(r); observe x = [2, 0, 3, 1, 4]", "eap", "(7¹³/12!) r¹² e^(−7 r)"),
        ("r ~ Gamma(2, rate=1.5); x ~ Exponential(rate=r); observe x = 0.3", "eap", "e^(−1.8 r)"),
        ("r ~ Gamma(2, rate=1); x ~ Poisson(r); observe x = 1", "P(next x = 3)", "| r) = e^(−r) r³/3!"),
        ("m ~ Normal(-3, sd=1); x ~ Normal(m, sd=1); observe x = 2", "eap", "p(m) = (1/√(2π)) exp(−(m + 3)²/2)"),
        ("m ~ Laplace(0, 1); x ~ Normal(m, sd=1); observe x = 0.5", "map", "rises up to the kink at 0"),
        ("n ~ Poisson(10); k ~ Binomial(n, 1/4); observe k = 2", "map", "above 1 for n < 17/2"),
        ("t ~ Beta(4, 6); k ~ Binomial(100, t); observe k = 14", "odds(t < 0.2)", "P(t ≥ 0.2 | k = 14) = ∫_(0.2)¹"),
        ("t ~ Beta(4, 6); k ~ Binomial(100, t); observe k = 14", "median", "I_z(a, b) is the regularised incomplete"),
        (
            "t ~ Uniform(0, 1); x ~ Uniform(0, t); observe x = 1/4",
            "density(next x = 1/2)",
            "= (1/log(4)) (1 − 1/2)/(1/2) = 1/log(4)",
        ),
        (
            "w ~ Gamma(2, rate=2); m ~ Normal(0, precision=w); x ~ Normal(m, precision=w); observe x = 0",
            "variance(m)",
            "= (5/(5 − 2)) · 2/5 = 2/3",
        ),
    ],
)
def test_a_line_of_the_working(model, question, expected):
    assert expected in page(model, question)


def test_long_weights_are_named_and_the_mean_stays_exact():
    model = "m ~ Normal(0, sd=2); x ~ 0.9 Normal(m, sd=1) + 0.1 Normal(m, sd=5); observe x = 6"
    assert "w₁ · 4.8 + w₂ · 24/29" in page(model, "eap")
    assert float(symbayes.solve(model, "eap")["eap"].exact) == pytest.approx(2.90995, abs=1e-3)


def test_a_table_of_combinations_agrees_with_each_marginal():
    solution = symbayes.solve(WET_GRASS, ["evidence", "P(S)", "E(R + 2 S)", "map(R)"])
    assert [answer.exact for answer in solution.answers] == [Rational(47, 100), Rational(38, 47), Rational(87, 47), 0]


def test_the_plot_follows_the_first_answer_that_needs_the_posterior():
    latex = page("t ~ Beta(1, 3); k ~ Binomial(10, t); observe k = 7", "evidence", "map", "eap", format="latex")
    assert latex.index("(b) MAP") < latex.index("tikzpicture") < latex.index("(c) Posterior mean")


def test_an_impossible_branch_has_no_likelihood():
    model = "a ~ Bernoulli(1/2); b ~ Beta(1, 1); x | a = 0 ~ Poisson(b); x | a = 1 ~ Bernoulli(b); observe x = [8, 2]"
    assert "a = 1, b) = 0" in page(model, "P(a = 0)")


def test_json_never_cuts_an_answer_short():
    solution = symbayes.solve("n ~ DiscreteUniform(1, 90)", "E(log(n))")
    [answer] = json.loads(solution.render("json"))["answers"]
    assert "⋯" not in answer["answer"]["text"]
    assert float(answer["value"]) == pytest.approx(3.53503, abs=1e-5)  # log(90!) / 90


def test_an_answer_without_its_working_gives_the_constants_that_it_names():
    model = "m ~ Normal(0, sd=2); x ~ 0.9 Normal(m, sd=1) + 0.1 Normal(m, sd=5); observe x = 6"
    posterior, mean = symbayes.solve(model, ["posterior", "eap"]).answers
    assert "w₁ ≈ 0.5242 and w₂ ≈ 0.4758" in posterior.render(detail="answers")
    assert repr(mean) == "eap: E[m | x = 6] ≈ 2.910"  # 4.8 w₁ + (24/29) w₂


def test_logarithms_of_powers_of_one_number_cancel():
    model = "t ~ 0.5 Uniform(0, 1) + 0.5 Uniform(0, 4); x ~ Uniform(0, t); observe x = 0.5"
    assert "= 5/7" in repr(symbayes.solve(model, "P(t < 1)"))


def test_a_set_may_be_typed_as_it_is_printed():
    assert symbayes.solve("h ~ Discrete({1, 2, 6})", "E(h)")[0].exact == 3


def test_the_same_working_is_shown_once():
    text = page("r ~ Gamma(2, rate=1); x ~ Exponential(rate=r); observe x > 6; observe x > 6", "median", "hpd")
    assert text.count("is censored") == text.count("Find the distribution function") == 1


def test_bounds_on_one_symbol_are_stated_together():
    text = page("given a, b, n, k; t ~ Beta(a, b); x ~ Binomial(n, t); observe x = k", "mle")
    assert "0 ≤ k ≤ n" in text and "provided that 0 < k < n" in text


def test_a_finite_peak_at_an_end_is_inside_the_plot():
    solved = symbayes.solve("t ~ Density(1/t^2, 1, oo); x ~ Lomax(shape=2, scale=t); observe x = 3").solved
    assert figure_of(solved.plot()).top > 0.5  # the density is 32 / (t + 3)³


def test_pieces_whose_distribution_functions_cancel_keep_their_closed_form():
    answer = symbayes.solve("x ~ Normal(1, sd=1/2); y ~ LogNormal(0, sd=1)", "P(max(x, y) <= 1)")[0]
    assert answer.exact == Rational(1, 4)


def test_a_product_in_an_exponent_has_its_brackets():
    assert "^(2θ)" in page("theta ~ Beta(2, 2)", "E(3^(2 theta))")


def test_jointly_normal_unknowns_are_read_off_one_matrix():
    model = "a ~ Normal(0, var=1); b ~ Normal(0, var=1); y ~ Normal(a + 2 b, var=1); observe y = 6"
    text = page(model, "E(a)", "variance(b)")  # the precision is [[2, 2], [2, 5]]
    assert "So a is Normal(1, var = 5/6)" in text and "So b is Normal(2, var = 1/3)" in text
    assert text.count("Completing the square") == 1 and "Integrate over" not in text


def test_a_remembered_estimate_still_says_that_it_is_one():
    model = "a ~ Normal(0, sd=2); b ~ Normal(0, sd=2); k ~ Binomial(9, 1/(1 + exp(-a - b^3))); observe k = 7"
    first, again = symbayes.solve(model, ["map(a, b)", "MAP(a, b)"]).answers
    assert first.status == "numeric" and first.estimated and again.estimated
