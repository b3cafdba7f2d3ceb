"""A whole problem: points, errors carried forward, settings, working, hints and the command."""

import io
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from scipy import stats

import symbayes
from symbayes import marking
from symbayes.cli import main

COIN = "theta ~ Beta(2, 2); k ~ Binomial(15, theta); observe k = 9; toss ~ Bernoulli(theta)"
SCREENING = "P(D) = 0.01; P(T | D) = 0.95; P(T | not D) = 0.1; observe T"
COIN_FILE = str(Path(__file__).parents[1] / "derivations" / "coin.toml")


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """The limits are on the wall clock, and a busy machine must not fail a test of something else."""
    for name in ("examiner.SECONDS_TO_JUDGE", "marker.SECONDS_TO_CARRY", "attempts.SECONDS_FOR_A_SLIP"):
        monkeypatch.setattr(f"symbayes.marking.{name}", 30)
    monkeypatch.setattr("symbayes.marking.examiner.SECONDS_WITH_DIAGNOSIS", 30)


@cache
def solution_of(model):
    return symbayes.solve(model, ask=[])


def carried(model, answers):
    return [mark.carried for mark in solution_of(model).check_all(answers).values()]


def with_settings(tmp_path, settings):
    path = tmp_path / "problem.toml"
    path.write_text(f'model = "{COIN}"\nask = ["posterior", "map", "eap"]\n[marking]\n{settings}', encoding="utf-8")
    return symbayes.load(path).solve()


def test_only_the_posterior_loses_its_point_when_the_rest_follows_from_it():
    theirs = stats.beta(11, 17)
    answers = {"posterior": "Beta(11, 17)", "map": "10/26", "eap": "11/28", "P(toss = 1)": "0.393"}
    answers |= {"sd": f"{theirs.std():.4f}", "P(theta > 1/2)": f"{theirs.sf(0.5):.4f}"}
    answers["interval(theta, 0.9)"] = "[{:.3f}, {:.3f}]".format(*theirs.interval(0.9))
    marks = solution_of(COIN).check_all(answers)
    first, *rest = marks.values()
    assert (first.points, first.mistakes, marks.total, marks.out_of) == (0, ["n-for-failures"], 6, 7)
    assert {(mark.verdict, mark.carried, mark.points) for mark in rest} == {("incorrect", "posterior", 1)}
    assert "follows rightly from your answer to posterior" in marks["map"].feedback


@pytest.mark.parametrize("posterior", ["Beta(3, 2)", "12 θ^2 (1 - θ)", "∝ x^2 - x^3", "θ^2 (1 - θ), 0 < θ < 1"])
def test_a_posterior_is_carried_in_any_form(posterior):
    assert carried(COIN, {"posterior": posterior, "map": "2/3", "eap": "0.6"}) == [None, "posterior", "posterior"]


def test_what_does_not_follow_is_not_carried():
    assert carried(COIN, {"posterior": "Beta(11, 17)", "map": "11/28", "mle": "10/26"}) == [None] * 3
    assert carried(COIN, {"posterior": "Beta(11, 8)", "map": "10/26"}) == [None] * 2
    assert carried(COIN, {"posterior": "Beta(11, 8) or Beta(11, 17)", "map": "10/26"}) == [None] * 2
    assert carried(COIN, {"posterior": "Beta(-1, 17)", "eap": "-1/16"}) == [None] * 2


def test_a_right_answer_keeps_its_point_after_a_wrong_posterior():
    marks = solution_of(COIN).check_all({"posterior": "Beta(11, 17)", "map": "10/17"})
    assert (marks["map"].verdict, marks["map"].carried, marks.total) == ("correct", None, 1)


def test_a_wrong_evidence_is_carried_through_each_answer_that_rests_on_it():
    answers = {"evidence": "0.19", "P(D)": "0.05", "odds(D)": "1:19", "bayes_factor(D)": "5.21"}
    assert carried(SCREENING, answers) == [None, "evidence", "evidence", "evidence"]
    # 5005 · 6 / (1/16) = 480480, and the mean is out by the same factor, (35/408) / (1/16)
    answers = {"evidence": "1/16", "posterior": "480480 θ^10 (1-θ)^7", "eap": "(11/19) (35/408) 16"}
    assert carried(COIN, answers) == [None, "evidence", "evidence"]


@pytest.mark.parametrize(
    ("model", "posterior", "question", "answer"),
    [
        ("d ~ Discrete([4, 6]); r ~ DiscreteUniform(1, d); observe r = 1", "{4: 0.4, 6: 0.6}", "eap", "5.2"),
        ("p ~ Dirichlet([1, 1, 1]); c ~ Categorical(p); observe c = 1", "Dirichlet(3, 1, 1)", "E(p[1])", "3/5"),
        ("m ~ Normal(0, var=1); x ~ Normal(m, var=1); observe x = 2", "N(1.2, 0.64)", "Var(next x)", "1.64"),
        ("given n, k; t ~ Beta(1, 1); y ~ Binomial(n, t); observe y = k", "Beta(k+1, n+1)", "eap", "(k+1)/(n+k+2)"),
        ("r ~ Gamma(2, rate=1); y ~ Poisson(r); observe y = 3", "Gamma(5, 3)", "variance", "5/9"),
    ],
)
def test_tables_vectors_predictions_and_symbols_are_carried(model, posterior, question, answer):
    assert carried(model, {"posterior": posterior, question: answer}) == [None, "posterior"]


def test_a_wrong_first_stage_is_carried_into_the_second():
    twice = "t ~ Beta(1, 1); k ~ Binomial(5, t); observe k = 2; observe k = 4"
    answers = {"after 1: posterior": "Beta(3, 6)", "posterior": "Beta(7, 7)", "eap": "1/2"}
    assert carried(twice, answers) == [None, "after 1: posterior", "after 1: posterior"]


def test_two_answers_do_not_excuse_each_other():
    assert carried(COIN, {"variance": "0.04", "sd": "0.2"}) == [None, "variance"]


def test_a_carry_that_cannot_be_checked_in_time_goes_to_the_instructor(monkeypatch):
    monkeypatch.setattr("symbayes.marking.marker.SECONDS_TO_CARRY", 0)
    marks = solution_of(COIN).check_all({"posterior": "Beta(5, 5)", "eap": "1/2"})
    assert (marks["eap"].verdict, marks["eap"].cause) == ("unreadable", "too costly")


def test_a_question_left_out_is_blank_and_a_synonym_is_the_same_question():
    solution = symbayes.solve(COIN, ask=["map", "eap"])
    marks = solution.check_all({"mean": "11/19"})
    assert (list(marks), marks["map"].cause, marks.total, marks.out_of) == (["map", "mean"], "blank", 1, 2)
    with pytest.raises(symbayes.ProblemError, match="same question"):
        solution.check_all({"mean": "1", "eap": "2"})


def test_the_diagnosis_may_stop_at_the_likeliest_mistake():
    solved = solution_of(COIN).solved
    assert marking.check_all(solved, {"eap": "10/17"}, every_mistake=False)["eap"].mistakes == ["map-for-eap"]
    assert marking.check_all(solved, {"eap": "10/17"})["eap"].mistakes[:2] == ["map-for-eap", "prior-omitted"]


def test_points_digits_and_credit_come_from_the_problem_file(tmp_path):
    solution = with_settings(tmp_path, "points = { posterior = 4, mean = 2 }\ndigits = 4\ncarried = 0.5")
    marks = solution.check_all({"posterior": "Beta(11, 17)", "map": "0.588", "eap": "11/28"})
    assert [(mark.points, mark.out_of) for mark in marks.values()] == [(0, 4), (0, 1), (1, 2)]
    assert marks["map"].mistakes[0] == "too-few-digits"
    assert solution.check("map", "0.5882").points == 1


def test_the_answer_is_revealed_only_where_the_file_asks(tmp_path):
    solution = with_settings(tmp_path, "reveal = { map = true }")
    assert "10/17" in solution.check("map", "0.1").feedback
    assert "11/19" not in solution.check("eap", "0.1").feedback


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("point = 2", "Did you mean points"),
        ("points = -1", "not negative"),
        ("points = 'two'", "must be a number"),
        ("digits = 2.5", "whole number from 2 to 10"),
        ("carried = 50", "from 0 to 1"),
        ("reveal = 1", "true or false"),
        ("points = { mle = 2 }", "does not ask"),
    ],
)
def test_a_bad_setting_is_refused_by_name(tmp_path, settings, message):
    with pytest.raises(symbayes.ProblemError, match=message):
        with_settings(tmp_path, settings).check("map", "1")


EVIDENCE = [
    r"P(k = 9) = \int_0^1 p(k \mid \theta)\, p(\theta)\, d\theta",
    r"= \int_0^1 \binom{15}{9} \theta^9 (1 - \theta)^6 \cdot 6 \theta (1 - \theta)\, d\theta",
    "= 30030 ∫₀¹ θ^10 (1 − θ)^7 dθ",
    "= 30030 B(11, 8)",
    "= 30030 * 10! 7!/18!",
    "= 35/408",
    "≈ 0.086",
]


@pytest.mark.parametrize(
    ("line", "right", "wrong"),
    [(1, r"\, p(\theta)", ""), (2, r"\cdot 6", ""), (3, "^7", "^6"), (4, "11", "10"), (5, "18", "19"), (7, "86", "68")],
)
def test_the_first_line_that_does_not_follow_is_pointed_to(line, right, wrong):
    lines = [text.replace(right, wrong) if number == line else text for number, text in enumerate(EVIDENCE, 1)]
    working = solution_of(COIN).check_working("evidence", "\n".join(lines))
    assert (working.verdict, working.first_error.number) == ("incorrect", line)


@pytest.mark.parametrize(
    ("model", "question", "text"),
    [
        (COIN, "evidence", "\n".join(EVIDENCE)),
        (COIN, "posterior", "p(θ|X) ∝ likelihood × prior\n∝ θ^9 (1-θ)^6 θ (1-θ)\n= θ^10 (1-θ)^7\nso θ|X ~ Beta(11, 8)"),
        (COIN, "eap", "a = 2 + 9\nb = 2 + 6 = 8\nE[θ|X] = a/(a + b) =\n11/19 ≈ 0.58"),
        (COIN, "map", "Set the slope to zero:\n10/θ - 7/(1-θ) = 0\n10(1-θ) = 7θ\nθ = 10/17"),
        (COIN, "variance", "Var(θ|X) = E[θ²|X] - E[θ|X]²\n= 132/380 - (11/19)²\n≈ 0.0122"),
        (COIN, "prior: eap", "E[θ] = ∫_0^1 6θ^2 (1-θ) dθ\n= [2θ^3 - 3θ^4/2]_0^1\n= 1/2"),
        (SCREENING, "P(D)", "P(T) = P(T|D)P(D) + P(T|¬D)P(¬D) = 0.1085\nP(D|T) = P(T|D)P(D)/P(T)\n≈ 0.0876"),
    ],
)
def test_right_working_follows_at_every_line(model, question, text):
    working = solution_of(model).check_working(question, text)
    assert (working.verdict, {line.status for line in working.lines}) == ("correct", {"follows"})


def test_equals_for_proportional_is_told_apart_and_a_later_line_is_judged_from_the_one_before():
    working = solution_of(COIN).check_working("posterior", "p(θ|X) = p(X|θ) p(θ)\n= 30030 θ^10 (1-θ)^7")
    assert [line.status for line in working.lines] == ["does not follow", "follows"]
    assert "proportional" in working.feedback


def test_an_equation_that_the_mode_does_not_satisfy_is_the_error():
    working = solution_of(COIN).check_working("map", "10/θ - 7/(1-θ) = 0\n10(1-θ) = -7θ\nθ = 10/3")
    assert working.first_error.number == 2


def test_a_line_with_an_unknown_name_is_unchecked_and_not_wrong():
    working = solution_of(COIN).check_working("eap", "E[θ|X] = u/(u + w)\n= 11/19")
    assert (working.verdict, [line.status for line in working.lines]) == ("correct", ["unchecked", "follows"])


def test_hints_lead_from_the_prior_to_the_answer():
    hints = solution_of(COIN).hints("map")
    assert len(hints) > 3 and "C(15, 9)" in hints[0] and "10/17" in hints[-1]
    assert not any("10/17" in hint for hint in hints[: len(hints) // 2])
    assert r"\frac{10}{17}" in solution_of(COIN).hints("map", "latex")[-1]


def test_the_command_judges_one_answer(capsys):
    assert main(["check", COIN_FILE, "--question", "map", "--answer", "0.571"]) == 0
    assert capsys.readouterr().out.startswith("map: incorrect, 0/1\n  read as: 0.571\n  mistakes: eap-for-map")
    assert main(["check", "--model", COIN, "--question", "map", "--answer", "10/17", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "correct"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("answers.toml", "posterior = 'Beta(8, 13)'\nmap = '7/19'\neap = 0.570"),
        ("answers.json", '{"posterior": "Beta(8, 13)", "map": "7/19", "eap": 0.570}'),
    ],
)
def test_the_command_marks_a_whole_problem_and_keeps_trailing_zeros(tmp_path, capsys, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert main(["check", COIN_FILE, "--answers", str(tmp_path / name), "--format", "json"]) == 0
    result = json.loads(capsys.readouterr().out)
    marks = {mark["question"]: mark for mark in result["marks"]}
    assert (marks["map"]["carried"], marks["eap"]["verdict"], result["total"]) == ("posterior", "incorrect", 1)


def test_the_command_checks_working_and_gives_hints(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("E[θ|X] = 8/14\n= 4/8"))
    assert main(["check", COIN_FILE, "--question", "eap", "--working", "-"]) == 0
    assert "Line 2 does not follow" in capsys.readouterr().out
    assert main(["check", COIN_FILE, "--question", "eap", "--hints", "2", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["hints"]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Say what to check"),
        (["--answer", "1"], "one --question for each --answer"),
        (["--question", "mpa", "--answer", "1"], "not a question"),
        (["--hints", "1"], "Name one question"),
        (["--answers", "missing.toml"], "missing.toml"),
    ],
)
def test_the_command_refuses_bad_input(capsys, arguments, message):
    assert main(["check", COIN_FILE, *arguments]) == 2
    assert message in capsys.readouterr().err


def test_the_help_does_not_wait_for_sympy():
    program = "import sys, symbayes.cli.check; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
