"""The names that an answer may use: functions, families, and the problem's own symbols."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from sympy import Expr, Integer, Symbol, pi

from symbayes.expressions import functions
from symbayes.expressions.binders import SampleMax, SampleMin, SampleSum
from symbayes.expressions.conditions import Delta
from symbayes.expressions.core import HALF, Label, parts, symbols_in
from symbayes.expressions.held import Minus, Named, Over, Power, Times, minus, root
from symbayes.expressions.notation import Bar
from symbayes.model.families import FAMILIES
from symbayes.model.records import Model, Summary, Values
from symbayes.model.scope import FUNCTIONS, flat
from symbayes.model.vectors import VECTOR_FAMILIES

Build = Callable[..., Expr]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _erfc(z: Expr) -> Expr:
    return Times(2, functions.Phi(Minus(Times(root(Integer(2)), z))))


def _bell(z: Expr) -> Expr:
    return Over(functions.Exp(Minus(Over(Power(z, 2), 2))), root(Times(2, pi)))


def _beta_between(a: Expr, b: Expr, lo: Expr, hi: Expr) -> Expr:
    return minus(functions.BetaCDF(a, b, hi), functions.BetaCDF(a, b, lo))


# Beyond the model language's own: each spelling, with what it builds for each number of arguments.
_MORE_FUNCTIONS: dict[str, dict[int, Build]] = {
    "C choose comb nCr ncr binom Choose Binomial COMBIN": {2: functions.Choose},
    "B Beta beta betafn": dict.fromkeys(range(2, 30), functions.Beta),
    "Gamma": {1: functions.Gamma, 2: functions.UpperGamma},
    "uppergamma": {2: functions.UpperGamma},
    "gamma lowergamma": {1: functions.Gamma, 2: lambda a, z: Times(functions.Gamma(a), functions.GammaCDF(a, z))},
    "fact FACT Factorial": {1: functions.Factorial},
    "Rational Fraction frac": {2: Over},
    "pow power": {2: Power},
    "Sqrt SQRT root": {1: root},
    "Exp EXP": {1: functions.Exp},
    "Log Ln LN": {1: functions.Log},
    "log10": {1: lambda u: Over(functions.Log(u), functions.Log(10))},
    "log2": {1: lambda u: Over(functions.Log(u), functions.Log(2))},
    "Abs": {1: FUNCTIONS["abs"][0]},
    "Max": {2: FUNCTIONS["max"][0]},
    "Min": {2: FUNCTIONS["min"][0]},
    "tan": {1: functions.Tan},
    "atan arctan": {1: functions.ArcTan},
    "ceil ceiling": {1: functions.Ceiling},
    "floor": {1: lambda u: Minus(functions.Ceiling(Minus(u)))},
    "erfc": {1: _erfc},
    "erf": {1: lambda z: minus(1, _erfc(z))},
    "erfinv": {1: lambda u: Over(functions.Probit(Times(HALF, minus(u, -1))), root(Integer(2)))},
    "pnorm": {1: functions.Phi, 3: lambda x, mean, sd: functions.Phi(Over(minus(x, mean), sd))},
    "phi dnorm": {1: _bell, 3: lambda x, mean, sd: Over(_bell(Over(minus(x, mean), sd)), sd)},
    "qnorm probit": {1: functions.Probit},
    "pbeta": {3: lambda x, a, b: functions.BetaCDF(a, b, x)},
    "betainc_regularized": {4: _beta_between},
    "pgamma": {3: lambda x, shape, rate: functions.GammaCDF(shape, Times(rate, x))},
    "Q": {2: functions.GammaTail},
    "P": {2: functions.GammaCDF},
    "pt": {2: lambda t, df: functions.StudentCDF(df, t)},
    "psi digamma": {1: lambda z: functions.Polygamma(0, z)},
    "polygamma": {2: functions.Polygamma},
    "zeta": {1: lambda s: functions.Zeta(s, 1), 2: functions.Zeta},
    "polylog": {2: functions.Polylog},
    "besselk": {2: functions.BesselK},
    "delta DiracDelta": {1: Delta},
}
MORE_FUNCTIONS = {name: builds for names, builds in _MORE_FUNCTIONS.items() for name in names.split()}
# I_x(a, b) and the like: the function that takes the subscript, and whether it takes it first.
SUBSCRIPTED = {"I": ("pbeta", True), "K": ("besselk", True), "Li": ("polylog", True), "psi": ("polygamma", True)}
SUBSCRIPTED |= {"T": ("pt", False), "F": ("pt", False), "t": ("StudentT", True)}
INTEGRALS = {"integral", "integrate", "Integral", "Integrate", "quad", "int"}
SUMS = {"summation", "Sum", "sum", "nsum"}
PRODUCTS = {"product", "Product", "prod"}
BINDERS = INTEGRALS | SUMS | PRODUCTS
CALLED = {*FUNCTIONS, *MORE_FUNCTIONS, *BINDERS, "Piecewise", "Eq", "between"}
NEED_NO_BRACKETS = {"log", "ln", "sqrt", "exp", "sin", "cos", "tan", "arctan"}

_NICKNAMES = {
    "Beta": "be b",
    "Gamma": "ga gam g erlang",
    "Normal": "n norm gaussian gauss",
    "LogNormal": "lognorm",
    "InverseGamma": "ig invgamma invgam igamma",
    "ScaledInvChiSquared": "scaledinvchi2 invchi2 invchisquared scaledinversechisquared scaleinvchi2 scaledinvchisq",
    "ChiSquared": "chi2 chisq chisquare",
    "Exponential": "exp expo expon",
    "Uniform": "u unif",
    "Pareto": "pa par",
    "StudentT": "t student st",
    "Bernoulli": "bern ber",
    "Binomial": "bin binom",
    "Poisson": "po poi pois",
    "Geometric": "geo geom",
    "NegativeBinomial": "nb negbin negbinom nbinom negbinomial",
    "BetaBinomial": "bb betabin betabinom",
    "Dirichlet": "dir d",
    "Categorical": "cat",
    "MultivariateNormal": "mvn mvnormal n2 n3",
    "InverseWishart": "iw invwishart",
    "Point": "point",
    "MultivariateT": "multivariatet mvt",
}
_FAMILIES = {name.lower(): name for name in (*FAMILIES, *VECTOR_FAMILIES)}
_FAMILIES |= {nickname: name for name, nicknames in _NICKNAMES.items() for nickname in nicknames.split()}
FAMILY_IN_WORDS = "|".join(sorted((name for name in _FAMILIES if len(name) > 3), key=len, reverse=True))
_MISSPELT = {
    misspelt: family
    for name, family in _FAMILIES.items()
    for k in range(1, len(name) - 1)
    for misspelt in (
        name[:k] + name[k + 1 :],
        name[: k + 1] + name[k:],
        name[:k] + name[k + 1] + name[k] + name[k + 2 :],
    )
    if len(name) > 4 and name in (family.lower(), "gaussian")
}
_CALL = re.compile(r"([^\W\d][\w-]*) ?[(\[{]$")


@lru_cache(maxsize=1024)
def family_named(name: str) -> str | None:
    """A long name may have one letter missing, doubled or out of place, as in Gama, Poison and Dirichelt."""
    name = re.sub(r"[-_ ]", "", name).lower()
    return _FAMILIES.get(name) or _MISSPELT.get(name)


def takes_several_arguments(opener: str) -> bool:
    """Whether a text ends with the opening of a call such as Beta( or C(, in which 183,204 is two numbers."""
    call = _CALL.search(opener.replace("Γ", "Gamma").replace("β", "beta"))
    if not call or (call.group(1).lower() in ("exp", "n", "p", "t", "u", "g") and call.group(1).islower()):
        return False
    name = call.group(1)
    return (
        1 not in MORE_FUNCTIONS.get(name, {1: None}) or name in ("binomial", "min", "max") or bool(family_named(name))
    )


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """One spelling for mu0, mu_0 and mu[0]."""
    return re.sub(r"[_\[\], ]", "", name.removeprefix("next "))


class Vocabulary:
    """What the names of one problem stand for, each under its bare spelling."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables = {bare(x.name): x for variable in model.variables for x in variable.symbols}
        self._arrays = {variable.name for variable in model.variables if variable.shape == "matrix"}
        observed = {getattr(each, "variable", None) for each in model.observations}
        self.unobserved = {x for variable in model.variables if variable not in observed for x in variable.symbols}
        values = (each for variable in model.variables for each in variable.span.values or ())
        self.labels = {each.content: each for each in values if isinstance(each, Label)}
        self.symbols: dict[str, Expr] = {bare(x.name): x for x in model.facts.given if not x.name.endswith("[i]")}
        for name, symbol in list(self.symbols.items()):  # sigma2 is written σ²
            if name.endswith("2") and name[:-1] not in self.variables:
                self.symbols.setdefault(name[:-1], root(symbol))
        summaries = [each for each in model.observations if isinstance(each, Summary)]
        self.samples = {
            bare(each.variable.name): each for each in summaries if any(map(symbols_in, each.known.values()))
        }
        self.given = model.facts.given | {stand_in(each.variable.symbol) for each in self.samples.values()}
        for name, sample in self.samples.items():
            self.symbols = self._statistics(name, sample) | self.symbols

    @staticmethod
    def _statistics(name: str, sample: Summary) -> dict[str, Expr]:
        x, n = sample.variable.symbol, sample.known["n"]
        known = dict(sample.known)
        if sample.general:
            known |= {"sum": SampleSum(x, x, n), "max": SampleMax(x, x, n), "min": SampleMin(x, x, n)}
        found = {}
        if "sum" in known:
            means = [f"{name}bar", f"{name.upper()}bar"]
            found = dict.fromkeys(
                [*means, *[f"{mean}{n}" for mean in means], "samplemean"], Named(Bar(x), Over(known["sum"], n))
            )
        for word, order in (("max", str(n)), ("min", "1")):
            if word in known:
                found |= dict.fromkeys([name + word, word + name, name + order], known[word])
        return found

    def knows(self, name: str) -> bool:
        return bare(name) in self.symbols or bare(name) in self.variables or name in self._arrays

    def may_use(self, name: str) -> bool:
        """Whether it can stand in an answer, as a variable that was observed in figures cannot."""
        is_sample = bare(name) in self.samples
        return is_sample or bare(name) in self.symbols or self.variables.get(bare(name)) in self.unobserved

    def meaning(self, name: str) -> Expr | None:
        key = bare(name)
        found = self.symbols.get(key, self.variables.get(key))
        if found is None and f"{key}2" in self.variables:
            return root(self.variables[f"{key}2"])
        return pi if found is None and name == "pi" else found

    @cached_property
    def most_digits(self) -> int:
        """How long a power or a factorial may be. A problem with a billion trials needs (10⁹)!, and a coin does not."""
        stated = [
            e for variable in self.model.variables[:50] for b in variable.branches for e in b.distribution.expressions()
        ]
        for each in self.model.observations[:50]:
            if isinstance(each, Values):
                stated += [
                    Integer(each.size),
                    *[entry * each.size for point in list(each.counts)[:50] for entry in point],
                ]
            elif isinstance(each, Summary):
                stated += each.known.values()
        sizes = [abs(part.p) // part.q for expr in stated for part in parts(expr) if part.is_Rational]
        largest = min(max(sizes, default=1), 10**15)
        return max(10_000, int(10 * largest * math.log10(largest + 2)))

    @cached_property
    def constants(self) -> dict[str, Expr]:
        """The model's named numbers and derived quantities, which working may use."""
        named = {name: flat(item) for name, item in self.model.scope.names.items()}
        return {bare(name): entries[0] for name, entries in named.items() if len(entries) == 1}


def stand_in(x: Expr) -> Expr:
    """The symbol that the engine gives to any one member of a general sample."""
    return Symbol(f"{x.name}[i]")
