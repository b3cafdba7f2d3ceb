import pytest
from sympy import Rational, pi, sqrt, symbols

from symbayes.document.decimals import rounded
from symbayes.document.printer import Printer, as_text, tidy
from symbayes.document.styles import Latex
from symbayes.expressions.core import power
from symbayes.expressions.functions import Beta, Choose, Exp, Log
from symbayes.expressions.held import Minus, Over, Plus, Power, Times

theta, n, k, x, sigma2, mu0 = symbols("theta n k x sigma2 mu0")


@pytest.mark.parametrize(
    ("expr", "text", "latex"),
    [
        (10296 * theta**7 * (1 - theta) ** 5, "10296θ⁷ (1 − θ)⁵", r"10296\,\theta^{7}(1 - \theta)^{5}"),
        (n - k, "n − k", "n - k"),
        (Times(2, Plus(1, Minus(theta))), "2(1 − θ)", r"2(1 - \theta)"),
        (Times(Choose(10, 7), theta), "C(10, 7) θ", r"\binom{10}{7}\,\theta"),
        (1 / Beta(n, k), "1/B(n, k)", r"\frac{1}{\mathrm{B}(n, k)}"),
        (Power(sigma2, 3), "(σ²)³", r"(\sigma^{2})^{3}"),
        (mu0 + 1, "μ₀ + 1", r"\mu_{0} + 1"),
        (1 / sqrt(2 * pi), "1/√(2π)", r"\frac{1}{\sqrt{2\pi}}"),
        (Rational(1, 16) + sqrt(33) / 16, "(1 + √33)/16", r"\frac{1 + \sqrt{33}}{16}"),
        (Plus(n, Times(-1, k)), "n − k", "n - k"),
        (Plus(n, Minus(Plus(k, 1))), "n − (k + 1)", "n - (k + 1)"),
        (Minus(Minus(x)), "−(−x)", "-(-x)"),
        (Power(-x, 2), "(−x)²", "(-x)^{2}"),
        (Times(x, -2), "x (−2)", "x(-2)"),
        (Over(1, Times(2, x)), "1/(2 x)", r"\frac{1}{2x}"),
        (Times(Log(x), n), "log(x) n", r"(\log x)\,n"),
        (Exp(-2 * x), "e^(−2 x)", "e^{-2x}"),
        (power(Rational(20), Rational(1, 13)), "20^(1/13)", "20^{1/13}"),
    ],
)
def test_textbook_forms(expr, text, latex):
    assert (as_text(expr), tidy(Printer(Latex(), None).box(expr).text)) == (text, latex)


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (Rational(5, 143), ("0.03497", 0)),
        (1 - Rational(1, 3 * 10**6), ("0.9999997", 0)),
        (Rational(51211, 300), ("170.70", 0)),
        (Rational(2, 3 * 10**400), ("6.667", -401)),
        (-Rational(10**12, 3), ("-3.333", 11)),
    ],
)
def test_decimals(number, expected):
    assert rounded(number) == expected
