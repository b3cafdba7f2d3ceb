"""The modes of the awkward densities, and what an answer says when its error is not proved."""

import numpy as np
import pytest
from test_awkward_densities import CONTINUOUS, DISCRETE, proved, reference

import symbayes


@pytest.mark.parametrize("name", [name for name in CONTINUOUS if not any(word in name for word in ("pole", "Gamma"))])
def test_nowhere_is_higher_than_the_mode(name):
    model, log_density, _, _ = CONTINUOUS[name]
    t, mass, _ = reference(name)
    answer = symbayes.solve(model, "map(t)", seconds=60)[0]
    if answer.status == "none":  # under a flat prior, every exact fit is as likely
        assert "Uniform" in model
        assert "tie" in answer.reason
    else:
        assert log_density(float(answer.value)) > log_density(t[mass > 0]).max() - 1e-7


@pytest.mark.parametrize("name", DISCRETE)
def test_the_most_probable_integer(name):
    model, log_mass = DISCRETE[name]
    assert int(proved(model, "map(k)")) == 1 + log_mass(np.arange(1.0, 500_000)).argmax()


def test_an_answer_says_when_its_error_is_only_estimated():
    bounded = "t ~ Normal(0, sd=1); y ~ Cauchy(t, 1); observe y = 2"
    sampled = "t ~ Uniform(0, 2); y ~ Normal(sin(t - 1)/(t - 1), sd=1); observe y = 0.5"
    assert not symbayes.solve(bounded, "eap")[0].estimated
    assert "is an estimate" not in symbayes.solve(bounded, "eap")[0].render()
    assert "is an estimate" in " ".join(symbayes.solve(sampled, "E(t^2)")[0].render().split())


@pytest.mark.parametrize("question", ["map", "hpd(t, 0.5)"])
def test_a_density_with_steps_is_unsolved(question):
    model = "t ~ Gamma(2, rate=1); x ~ Cauchy(floor(t), 1); observe x = 2.2"
    assert symbayes.solve(model, question)[0].status == "unsolved"
