"""Seeded random problems with one unknown, each question with a judge that rests on SciPy alone."""

import random
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import sympy
from mpmath.libmp import NoConvergence
from oracle import Abstain, Infinite, Measure
from scipy_families import CHOICES, FORMS

import symbayes

TOLERANCE = 2e-6
# For each kind of parameter: the formulas in the unknown that can stand for it, by the unknown's own kind.
LINKS = {
    "unit": {
        "unit": [("theta", lambda t: t)] * 6 + [("1 - theta", lambda t: 1 - t), ("theta^2", lambda t: t * t)]
        + [("0.1 + 0.8 theta", lambda t: 0.1 + 0.8 * t)],
        "positive": [("1/(1 + theta)", lambda t: 1 / (1 + t))],
    },
    "positive": {
        "positive": [("theta", lambda t: t)] * 6 + [("2.5 theta", lambda t: 2.5 * t), ("1/theta", lambda t: 1 / t)]
        + [("theta + 1", lambda t: t + 1)],
        "unit": [("3 theta", lambda t: 3 * t)],
        "count": [("theta + 1", lambda t: t + 1)],
    },
    "shape": {"positive": [("theta", lambda t: t)]},
    "real": {
        "real": [("theta", lambda t: t)] * 5 + [("2 theta - 1", lambda t: 2 * t - 1)],
        "positive": [("theta", lambda t: t)],
        "count": [("theta", lambda t: t)],
    },
    "count": {"count": [("theta + 1", lambda t: t + 1)]},
}  # fmt: skip
RANGES = {"unit": (0, 1), "positive": (0, np.inf), "real": (-np.inf, np.inf), "count": (0, np.inf)}
TYPED = {  # densities as a course would type them, and whether they are proper
    "unit": [
        ("Density(theta (1 - theta)^2, 0, 1)", lambda t: t * (1 - t) ** 2, 0, 1),
        ("Density(1 + theta, 0, 1)", lambda t: 1 + t, 0, 1),
        ("Density(min(theta, 1 - theta), 0, 1)", lambda t: np.minimum(t, 1 - t), 0, 1),
        ("Density(3 if theta < 1/2 else 1, 0, 1)", lambda t: np.where(t < 0.5, 3, 1), 0, 1),
        ("Density(sin(pi theta), 0, 1)", lambda t: np.sin(np.pi * t), 0, 1),
        ("Density(1/theta, 0, 1)", lambda t: 1 / t, 0, 1),
    ],
    "positive": [
        ("Density(1/theta, 0, oo)", lambda t: 1 / t, 0, np.inf),
        ("Flat on [0, oo]", np.ones_like, 0, np.inf),
        ("Density(1/theta^3, 1, oo)", lambda t: t**-3, 1, np.inf),
        ("Density(theta^2 exp(-theta^2), 0, oo)", lambda t: t * t * np.exp(-t * t), 0, np.inf),
    ],
    "real": [
        ("Flat", np.ones_like, -np.inf, np.inf),
        ("Density(1 - theta^2, -1, 1)", lambda t: 1 - t * t, -1, 1),
        ("Density(exp(-theta^4), -oo, oo)", lambda t: np.exp(-(t**4)), -np.inf, np.inf),
    ],
    "count": [
        ("Mass(theta, 1, 20)", lambda t: t, 1, 20),
        ("Mass(theta / 2^theta, 1, oo)", lambda t: t * 0.5**t, 1, np.inf),
        ("Mass(1/theta^2, 1, 60)", lambda t: t**-2, 1, 60),
    ],
}
JEFFREYS = {  # from the tables, for the unknown in the last place
    "Bernoulli({})": lambda t: (t * (1 - t)) ** -0.5,
    "Binomial({}, {})": lambda t: (t * (1 - t)) ** -0.5,
    "Geometric({}, start=1)": lambda t: 1 / (t * (1 - t) ** 0.5),
    "Poisson({})": lambda t: t**-0.5,
    **dict.fromkeys(["Exponential(rate={})", "Exponential(mean={})", "Gamma({}, rate={})"], lambda t: 1 / t),
    **dict.fromkeys(["Normal({}, sd={})", "Normal({}, var={})", "Rayleigh({})"], lambda t: 1 / t),
}
SUFFICIENT = {  # summaries that are enough, whichever parameter is the unknown
    "Bernoulli": ["sum"],
    "Poisson": ["sum"],
    "Geometric": ["sum"],
    "Exponential": ["sum"],
    "Normal": ["sum", "sumsq"],
    "Rayleigh": ["sumsq"],
    "Gamma": ["sum", "product"],
    "Pareto": ["min", "product"],
    "DiscreteUniform": ["min", "max"],
}
CONJUGATE = [  # a likelihood, the place of its unknown, and the families of prior that suit it
    *[(text, 0, ("Beta",)) for text in ("Bernoulli({})", "Geometric({}, start=0)", "Geometric({}, start=1)")],
    *[(text, 1, ("Beta",)) for text in ("Binomial({}, {})", "NegativeBinomial({}, {})")],
    *[(text, 0, ("Gamma", "Exponential")) for text in ("Poisson({})", "Exponential(rate={})")],
    *[(text, 1, ("Gamma", "ChiSquared")) for text in ("Gamma({}, rate={})", "Normal({}, precision={})")],
    *[(text, 1, ("InverseGamma", "ScaledInvChiSquared")) for text in ("Normal({}, var={})", "Laplace({}, {})")],
    *[(text, 0, ("Normal",)) for text in ("Normal({}, sd={})", "Normal({}, var={})", "LogNormal({}, sd={})")],
    ("Exponential(mean={})", 0, ("InverseGamma",)),
    ("Pareto(shape={}, minimum={})", 0, ("Gamma",)),
    ("Uniform(0, {})", 0, ("Pareto", "Uniform")),
    ("Binomial({}, {})", 0, ("Poisson", "Geometric")),
]
COMMON = ("Beta", "Gamma", "Normal", "Binomial", "Bernoulli", "Poisson", "Exponential")


@dataclass
class Case:
    model: str
    questions: dict[str, Callable]  # from the answer's value, or None if there is none, to whether it is right
    values: dict = field(default_factory=dict)  # of the given symbols
    possible: Callable = lambda: True  # whether the data can happen


_UNDERFLOW = 1e-150  # the root of the least float


def close(got, expected, scale=0.0):
    return got is not None and abs(got - expected) <= TOLERANCE * abs(expected) + 1e-7 * scale + _UNDERFLOW


def equals(compute):
    """A judge of one number. `compute` gives it with the scale of its error, or finds that it is infinite."""

    def judge(got):
        try:
            expected = compute()
        except Infinite:
            return got is None
        expected = expected if isinstance(expected, tuple) else (expected,)
        if not np.isfinite(expected[0]):
            raise Abstain
        return close(got, *expected)

    return judge


class _Maker:
    def __init__(self, seed):
        self.random, self.numpy = random.Random(seed), np.random.default_rng(seed)
        self.symbolic, self.values, self.suited = self.random.random() < 0.15, {}, ()

    def pick_form(self, forms):
        return self.random.choices(forms, [3 if form.family in COMMON else 1 for form in forms])[0]

    def parameters(self, form, skip=None):
        """Numbers, and how they are typed: in a symbolic problem some are given symbols."""
        numbers, typed = [self.random.choice(CHOICES[kind]) for kind in form.kinds.split()], []
        for place, (kind, number) in enumerate(zip(form.kinds.split(), numbers, strict=True)):
            if self.symbolic and kind in LINKS and place != skip and self.random.random() < 0.6:
                self.values[name := f"c{len(self.values) + 1}"] = number
                typed.append(name)
            else:
                typed.append(str(number))
        return numbers, typed

    def family_prior(self, kind):
        forms = [form for form in FORMS if form.domain == kind]
        form = self.pick_form([form for form in forms if form.family in self.suited] or forms)
        numbers, typed = self.parameters(form)
        twin = form.at(*numbers)
        lo, hi = map(float, twin.support())
        kinks = (lo, hi, *numbers, *twin.ppf([0.02, 0.5, 0.98])) if not form.discrete else ()
        return form.text.format(*typed), Measure(twin.logpdf, lo, hi, form.discrete, kinks)

    def prior(self, kind):
        style = self.random.choices(["family", "on", "mixture", "typed", "listed", "spike"], [12, 2, 2, 3, 2, 1])[0]
        if style == "typed":
            text, density, lo, hi = self.random.choice(TYPED[kind])
            return text, Measure(lambda t: np.log(density(t)), lo, hi, kind == "count", (0.5, 1))
        if style == "listed":
            weights = {value: self.random.randint(1, 5) for value in self.random.sample(CHOICES[kind], 4)}
            return f"Discrete({weights})", Measure(None, atoms=weights)
        text, first = self.family_prior(kind)
        if style == "on":
            a, b = (round(self.typical(first, level), 1) for level in (0.2, 0.85))
            a, b = (int(a), int(b)) if first.integer else (a, b)
            if first.lo <= a < b <= first.hi:
                a, b = self.random.choice([(a, b), (a, np.inf), (-np.inf, b)])
                return f"{text} on [{a}, {b}]", replace(first, lo=max(a, first.lo), hi=min(b, first.hi))
        if style == "mixture":
            other, second = self.family_prior(kind)

            def log_density(t):
                return np.log(0.3 * first.height(t) + 0.7 * second.height(t))

            ends = min(first.lo, second.lo), max(first.hi, second.hi)
            return f"0.3 {text} + 0.7 {other}", Measure(log_density, *ends, first.integer, first.kinks + second.kinks)
        if style == "spike" and not first.integer:
            point = self.random.choice(CHOICES[kind])
            return f"0.5 Point({point}) + 0.5 {text}", replace(first, atoms={point: 1.0})
        return text, first

    @staticmethod
    def typical(measure, level):
        """Roughly a quantile, among moderate values."""
        t = measure.grid()
        w = np.concatenate([list(measure.atoms.values()), *[w * measure.height(x) for x, w in measure.pieces()]])
        w = np.where((abs(t) < 60) & ((abs(t) > 0.02) | measure.discrete), np.nan_to_num(w, posinf=0), 0)
        order = np.argsort(t)
        return float(t[order][min(np.searchsorted(np.cumsum(w[order]), level * w.sum()), len(t) - 1)])

    def case(self):
        form = self.pick_form([form for form in FORMS if LINKS.keys() & form.kinds.split()])
        place = self.random.choice([k for k, kind in enumerate(form.kinds.split()) if kind in LINKS])
        conjugate = self.symbolic or self.random.random() < 0.3  # in symbols, little else has a closed form
        if conjugate:
            text, place, self.suited = self.random.choice(CONJUGATE)
            form = next(form for form in FORMS if form.text == text)
        kinds = form.kinds.split()
        links = LINKS[kinds[place]]
        kind = self.random.choices(list(links), [6, 1, 1][: len(links)])[0]
        link_text, link = self.random.choice(links[kind])
        if conjugate or (form.kinked and kind != "count"):
            kind, (link_text, link) = next(iter(links)), next(iter(links.values()))[0]
        numbers, typed = self.parameters(form, place)
        typed[place] = link_text

        def child(t):
            return form.at(*numbers[:place], link(t), *numbers[place + 1 :])

        if form.text in JEFFREYS and place == len(kinds) - 1 and link_text == "theta" and self.random.random() < 0.15:
            prior_text, prior = "Jeffreys", Measure(lambda t: np.log(JEFFREYS[form.text](t)), *RANGES[kind])
        else:
            prior_text, prior = self.prior(kind)
        truth = child(self.typical(prior, self.random.uniform(0.15, 0.85)))
        lines, stages, complete = [], [], True
        for _ in range(self.random.choice([1, 1, 1, 2, 3])):
            line, log_likelihood, seen = self.observation(form, truth, child)
            lines.append(f"observe {line}")
            stages.append((log_likelihood, seen))
            complete &= ":" not in line
        states = [prior]
        for log_likelihood, seen in stages:
            states.append(states[-1].times(log_likelihood, seen))
        flat = Measure(np.zeros_like, *RANGES[kind]) if not prior.discrete else None
        for log_likelihood, seen in stages if flat else ():
            flat = flat.times(log_likelihood, seen)
        stage = self.random.choice([len(stages)] * 8 + [0, 1])
        prefix = "" if stage == len(stages) else "after 1: " if stage else "prior: "
        asker = _Asker(self.random, prior, states[stage], child, form, self.draws(form, truth, 1)[0])
        questions = asker.questions(evidence=complete and stage > 0)
        if flat and not prefix and not prior.atoms:
            questions["mle"] = _highest(replace(flat, lo=prior.lo, hi=prior.hi))
        chosen = self.random.sample(list(questions), min(4, len(questions)))
        given = [f"given {', '.join(self.values)}"] * bool(self.values)
        model = [*given, f"theta ~ {prior_text}", f"x ~ {form.text.format(*typed)}", *lines]
        return Case(
            "; ".join(model), {prefix + q: questions[q] for q in chosen}, self.values, lambda: _some(states[-1])
        )

    def draws(self, form, truth, n):
        values = truth.ppf(self.numpy.uniform(0.05, 0.95, n))
        if form.discrete:
            return [int(value) for value in values]
        return [min(float(f"{value:.2g}"), 0.99 if form.domain == "unit" else 1e4) for value in values]

    def observation(self, form, truth, child):
        """The text after `observe`, the log-likelihood, and the values seen."""
        style = self.random.choices(["one", "list", "counts", "summary", "censored"], [4, 4, 2, 3, 2])[0]
        data = self.draws(form, truth, 1 if style == "one" else self.random.choice([2, 3, 4, 6]))
        if style == "censored" and form.family != "Bernoulli":
            a, b = min(data), max(data)
            options = [(f"x <= {b}", lambda t: child(t).cdf(b))]
            options += [(f"x > {a}", lambda t: child(t).sf(a))] * bool(truth.sf(a) > 0)
            options += [(f"{a} < x <= {b}", lambda t: _between(child(t), a, b))] * (a < b)
            text, chance = self.random.choice(options)
            return text, lambda t: np.log(chance(t)), (a, b)
        text = f"x = {data if data[1:] else data[0]}"
        if style == "counts":
            most = self.random.choice([9, 9, 90, 5000])
            counts = {value: self.random.randint(1, most) for value in data}
            text, data = f"x = counts({counts})", [value for value, count in counts.items() for _ in range(count)]
        if style == "summary" and form.family in SUFFICIENT:
            exact = [sympy.Rational(str(value)) for value in data]
            known = {"sum": sum(exact), "sumsq": sum(v * v for v in exact), "product": sympy.prod(exact)}
            known |= {"min": min(exact), "max": max(exact)}
            typed = {word: known[word] for word in SUFFICIENT[form.family]}
            if "sum" in typed and self.random.random() < 0.5:
                typed["mean"] = typed.pop("sum") / len(data)
                if typed.pop("sumsq", None) is not None:
                    typed["var"] = sum((v - typed["mean"]) ** 2 for v in exact) / (len(data) - 1)
            text = f"x: n = {len(data)}, " + ", ".join(f"{word} = {value}" for word, value in typed.items())
        values, counts = np.unique(data, return_counts=True)
        return text, lambda t: counts @ np.broadcast_to(child(t).logpdf(values[:, None]), (len(values), len(t))), values


def _between(twin, a, b):
    return np.where(twin.cdf(a) < 0.5, twin.cdf(b) - twin.cdf(a), twin.sf(a) - twin.sf(b))


def _some(measure):
    try:
        return measure.total > 0
    except Infinite:
        return True


class _Asker:
    """Questions about one state of knowledge, each with its judge."""

    def __init__(self, chooser, prior, posterior, child, form, x):
        self.prior, self.posterior, self.child, self.form, self.x = prior, posterior, child, form, x
        self.level = chooser.choice([0.5, 0.8, 0.9, 0.95])
        self.c = float(f"{_Maker.typical(posterior, chooser.uniform(0.2, 0.7)):.2g}")

    def questions(self, evidence):
        post, c, level, x = self.posterior, self.c, self.level, self.x
        found = {
            "eap": equals(self.mean),
            "variance": equals(self.variance),
            "sd": equals(lambda: self.variance()[0] ** 0.5),
            "E(theta^2 + theta)": equals(lambda: post.mean(lambda t: t * t + t)),
            f"E(abs(theta - {c}))": equals(lambda: post.mean(lambda t: abs(t - c), [c])),
            f"P(theta > {c})": equals(lambda: (self.above(post), 0.01)),
            f"P(theta <= {c} or theta > {c} + 1)": equals(
                lambda: (post.probability(lambda t: (t <= c) | (t > c + 1), [c, c + 1]), 0.01)
            ),
            f"E(theta | theta > {c})": equals(self.mean_above),
            f"odds(theta > {c})": equals(lambda: _odds(self.above(post))),
            f"Var(min(theta, {c}))": equals(lambda: self.variance(lambda t: np.minimum(t, c))),
            "E(exp(-theta^2))": equals(lambda: post.mean(lambda t: np.exp(-t * t))),
            f"P(theta^2 - theta < {c})": equals(self.below_a_parabola),
            "median": self.quantile(0.5),
            f"quantile(theta, {level})": self.quantile(level),
            f"interval(theta, {level})": self.interval,
            "estimate(theta, loss = (theta - a)^2)": equals(lambda: self.variance() and self.mean()),
            f"P(next x > {x})": equals(lambda: (post.mean(lambda t: self.child(t).sf(x), [x])[0], 0.01)),
        }
        predicted = equals(lambda: post.mean(lambda t: self.child(t).pdf(x), [x]))
        found[f"P(next x = {x})" if self.form.discrete else f"density(next x = {x})"] = predicted
        if self.form.family in (*COMMON, "Uniform", "Geometric", "NegativeBinomial", "Rayleigh", "Laplace"):
            found["E(next x)"] = equals(self.predicted_mean)
            found["Var(next x)"] = equals(self.predicted_variance)
        if post.lo >= 0 and not post.discrete and all(t > 0 for t in post.atoms):
            found["E(log(theta))"] = equals(lambda: post.mean(np.log, [1]))
            found["E(1/theta)"] = equals(lambda: post.mean(lambda t: 1 / t))
            found["median(theta^2)"] = lambda got: self.quantile(0.5)(got and got**0.5)
        if post.discrete or not post.atoms:
            found |= {"map": _highest(post), "posterior": self.density}
        if not (post.discrete or post.atoms):
            found["estimate(theta, loss = 3 (theta - a) if theta > a else a - theta)"] = self.linear_loss(0.75)
            found[f"hpd(theta, {level})"] = self.highest_density
            found["estimate(theta, loss = abs(theta - a))"] = self.linear_loss(0.5)
        if self.form.discrete:
            found["median(next x)"] = self.predicted_median
        if evidence:
            found["evidence"] = equals(self.evidence)
            found[f"bayes_factor(theta > {c})"] = equals(
                lambda: _odds(self.above(post)) / _odds(self.above(self.prior))
            )
        return {text: self.if_proper(judge) for text, judge in found.items()}

    def if_proper(self, judge):
        def guarded(got):
            try:
                self.posterior.total  # noqa: B018
            except Infinite:
                if got is not None:  # an improper prior may still have a mode
                    raise Abstain from None
                return True
            return judge(got)

        return guarded

    def evidence(self):
        found = self.posterior.total / self.prior.total * np.exp(self.posterior.log_scale)
        return found if found > 1e-290 else _abstain()

    def mean(self):
        return self.posterior.mean(lambda t: t)

    def variance(self, g=lambda t: t):
        centre, scale = self.posterior.mean(g, [self.c])
        return self.posterior.mean(lambda t: (g(t) - centre) ** 2, [self.c])[0], 1e-8 * scale**2

    def mean_above(self):
        chance = self.above(self.posterior)
        return self.posterior.mean(lambda t: t * (t > self.c), [self.c])[0] / chance if chance > 1e-6 else _abstain()

    def below_a_parabola(self):
        roots = np.roots([1, -1, -self.c]).real
        return self.posterior.probability(lambda t: t * t - t < self.c - 1e-12 * self.posterior.discrete, roots), 0.01

    def predicted_mean(self):
        if self.form.domain == "real":  # E|x| must be finite, and it grows as the spread does
            self.posterior.mean(lambda t: self.child(t).std())
        return self.posterior.mean(lambda t: self.child(t).mean())

    def predicted_variance(self):
        centre, _ = self.predicted_mean()
        return self.posterior.mean(lambda t: self.child(t).var() + (self.child(t).mean() - centre) ** 2)

    def predicted_median(self, got):
        below, upto = (self.posterior.mean(lambda t, x=x: self.child(t).cdf(x))[0] for x in (got - 1, got))
        return below < 0.5 + 1e-9 and upto > 0.5 - 1e-9

    def above(self, measure):
        return measure.probability(lambda t: t > self.c, [self.c])

    def quantile(self, level):
        def judge(got):
            if got is None:
                return False
            pad = 3e-7 * abs(got) + 1e-12
            below, upto = (self.posterior.probability(lambda t, q=q: t <= q, [q]) for q in (got - pad, got + pad))
            return below - 1e-7 <= level <= upto + 1e-7

        return judge

    def interval(self, got):
        return got is not None and all(self.quantile((1 + s * self.level) / 2)(q) for s, q in zip((-1, 1), got))  # noqa: B905

    def linear_loss(self, level):
        def judge(got):
            try:
                self.mean()
            except Infinite:
                return got is None
            return self.quantile(level)(got)

        return judge

    def density(self, got):
        points = [_Maker.typical(self.posterior, level) for level in (0.11, 0.52, 0.93)]
        points = (
            points if self.posterior.discrete else [t * 0.9999 for t in points if self.posterior.height(t * 0.9999)]
        )
        return got is not None and all(
            close(got(t), self.posterior.height(t)[0] / self.posterior.total) for t in points
        )

    def highest_density(self, got):
        post, grid = self.posterior, self.posterior.grid()
        heights = post.height(grid)
        if got is None:  # right only where the density is level over a stretch
            return np.isclose(heights, post.height(self.c + 1e-9)[0], rtol=1e-12, atol=0).sum() > 500 or _abstain()
        spans, ends = np.reshape(got, (-1, 2)), np.ravel(got)

        def inside(t):
            return np.any([(a <= t) & (t <= b) for a, b in spans], axis=0)

        clear = ~np.isclose(grid[:, None], ends, rtol=1e-6, atol=1e-12).any(axis=1)
        lowest, rest = heights[inside(grid) & clear].min(), heights[~inside(grid) & clear].max(initial=0)
        return abs(post.probability(inside, ends) - self.level) < 1e-5 and lowest >= rest * (1 - 1e-5)


def _abstain():
    raise Abstain


def _odds(chance):
    return chance / (1 - chance) if 1e-3 < chance < 1 - 1e-3 else _abstain()


def _highest(measure):
    """A judge of a mode. Without one, the greatest height must be tied, or approached toward an end."""

    def judge(got):
        grid = measure.grid()
        grid = grid if measure.discrete else grid[(abs(grid) < 1e12) & (abs(grid) > 1e-12)]
        heights = np.nan_to_num(measure.height(grid), posinf=0)
        if not heights.max() > 1e-290:
            raise Abstain
        tops = grid[heights >= heights.max() * (1 - 1e-9)]
        if got is None:
            if measure.discrete:
                return len(tops) > 1 or tops[0] == grid[-1]
            near = [np.nan_to_num(measure.height(tops[0] + side * 1e-7)[0]) for side in (-1, 1)]
            return np.ptp(tops) > 1e-3 or abs(tops).max() > 1e10 or max(near) < 0.9 * heights.max() or _abstain_at(tops)
        nudges = np.array([0] if measure.discrete else [0, -1e-13, 1e-13, -1e-5, 1e-5]) * max(abs(got), 1e-3)
        around = np.nan_to_num(measure.height(got + nudges))
        return around[:3].max() >= max(heights.max() * (1 - 1e-7), around.max() * (1 - 1e-12))

    def _abstain_at(tops):
        """A flat-topped grid can miss a tie between two separate peaks."""
        heights = np.nan_to_num(measure.height(grid := measure.grid()), posinf=0)
        return np.ptp(grid[heights > heights.max() * 0.999]) > 0.3 * (1 + abs(tops[0])) and _abstain()

    return judge


def one_unknown(seed):
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _Maker(seed).case()


def reading(answer, values):
    """An answer in floats: a number, an array of ends, a density as a function, or None."""
    at = {sympy.Symbol(name): sympy.Rational(str(number)) for name, number in values.items()}
    if not all(condition.subs(at) for condition in answer.conditions):
        raise Abstain
    if answer.status == "none":
        return None
    if answer.question.endswith("posterior"):
        if answer.table:
            table = {float(key): mass for key, mass in answer.table.items()}
            return lambda t: float(sympy.sympify(table.get(t, 0)).subs(at).doit())
        if answer.exact is None:
            raise Abstain
        density, theta = answer.exact.subs(at), sympy.Symbol("theta")
        return lambda t: float(density.subs(theta, int(t) if t == int(t) else sympy.Float(t, 30)).doit())
    if answer.value is not None:
        return np.array(answer.value, float)[()]
    exact = answer.exact
    if any(part.args[0].subs(at) > 2000 for part in exact.atoms(sympy.uppergamma, sympy.lowergamma)):
        raise Abstain  # SymPy would write out every term
    ends = [exact.start, exact.end] if isinstance(exact, sympy.Interval) else exact
    return np.array([float(end.subs(at)) for end in ends]) if ends is not exact else float(exact.subs(at).doit())


def judged(case, seconds=10):
    """The solution, or None if the model was refused; and for each question right, wrong, unsolved or unjudged."""
    try:
        solution = symbayes.solve(case.model, list(case.questions), seconds=seconds)
    except symbayes.ProblemError as error:
        return None, {f"refused: {error.cause}": verdict(lambda: not case.possible()).replace("wrong", "refused")}
    return solution, {
        answer.question: "unsolved"
        if answer.status == "unsolved"
        else verdict(lambda answer=answer: case.questions[answer.question](reading(answer, case.values)))
        for answer in solution.answers
    }


def verdict(judge):
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return "right" if judge() else "wrong"
        except (Abstain, Infinite, NoConvergence):  # the last from SymPy, once large shapes are put in
            return "unjudged"
