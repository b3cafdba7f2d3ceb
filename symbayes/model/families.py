"""The scalar families, each declared once and in the model language: density in x, support, and parameters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from sympy import Expr, Symbol

from symbayes.expressions.core import replaced
from symbayes.model.scope import FUNCTIONS, Scope
from symbayes.syntax import tree
from symbayes.syntax.reader import read_expression


@dataclass(frozen=True)
class Form:
    """One way to give a family's parameters. A name that ends in = must be typed."""

    signature: str
    requires: str = ""
    converts: Mapping[str, str] = field(default_factory=dict)  # the density's own parameters, in terms of these
    worked: bool = False  # whether the conversion deserves a step of its own

    @cached_property
    def names(self) -> list[str]:
        return [name.rstrip("=") for name in self.signature.split(", ")]

    @cached_property
    def unnamed(self) -> list[str]:
        return [name for name in self.signature.split(", ") if not name.endswith("=")]


@dataclass(frozen=True)
class Family:
    name: str
    density: str
    lo: str
    hi: str
    forms: tuple[Form, ...]
    discrete: bool = False
    whole: str = ""  # the parameters that must be whole numbers
    aliases: Mapping[str, str] = field(default_factory=dict)


def _spread(centre: str) -> tuple[Form, ...]:
    return (
        Form(f"{centre}, var=", "var > 0"),
        Form(f"{centre}, sd=", "sd > 0", {"var": "sd^2"}),
        Form(f"{centre}, precision=", "precision > 0", {"var": "1/precision"}),
    )


def _by_moments(requires: str, **converts: str) -> tuple[Form, Form]:
    in_sd = {name: text.replace("var", "sd^2") for name, text in converts.items()}
    return (
        Form("mean=, var=", f"var > 0, {requires}", converts, worked=True),
        Form("mean=, sd=", f"sd > 0, {requires.replace('var', 'sd^2')}", in_sd, worked=True),
    )


_SHAPES = {"alpha": "a", "beta": "b"}
_LOCATION = (Form("loc, scale", "scale > 0"),)
_SHAPE_AND_SCALE = (Form("shape=, scale=", "shape > 0, scale > 0"),)

# fmt: off
_ALL = [
    Family("Bernoulli", "p^x (1 - p)^(1 - x)", "0", "1", (Form("p", "0 <= p <= 1"),), discrete=True),
    Family("Binomial", "binomial(n, x) p^x (1 - p)^(n - x)", "0", "n",
           (Form("n, p", "n >= 0, 0 <= p <= 1"),), discrete=True, whole="n"),
    Family("Poisson", "rate^x exp(-rate) / x!", "0", "oo",
           (Form("rate", "rate >= 0"),), discrete=True, aliases={"mean": "rate", "lambda": "rate"}),
    Family("DiscreteUniform", "1 / (hi - lo + 1)", "lo", "hi",
           (Form("lo, hi", "lo <= hi"),), discrete=True, whole="lo hi"),
    Family("Geometric", "(1 - p)^(x - start) p", "start", "oo",
           (Form("p, start=", "0 < p <= 1, 0 <= start <= 1"),), discrete=True, whole="start"),
    Family("NegativeBinomial", "binomial(x + r - 1, x) p^r (1 - p)^x", "0", "oo",
           (Form("r, p", "r > 0, 0 < p <= 1"),), discrete=True),
    Family("Hypergeometric", "binomial(successes, x) binomial(total - successes, draws - x) / binomial(total, draws)",
           "max(0, draws + successes - total)", "min(draws, successes)",
           (Form("total, successes, draws", "0 <= successes <= total, 0 <= draws <= total"),),
           discrete=True, whole="total successes draws"),
    Family("BetaBinomial", "binomial(n, x) (beta(x + a, n - x + b) / beta(a, b))", "0", "n",
           (Form("n, a, b", "n >= 0, a > 0, b > 0"),), discrete=True, whole="n", aliases=_SHAPES),
    Family("BetaNegativeBinomial", "binomial(x + r - 1, x) (beta(a + r, b + x) / beta(a, b))", "0", "oo",
           (Form("r, a, b", "r > 0, a > 0, b > 0"),), discrete=True, aliases=_SHAPES),
    Family("Beta", "1 / beta(a, b) x^(a - 1) (1 - x)^(b - 1)", "0", "1",
           (Form("a, b", "a > 0, b > 0"),
            Form("mean=, n=", "0 < mean < 1, n > 0", {"a": "n mean", "b": "n (1 - mean)"}, worked=True),
            *_by_moments("0 < mean < 1, var < mean (1 - mean)",
                         a="mean (mean (1 - mean) / var - 1)", b="(1 - mean) (mean (1 - mean) / var - 1)")),
           aliases=_SHAPES),
    Family("BetaPrime", "scale^b / beta(a, b) x^(a - 1) (x + scale)^(-a - b)", "0", "oo",
           (Form("a, b, scale=", "a > 0, b > 0, scale > 0"),), aliases=_SHAPES),
    Family("Gamma", "rate^shape / gamma(shape) x^(shape - 1) exp(-rate x)", "0", "oo",
           (Form("shape, rate=", "shape > 0, rate > 0"),
            Form("shape, scale=", "shape > 0, scale > 0", {"rate": "1/scale"}, worked=True),
            *_by_moments("mean > 0", shape="mean^2 / var", rate="mean / var"))),
    Family("Exponential", "rate exp(-rate x)", "0", "oo",
           (Form("rate=", "rate > 0"), Form("mean=", "mean > 0", {"rate": "1/mean"})), aliases={"scale": "mean"}),
    Family("ChiSquared", "x^(df/2 - 1) exp(-x/2) / (2^(df/2) gamma(df/2))", "0", "oo", (Form("df", "df > 0"),)),
    Family("InverseGamma", "scale^shape / gamma(shape) x^(-shape - 1) exp(-scale/x)", "0", "oo",
           (Form("shape, scale", "shape > 0, scale > 0"),)),
    Family("ScaledInvChiSquared", "(df s2 / 2)^(df/2) / gamma(df/2) x^(-df/2 - 1) exp(-(df s2 / (2 x)))", "0", "oo",
           (Form("df, s2", "df > 0, s2 > 0"),)),
    Family("Normal", "1 / sqrt(2 pi var) exp(-((x - mean)^2 / (2 var)))", "-oo", "oo", _spread("mean"),
           aliases={"mu": "mean", "sigma": "sd"}),
    Family("LogNormal", "1 / (x sqrt(2 pi var)) exp(-((log(x) - mu)^2 / (2 var)))", "0", "oo", _spread("mu"),
           aliases={"sigma": "sd"}),
    Family("Uniform", "1 / (hi - lo)", "lo", "hi", (Form("lo, hi", "lo < hi"),)),
    Family("Triangular",
           "2 (x - lo) / ((hi - lo) (mode - lo)) if x < mode or x = mode = hi "
           "else 2 (hi - x) / ((hi - lo) (hi - mode))",
           "lo", "hi", (Form("lo, mode, hi", "lo < hi, lo <= mode <= hi"),)),
    Family("Rayleigh", "x / sigma^2 exp(-(x^2 / (2 sigma^2)))", "0", "oo", (Form("sigma", "sigma > 0"),)),
    Family("Pareto", "shape minimum^shape / x^(shape + 1)", "minimum", "oo",
           (Form("shape=, minimum=", "shape > 0, minimum > 0"),)),
    Family("Lomax", "shape scale^shape / (x + scale)^(shape + 1)", "0", "oo", _SHAPE_AND_SCALE),
    Family("Weibull", "shape / scale (x/scale)^(shape - 1) exp(-(x/scale)^shape)", "0", "oo", _SHAPE_AND_SCALE),
    Family("Laplace", "1 / (2 scale) exp(-(abs(x - loc) / scale))", "-oo", "oo", _LOCATION),
    Family("Cauchy", "scale / (pi (scale^2 + (x - loc)^2))", "-oo", "oo", _LOCATION),
    Family("StudentT", "1 / (scale sqrt(df) beta(df/2, 1/2)) (1 + (x - loc)^2 / (df scale^2))^(-((df + 1) / 2))",
           "-oo", "oo", (Form("df, loc, scale", "df > 0, scale > 0"),)),
]
# fmt: on
FAMILIES = {family.name: family for family in _ALL}
X = Symbol("x")


@cache
def _template(text: str) -> tuple[Expr, dict[str, Expr]]:
    node = read_expression(text, FUNCTIONS)
    names = {part.name for part in node.walk() if isinstance(part, tree.Name)} - {"pi", "oo"}
    symbols = {name: Symbol(name) for name in names}
    return Scope(dict(symbols)).scalar(node), symbols


def formula(text: str, arguments: Mapping[str, Expr]) -> Expr:
    """One of the formulas above, held, with the arguments in place of the names."""
    template, symbols = _template(text)
    return replaced(template, {symbol: arguments.get(name, symbol) for name, symbol in symbols.items()})
