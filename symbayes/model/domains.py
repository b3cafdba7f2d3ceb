"""What the symbols may be: the domains of the given ones, inferred from use, and the checks on every parameter."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import chain, combinations, islice, pairwise

from sympy import Expr, Mul, Pow

from symbayes.algebra.facts import Facts, Range, above_zero, gap_of
from symbayes.algebra.matrices import minor
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import is_zero, linear
from symbayes.algebra.simplify import simplify
from symbayes.algebra.solve import roots
from symbayes.errors import ProblemError
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.conditions import AtMost, Inequality, Less, Max, Min, compare
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    Equal,
    Label,
    by_name,
    digits_of,
    holds,
    is_infinite,
    parts,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling, Exp
from symbayes.expressions.notation import Word, joined
from symbayes.expressions.plain import plain
from symbayes.model.records import Branch, Requirement, Variable
from symbayes.numeric import balls
from symbayes.numeric.survey import Stretch


def in_words(number: Expr, digits: int | None = None) -> str:
    """A number for a message: a decimal where it is a short one, or where `digits` asks for rounding."""
    if any(part.is_Rational and digits_of(part) > 60 for part in parts(number)):
        return "a very long formula" if symbols_in(number) else f"about {balls.as_float(balls.enclose(number), 4)}"
    if number == Exp(1):
        return "e"
    if number.is_Rational and number.q > 1 and (digits or 10**12 % number.q == 0):
        return f"{number.p / number.q:.{digits or 12}g}"
    return str(number if holds(number, Word, Label) else plain(number)).replace("**", "^")


class Domains:
    def __init__(self, facts: Facts | None = None) -> None:
        self.facts = facts or Facts()  # each variable's range is one that holds whatever its parents are
        self.supports: dict[Expr, Range] = {}  # the same, where the ends may hold parents
        self.assumptions: list[Expr] = []
        self.adaptive: set[Expr] = set()  # variables with Jeffreys' prior, whose range is whatever their use allows
        self.restricted: set[Expr] = set()  # given symbols that a typed density restricts, to no known range
        self.simplexes: dict[Expr, Expr] = {}  # the last share of each, as 1 less the others

    def give(self, symbol: Expr) -> None:
        self.facts = Facts({**self.facts.ranges, symbol: Range()}, self.facts.given | {symbol}, self.facts.known)

    def stand_in(self, symbol: Expr, span: Range) -> None:
        """A symbol for any one member of a general sample, about which an answer may state a condition."""
        self.facts = Facts({**self.facts.ranges, symbol: span}, self.facts.given | {symbol}, self.facts.known)

    def assume(self, condition: Expr) -> None:
        """Take an inequality about the given symbols as part of the problem."""
        if self.facts.decide(condition) is not ONE:
            self.facts = self.facts.assuming(condition)
            self.assumptions.append(condition)

    def stated_assumptions(self) -> tuple[Expr, ...]:
        """A continuous symbol is never taken to be at an end of its range, where an answer may jump."""
        return tuple(
            above_zero(gap) if isinstance(each, Inequality) and not self.facts.is_integer(gap := gap_of(each)) else each
            for each in self.assumptions
        )

    def assume_whole(self, expr: Expr) -> bool:
        """Take the given symbols in expr as whole numbers; and whether expr is one then."""
        for symbol in by_name(symbols_in(expr) & self.facts.given) if not self.facts.is_integer(expr) else ():
            span = self.facts.ranges[symbol]
            if not span.integer:
                ranges = {**self.facts.ranges, symbol: Range(integer=True)}
                self.facts = Facts(ranges, self.facts.given).assuming(*self.facts.known)
                self.assumptions.append(joined("in", symbol, Word("integers")))
        return self.facts.is_integer(expr)

    def add(self, variable: Variable) -> None:
        ranges, minors = dict.fromkeys(variable.symbols, variable.span), []
        if variable.shape == "matrix":
            rows = variable.value.rows()
            ranges |= {row[i]: Range(ZERO) for i, row in enumerate(rows)}
            subsets = (kept for size in range(2, len(rows) + 1) for kept in combinations(range(len(rows)), size))
            minors = [Less(0, minor(rows, kept)) for kept in subsets]
        if variable.shape == "simplex":
            self.simplexes[variable.symbols[-1]] = 1 - sum_of(*variable.symbols[:-1])
        self.facts = Facts({**self.facts.ranges, **ranges}, self.facts.given, (*self.facts.known, *minors))
        [first, *others] = [branch.distribution for branch in variable.branches]
        self.adaptive |= {variable.symbol} if first.family == "Jeffreys" else set()
        ends = value(first.lo), value(first.hi)
        random_ends = any(symbols_in(end) - self.facts.given for end in ends)
        if random_ends and variable.shape == "scalar" and not (others or first.weights):
            self.supports[variable.symbol] = variable.span._replace(lo=ends[0], hi=ends[1], values=None)

    def assume_if_possible(self, condition: Expr) -> bool:
        """Assume what the condition asks of the given symbols; and whether it can hold."""
        for each in Mul.make_args(value(condition)):
            each = self.facts.decide(each) if isinstance(each, Inequality | Equal) else each
            if each is ZERO or isinstance(each, Equal):
                return False
            if each is not ONE:
                self.assume(each)
        return True

    def require(self, condition: Expr, complaint: str) -> None:
        if not self.assume_if_possible(condition):
            raise ProblemError(complaint)

    def exact_facts(self, condition: Expr = ONE) -> Facts:
        """The facts with each variable inside its own support, and a branch's condition assumed."""
        facts = self.facts
        if self.supports:
            facts = Facts({**facts.ranges, **self.supports}, facts.given, facts.known)
        return facts.assuming(*Mul.make_args(condition))

    def enforce(self, requirement: Requirement, branch: Expr = ONE) -> None:
        """Assume the requirement if it is about given symbols only; otherwise raise unless it always holds."""
        subject, branch = value(requirement.subject), value(branch)
        if requirement.whole and not self.assume_whole(subject):
            self._seek_witness(compare(Ceiling(subject), "=", subject), requirement, branch)
        for condition in Mul.make_args(value(requirement.condition)):
            if isinstance(condition, Equal):
                condition = self._open_equation(condition)
            elif isinstance(condition, Inequality):
                condition = self._open_inequality(condition, branch)
            if condition is ZERO and not symbols_in(subject):
                found = requirement.compared or {"it": subject}
                values = " and ".join(f"{name} is {in_words(value(number))}" for name, number in found.items())
                raise ProblemError(f"{requirement.words}, but {values}.")
            if condition is not ONE:
                self._seek_witness(condition, requirement, branch)

    def _open_equation(self, equation: Equal) -> Expr:
        """1 if the equation is an identity, as Σ pᵢ = 1 is on a simplex."""
        gap = value(equation.args[0] - equation.args[1], self.simplexes)
        return ONE if is_zero(gap) or is_zero(simplify(gap, self.facts)) else Equal(gap, 0)

    def _open_inequality(self, condition: Inequality, branch: Expr) -> Expr:
        """1 if the inequality is proved, or could be assumed; 0 if it is refuted; and otherwise itself."""
        random, gap = symbols_in(condition) - self.facts.given, gap_of(condition)
        if not random:
            if self.facts.decide(condition) is ZERO:
                return ZERO
            self.assume(condition)
            return ONE
        if random <= self.adaptive:
            bases = [base for base in product_of(gap, self.facts).powers if symbols_in(base) & random]
            whole = linear(gap, by_name(random)[0]) or len(bases) != 1
            self.facts = self.facts.assuming(Less(0, gap if whole else bases[0]))
            return ONE
        facts = self.exact_facts(branch)
        if not isinstance(decided := facts.decide(condition), Inequality):
            return decided
        return ONE if self._assumed_of_a_factor(gap, facts) or self._assumed_at_the_worst(gap) else decided

    def _assumed_of_a_factor(self, gap: Expr, facts: Facts) -> bool:
        """In σ²/ν with σ² positive, the requirement is ν > 0."""
        fixed = [factor for factor in Mul.make_args(gap) if symbols_in(factor) <= facts.given]
        doubtful = [factor for factor in fixed if not facts.positive(factor)]
        if not any(map(symbols_in, doubtful)) or not facts.positive(gap / Mul(*doubtful)):
            return False
        conditions = [above_zero(factor.base if factor.is_Pow else factor) for factor in doubtful]
        if ZERO in map(facts.decide, conditions):
            return False
        for condition in conditions:
            self.assume(condition)
        return True

    def _assumed_at_the_worst(self, gap: Expr) -> bool:
        """Where a variable's range ends at a given symbol, the requirement is a condition on that symbol."""
        worst = self.bound(gap, -1)
        if is_infinite(worst) or not symbols_in(worst) or 1 not in self.facts.signs(worst):
            return False
        self.assume(AtMost(*above_zero(worst).args))
        return True

    def enforce_not_negative(self, density: Expr, x: Expr, span: Range, branch: Expr) -> None:
        """Raise if a typed density is negative or undefined somewhere in its range."""
        facts = self.exact_facts(branch).within(x, span)
        radicands = [power.base for power in density.atoms(Pow) if not power.exp.is_Integer]
        if all(-1 not in facts.signs(part) for part in (density, *radicands)):
            return
        if symbols_in(density) | symbols_in(span.lo) | symbols_in(span.hi) <= {x}:
            fault = _where_negative(density, x, span, facts)
        else:
            fault = _sampled_fault(density, x, facts)
            if fault is not None and (given := symbols_in(density) & self.facts.given):
                self._assume_signs(density, x, span, facts)
                if _sampled_fault(density, x, self.exact_facts(branch).within(x, span)) is not None:
                    self.restricted |= given
                return
        if fault is not None:
            raise ProblemError(
                f"A density must not be negative or undefined, but this one is, at {x} = {fault:.4g}. "
                "Mend the formula or narrow its range."
            )

    def _assume_signs(self, density: Expr, x: Expr, span: Range, facts: Facts) -> None:
        """In a typed density, a given symbol that stands as a factor or under a root is taken to be positive.

        A density that is linear in x is not negative if it is not at either end.
        """
        bases = [factor.as_base_exp()[0] for factor in Mul.make_args(density)]
        for base in bases:
            if base in self.facts.given and facts.sign(base) is None:
                self.assume(Less(0, base))
        if linear(density, x) and not (is_infinite(span.lo) or is_infinite(span.hi)):
            for height in (value(density, {x: end}) for end in (span.lo, span.hi)):
                if symbols_in(height) <= self.facts.given:
                    self.assume_if_possible(AtMost.of(ZERO, height))

    def witness(
        self, failing: Expr, branch: Expr = ONE, among: frozenset[Expr] = frozenset()
    ) -> dict[Expr, Expr] | None:
        """Possible values of the symbols at which the indicator `failing` is not 0."""
        symbols = symbols_in(failing) | symbols_in(branch) | among
        shares = {last: rest for last, rest in self.simplexes.items() if symbols & {last, *symbols_in(rest)}}
        facts = self.exact_facts().assuming(*[Less(0, rest) for rest in shares.values()])
        for point in _witnesses(facts, symbols.union(*map(symbols_in, shares.values()))):
            point |= {last: value(rest, point) for last, rest in shares.items()}
            if not balls.enclose(branch * failing, 1, point, 512).is_zero():
                return point
        return None

    def _seek_witness(self, condition: Expr, requirement: Requirement, branch: Expr) -> None:
        subject = value(requirement.subject)
        if (point := self.witness(1 - condition, branch, symbols_in(subject))) is None:
            return
        random = by_name(symbols_in(subject) - self.facts.given) or by_name(symbols_in(condition) - self.facts.given)
        where = ", ".join(f"{s} = {in_words(point[s], digits=3)}" for s in random[:4] or by_name(point))
        if not random:
            mend = ""
        elif requirement.whole:
            mend = f" Give {random[0]} a distribution on whole numbers, such as DiscreteUniform or Poisson."
        else:
            mend = (
                f" The prior of {random[0]} gives weight outside that range: choose another, "
                "or truncate it with `on [a, b]`."
            )
        raise ProblemError(f"{requirement.words}, but that fails{f' where {where}' if where else ''}.{mend}")

    def bound(self, expr: Expr, side: int) -> Expr:
        """A lower (-1) or upper (1) bound on expr that holds no random variable."""
        random = [symbol for symbol in by_name(symbols_in(expr)) if symbol not in self.facts.given]
        if not random:
            return expr
        if isinstance(expr, Max | Min):
            return type(expr).of(*[self.bound(arg, side) for arg in expr.args])
        line = linear(expr, random[0])
        if line and (sign := self.facts.sign(line[0])):
            span = self.facts.range_of(random[0])
            end = span.hi if sign == side else span.lo
            if not is_infinite(end):
                return self.bound(value(expr, {random[0]: end}), side)
        return ZERO if self.facts.sign(expr) in (0, -side) else side * INFINITY

    def span_of(self, branches: list[Branch]) -> Range:
        """A range that holds the variable's values in every branch."""
        parts = [branch.distribution for branch in branches]
        if len({part.discrete for part in parts if part.family != "Point"}) > 1:
            raise ProblemError(
                "The branches of a variable must be all discrete or all continuous, apart from Point masses."
            )
        keys = list(dict.fromkeys(key for part in parts for key in part.weights or ()))
        if any(symbols_in(key) - self.facts.given for key in keys):
            raise ProblemError(
                "The listed values of a distribution cannot be random. "
                "For a formula in other variables, write = and not ~."
            )
        if any(isinstance(key, Label) for key in keys):
            if not all(part.weights for part in parts):
                raise ProblemError(
                    "A variable that has labels in one branch needs a Discrete distribution in every branch."
                )
            return Range(values=tuple(keys))
        lows = [self.bound(value(part.lo), -1) for part in parts if not part.weights] + keys
        highs = [self.bound(value(part.hi), 1) for part in parts if not part.weights] + keys
        lo, hi = self._extreme(lows, -1), self._extreme(highs, 1)
        if all(part.weights for part in parts):
            return Range(lo, hi, all(key.is_Integer for key in keys), tuple(keys))
        mixed = [component for part in parts for _, component in part.components]
        listed = [value(key) for part in (*parts, *mixed) for key in part.weights or ()]
        if not all(part.discrete for part in parts):
            return Range(lo, hi, spiked=bool(listed))
        if stray := [key for key in listed if not self.assume_whole(key)]:
            raise ProblemError(
                f"{in_words(stray[0])} is not a whole number, as the variable's other values are. List them all with "
                "Discrete, or rescale."
            )
        return self.facts.integers_between(lo, hi)

    def _extreme(self, ends: list[Expr], side: int) -> Expr:
        """The least (-1) or the greatest (1) of the ends; or, where the facts cannot order them, a cruder bound."""
        kind, pick = (Min, min) if side < 0 else (Max, max)
        numbers, others = [end for end in ends if end.is_Number], [end for end in ends if not end.is_Number]
        result = self.facts.resolve(reduce(kind.of, [pick(numbers), *others] if numbers else others))
        if not result.has(Max, Min):
            return result
        return ZERO if all(self.facts.sign(end) in (0, -side) for end in ends) else side * INFINITY


def _witnesses(facts: Facts, symbols: frozenset[Expr]) -> Iterator[dict[Expr, Expr]]:
    """Ordinary points first, as they read best in a message; then points near the ends."""
    return chain(islice(facts.points(symbols), 40), islice(facts.points(symbols, extreme=True), 60))


def _is_bad(density: balls.arb) -> bool:
    return bool(density < 0 or density.is_nan())


def _sampled_fault(density: Expr, x: Expr, facts: Facts) -> float | None:
    points = _witnesses(facts, symbols_in(density) | {x})
    return next((float(point[x]) for point in points if _is_bad(balls.enclose(density, 1, point, 128))), None)


def _where_negative(density: Expr, x: Expr, span: Range, facts: Facts) -> float | None:
    """A point at which the density is negative or undefined, sought between each two of its roots."""
    cuts = [span.lo, *(roots(density, x, facts, numerical=True) or ()), span.hi]
    with balls.precision():
        f, ends = balls.function(density, x), sorted(balls.ball(cut).mid() for cut in cuts)
        stretches = [Stretch(a, b) for a, b in pairwise(ends) if a < b]
        places = [each.point(u)[0] for each in stretches for u in sorted(each.grid([], 8), key=abs) if abs(u) < 20]
        if span.integer:
            places = [t.floor() for t in (*places, ends[0], ends[-1]) if t.is_finite() and t.floor() >= ends[0]]
        return next((float(t) for t in places if _is_bad(f(t))), None)
