"""Summaries that stand for a sample: read, completed with the sums that follow, and checked against each other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, Symbol

from symbayes.algebra.facts import Range
from symbayes.algebra.simplify import simplify
from symbayes.errors import ProblemError, suggestion
from symbayes.expressions.conditions import AtMost, Less, compare
from symbayes.expressions.core import ZERO, Equal, is_infinite, power, symbols_in, value
from symbayes.expressions.notation import Bar, Listing, Word, joined
from symbayes.model.domains import Domains, in_words
from symbayes.model.records import Variable
from symbayes.model.scope import Scope
from symbayes.syntax import tree
from symbayes.syntax.tree import Tree

SUMMARIES = ("n", "sum", "mean", "sd", "var", "sumsq", "min", "max", "product")
_ALIASES = {"variance": "var", "total": "sum"}

Known = dict[str, Expr]


def read_summaries(variable: Variable, nodes: Sequence[Tree], scope: Scope, domains: Domains) -> tuple[Known, Expr]:
    """What is known of the sample, and the summaries as mathematics."""
    typed = _typed(nodes, scope, domains)
    if "n" not in typed:
        raise ProblemError(f"The summaries also need the sample size, as in `observe {variable.name}: n = 10, ...`.")
    known = {word: value(number) for word, number in typed.items()}
    check_size(known["n"], 2 if known.keys() & {"sd", "var"} else 1, domains)
    _complete(known, variable, domains)
    for condition, why in _consistency(known, variable.span):
        domains.require(
            condition, f"The summaries are impossible for {variable.name}, or contradict each other: {why}."
        )
    names = {"n": Symbol("n"), "mean": Bar(variable.symbol)}
    own = {"n": Symbol("n"), "mean": Symbol(f"{variable.name}bar")}  # n = n would say nothing
    equations = [
        number if own.get(word) == number else compare(names.get(word, Word(word)), "=", number)
        for word, number in typed.items()
    ]
    return known, joined(":", variable.symbol, Listing(*equations))


def check_size(n: Expr, least: int, domains: Domains) -> None:
    complaint = f"The sample size must be a whole number, at least {least}, and {in_words(n)} is not."
    if not domains.assume_whole(n):
        raise ProblemError(complaint)
    domains.require(AtMost(least, n), complaint)


def _typed(nodes: Sequence[Tree], scope: Scope, domains: Domains) -> Known:
    typed: Known = {}
    for node in nodes:
        word, number = tree.keyword(node) or ("", node)
        word = _ALIASES.get(word, word)
        if word in typed:
            raise ProblemError(f"The summary {word} is given twice. Remove one.")
        if word not in SUMMARIES:
            raise ProblemError(
                f"{word or 'This'} is not a summary.{suggestion(word, SUMMARIES)} "
                f"The summaries are {', '.join(SUMMARIES)}, as in `observe x: n = 10, mean = 3.2`."
            )
        typed[word] = scope.scalar(number)
        if symbols_in(typed[word]) - domains.facts.given or is_infinite(value(typed[word])):
            raise ProblemError(f"The summary {word} must be a finite number or a given symbol.")
    return typed


def _complete(known: Known, variable: Variable, domains: Domains) -> None:
    """Add the sums that follow from the mean and the spread."""

    def learn(word: str, number: Expr, source: str) -> None:
        number = simplify(number, domains.facts)
        clash = f"{source} make {word} = {in_words(number)}, not {in_words(known.setdefault(word, number))}"
        domains.require(Equal(known[word], number), f"The summaries contradict each other: {clash}.")

    n, span = known["n"], variable.span
    for word in sorted(known.keys() & {"sd", "var", "sumsq"}):
        domains.require(AtMost(0, known[word]), f"{word} must not be negative, but it is {in_words(known[word])}.")
    if "sd" in known:
        learn("var", known["sd"] ** 2, "sd and its square")
    if "mean" in known:
        learn("sum", n * known["mean"], "n and mean")
    if "sum" in known and set(span.values or ()) == {0, 1}:
        known.setdefault("sumsq", known["sum"])
    elif "sum" in known and "var" in known:
        learn("sumsq", (n - 1) * known["var"] + known["sum"] ** 2 / n, "n, the mean and the spread")
    for word in sorted(known.keys() & {"sum", "min", "max"}) if span.integer else []:
        from_a_symbolic_mean = "mean" in known and symbols_in(known[word])
        if not (from_a_symbolic_mean or domains.assume_whole(known[word])):
            hint = " If the mean was rounded, give the sum." if word == "sum" and "mean" in known else ""
            raise ProblemError(
                f"{variable.name} is a whole number, so a {word} of {in_words(known[word])} is impossible.{hint}"
            )


def _consistency(known: Known, span: Range) -> Iterator[tuple[Expr, str]]:
    """Conditions that any sample meets, each with the words for its failing."""
    n, total, squares, product = known["n"], known.get("sum"), known.get("sumsq"), known.get("product")
    lo, hi = known.get("min", span.lo), known.get("max", span.hi)
    yield compare(span.lo, "<=", lo, "<=", hi, "<=", span.hi), "min and max must be in order, and inside the support"
    if total is not None:
        # The total is least with one value at the stated maximum and all others at the bottom, and likewise greatest.
        least = lo if is_infinite(lo) else known.get("max", lo) + (n - 1) * lo
        most = hi if is_infinite(hi) else known.get("min", hi) + (n - 1) * hi
        below = "<=" if span.discrete or not symbols_in(total) else "<"
        words = f"the total of values from {in_words(lo)} to {in_words(hi)} cannot be {in_words(total)}"
        yield compare(least, below, total, below, most), words
    if total is not None and squares is not None:
        if "var" not in known and squares != total:
            yield compare(total**2, "<=", n * squares), "sumsq is less than sum²/n, so the variance would be negative"
        if not (is_infinite(lo) or is_infinite(hi) or symbols_in(squares * total * n)):
            widest = (lo + hi) * total - n * lo * hi  # from Σ (hi - x)(x - lo) ≥ 0
            yield compare(squares, "<=", widest), "the spread is too wide for values in this range"
    if product is not None and Less.of(span.lo, ZERO) is ZERO:
        yield compare(0, "<=" if span.discrete else "<", product), "the product must be positive"
        for end, relation in ((lo, ">="), (hi, "<=")):
            if not (is_infinite(end) or symbols_in(end) or symbols_in(n * product)):
                words = f"the product of values from {in_words(lo)} to {in_words(hi)} cannot be {in_words(product)}"
                yield compare(product, relation, power(end, n)), words
        if total is not None and not symbols_in(total * n * product):
            yield compare(product, "<=", power(total / n, n)), "the geometric mean cannot exceed the mean"
