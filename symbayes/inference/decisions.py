"""Bayes estimates and decisions: the action of least expected loss."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Add, Expr, Pow, Symbol

from symbayes.algebra.facts import Facts, Range, gap_of
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import coefficients, degree_in, linear
from symbayes.algebra.simplify import simplify
from symbayes.algebra.solve import roots
from symbayes.calculus.maximise import maximise
from symbayes.calculus.pieces import Piece, split
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import negative
from symbayes.expressions.binders import DerivativeOf
from symbayes.expressions.conditions import Abs, Inequality, Less, compare
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    Equal,
    Label,
    holds,
    is_infinite,
    is_undefined,
    parts_of_kind,
    replaced,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Exp, Log
from symbayes.expressions.held import dot, minus
from symbayes.expressions.notation import Hat, Word, applied
from symbayes.inference.derived import law_of, variables_in
from symbayes.inference.expectation import expectation, over_law
from symbayes.inference.factors import Factor
from symbayes.inference.hypotheses import quotient
from symbayes.inference.law import Law
from symbayes.inference.modes import mode
from symbayes.inference.posterior import Posterior
from symbayes.inference.quantiles import is_met_in_a_gap, quantile
from symbayes.inference.results import Result, worked_out
from symbayes.steps import (
    Claim,
    Diverges,
    Line,
    NoAnswer,
    Step,
    Table,
    assumption,
    conditions_in,
    remark,
)


def bayes_estimate(posterior: Posterior, quantity: Expr, loss: Expr, action: Expr) -> Result:
    """The action of least posterior expected loss."""
    plain, name = value(loss, posterior.fixed), Hat(action)
    found = coefficients(plain, action, 2)
    if found and len(found) == 3:
        return _quadratic(posterior, loss, found, action, name)
    xs = variables_in(posterior, plain)
    y = Symbol("the estimand")
    if value(quantity).is_Symbol or len(xs) == 1:
        law = law_of(posterior, quantity if value(quantity) in xs else xs[0])
    else:
        law, plain = law_of(posterior, quantity), value(loss.xreplace({quantity: y}))
        plain = value(plain, {y: law.x})
    if variables_in(posterior, plain) not in ([], [law.x]):
        raise Unsolved("a loss in several variables must be quadratic in the action")
    equations = [each for each in parts_of_kind(plain, Equal) if action in symbols_in(each)]
    if apart := [each for each in equations if law.x not in symbols_in(each)]:
        return replace(_with_actions_apart(posterior, quantity, loss, apart, action), name=name)
    if equations and (law.span.discrete or law.atoms):
        return replace(_by_exact_hits(posterior, law, loss, plain, equations, action), name=name)
    if level := _quantile_level(plain, law.x, action, law.inside):
        assumed = _require_a_mean(law)
        best = quantile(law, level[0])
        own = [step for step in best.steps if step not in law.steps]
        if law.facts.sign(own[-1].left) == 0 if law.span.discrete else is_met_in_a_gap(law, level[0]):
            raise NoAnswer(*best.steps, remark("estimate-tied", point=best.value))
        opening = remark("linear-loss", under=level[1], over=level[2], level=level[0], action=action)
        return Result(name, best.value, (*law.steps, *assumed, opening, *own))
    span = _actions(plain, action, value(quantity, posterior.fixed), law.facts)
    free = Facts({action: span, **law.facts.ranges}, law.facts.given | {action}, law.facts.known)
    try:
        risk = over_law(law, Factor.of(loss, plain), applied(Symbol("R"), action), free)
    except Diverges as argument:
        raise NoAnswer(*argument.steps, remark("infinite-loss")) from None
    if any(action in symbols_in(condition) for step in risk.steps for condition in step.conditions):
        raise Unsolved("the expected loss is finite for some actions only")
    if law.atoms or law.span.discrete:
        _require_no_isolated_dip(risk.value, action, span, law.facts)

    def working(steps: Sequence[Step]) -> tuple[Step, ...]:
        return (
            *law.steps,
            remark("risk", action=action),
            *risk.steps,
            *[_for_a_minimum(s, risk, action) for s in steps],
        )

    try:
        least = maximise(Exp(-risk.value), action, span, law.facts, "risk")
    except NoAnswer as argument:
        if argument.steps[-1].reason != "runs-off":
            raise
        raise NoAnswer(*working(argument.steps)) from None
    pieces = split(Exp(risk.value), action, span, law.facts) if holds(risk.value, Inequality) else []
    for side in _beside(pieces, action, least.at, law.facts):
        if not law.facts.at_most(value(Exp(risk.value), {action: least.at}), side):
            raise Unsolved("the expected loss jumps where it comes nearest to its least value")
    return Result(name, least.at, working(least.steps))


def _for_a_minimum(step: Step, risk: Result, action: Expr) -> Step:
    """A step toward the maximum of exp(-R), as one toward the minimum of R."""
    step = replace(step, reason=step.reason and f"{step.reason}-risk")
    if step.reason == "log-derivative-risk":
        return replace(step, left=DerivativeOf(risk.label, action, 1), right=negative(step.right))
    if step.claim is Claim.SIGN and step.right is not ZERO:
        details = {**step.details, "curvature": negative(step.left)}
        return replace(step, left=negative(step.left), right=negative(step.right), details=details)
    return step


def _require_no_isolated_dip(risk: Expr, action: Expr, span: Range, facts: Facts) -> None:
    """Where two closed ranges of actions touch, that one action may beat its neighbours. Maximising would miss it."""
    pieces = [piece for each in parts_of_kind(risk, Inequality) for piece in split(each, action, span, facts)]
    around = split(Exp(risk), action, span, facts) if pieces else []
    for point in dict.fromkeys(end for piece in pieces for end in (piece.lo, piece.hi) if not is_infinite(end)):
        sides = _beside(around, action, point, facts)
        if not any(facts.at_most(side, value(Exp(risk), {action: point})) for side in sides):
            raise Unsolved("the expected loss dips at single actions")


def _beside(pieces: Sequence[Piece], action: Expr, point: Expr, facts: Facts) -> list[Expr]:
    """The limits of the pieces on each side of an action."""
    around = [each for each in pieces if facts.at_most(each.lo, point) and facts.at_most(point, each.hi)]
    return [value(each.formula, {action: point}) for each in around]


def _with_actions_apart(posterior: Posterior, quantity: Expr, loss: Expr, apart: list[Expr], action: Expr) -> Result:
    """Where the loss treats single actions apart, such as doing nothing, they compete with the best of the rest."""
    facts, plain = posterior.facts, value(loss, posterior.fixed)
    found = [roots(gap_of(each), action, facts) for each in apart]
    singled = [a for each in found for a in each or ()]
    try:
        usual = bayes_estimate(posterior, quantity, value(plain, dict.fromkeys(apart, ZERO)), action)
    except NoAnswer:
        raise Unsolved("the actions that the loss does not single out have no best one") from None
    if None in found or not all(facts.strict_sign(usual.value - a) for a in singled):
        raise Unsolved("the actions that the loss singles out could not be told from the best of the rest")
    best = decide(posterior, {a: value(plain, {action: a}) for a in (*singled, usual.value)})
    return best.preceded_by(*usual.steps, remark("actions-apart", best=usual.value, apart=singled))


def _by_exact_hits(
    posterior: Posterior, law: Law, loss: Expr, plain: Expr, equations: list[Expr], action: Expr
) -> Result:
    """Under a loss such as 0 if x = a else 1, only the actions that hit an atom exactly differ from the rest."""
    missed = value(plain, dict.fromkeys(equations, ZERO))
    values, hit = list(law.atoms or law.span.listed(300)), value(plain, dict.fromkeys(equations, ONE))
    is_flat = (symbols_in(hit) | symbols_in(missed)).isdisjoint({law.x, action}) and law.facts.positive(missed - hit)
    if (
        not values
        and is_flat
        and posterior.model.owner(law.x)
        and {frozenset(each.args) for each in equations} == {frozenset({law.x, action})}
    ):
        found = mode(posterior, law.x)
        return replace(found, steps=(*law.steps, remark("all-or-nothing"), *found.steps))
    if not values or action in symbols_in(missed):
        raise Unsolved("the actions are too many to compare")
    if any(isinstance(v, Label) for v in values):
        return decide(posterior, {v: value(loss, {action: v}) for v in values})
    hits = [roots(value(gap_of(each), {law.x: v}), action, law.facts) for v in values for each in equations]
    if None in hits or not any(hits):
        raise Unsolved("the actions that the loss singles out could not be found")
    losses = {a: value(loss, {action: a}) for found in hits for a in found or ()}
    otherwise = over_law(law, Factor.of(missed, missed), ONE, law.facts).value
    if not any(law.facts.positive(otherwise - _risk(posterior, each).value) for each in losses.values()):
        raise Unsolved("no action that the loss singles out is better than all the others")
    return decide(posterior, losses)


def _actions(loss: Expr, action: Expr, estimand: Expr, facts: Facts) -> Range:
    """Where the loss is defined: on the estimand's side of each pole, logarithm and root in the action."""
    allowed = Facts({**facts.ranges, action: Range()}, facts.given, facts.known)
    for part in parts_of_kind(loss, Log, Pow):
        if part.is_Pow and part.exp.is_Integer and part.exp > 0:
            continue
        for base in product_of(part.args[0], allowed).powers:
            if action in symbols_in(base) and allowed.sign(base) is None:
                side = facts.sign(value(base, {action: estimand}))
                if not (side and symbols_in(base) - facts.given == {action} and linear(base, action)):
                    raise Unsolved("the actions for which the loss is defined could not be found")
                allowed = allowed.assuming(Less(0, side * base))
    return allowed.range_of(action)


def _require_a_mean(law: Law) -> list[Step]:
    """A loss that grows with the distance has a finite expectation only if |x| has. Gives what that assumes."""
    if law.masses is not None or not (is_infinite(law.span.lo) or is_infinite(law.span.hi)):
        return []
    try:
        return assumption(law.integral(Abs(law.x)).conditions)
    except Diverges as argument:
        raise NoAnswer(*law.steps, *argument.steps, remark("infinite-loss")) from None


def _quadratic(posterior: Posterior, loss: Expr, found: list[Expr], action: Expr, name: Expr) -> Result:
    """E[w a² - 2 v a + c] is least at a = E[v] / E[w]."""
    facts = posterior.facts
    v, w = simplify(-found[1] / 2, facts), simplify(found[2], facts)
    try:
        bottom = expectation(posterior, w)
    except NoAnswer as argument:
        if argument.steps[-1].reason != "no-expectation":
            raise
        return _at_the_pole(posterior, loss, simplify(v / w, facts), action, argument.steps[:-1])
    try:
        finite, top = expectation(posterior, simplify(found[0], facts)), expectation(posterior, v)
    except NoAnswer as argument:
        if argument.steps[-1].reason not in ("no-expectation", "not-absolutely"):
            raise
        raise NoAnswer(*argument.steps[:-1], remark("infinite-loss")) from None
    facts = facts.assuming(*conditions_in((*top.steps, *bottom.steps)))
    if not (facts.positive(w) or facts.positive(bottom.value)):
        if facts.positive(-bottom.value):
            raise NoAnswer(remark("loss-unbounded"))
        raise Unsolved("the expected loss could not be shown to have a least value")
    means = [mean.label if mean.steps else mean.value for mean in (bottom, top)]
    slope = minus(dot(2 * action, means[0]), dot(2 * ONE, means[1]))
    opening = remark("quadratic-loss", action=action, shown=compare(applied(Symbol("R'"), action), "=", slope, "=", 0))
    if w is ONE:
        result = worked_out(name, top.value, [Line(top.label)], facts, top.steps)
    else:
        top, bottom = (mean if mean.steps else Result(mean.value, mean.value, ()) for mean in (top, bottom))
        result = quotient(name, top, bottom, facts, "", "")
    shared = [
        step for x in variables_in(posterior, v + w)[:1] if posterior.update(x) for step in posterior.law(x).steps
    ]
    return result.preceded_by(*shared, *assumption(conditions_in(finite.steps)), opening)


def _at_the_pole(posterior: Posterior, loss: Expr, centre: Expr, action: Expr, divergence: Sequence[Step]) -> Result:
    """Where E[w] diverges at an end, w (a - centre)² can have a finite mean only for a = the centre at that end."""
    x, end = (divergence[-1].details.get(key) for key in ("x", "end"))
    if x is None or end is None or variables_in(posterior, centre) != [x]:
        raise Unsolved("the expected loss may be finite for some actions only")
    if is_infinite(end) and degree_in(centre, x):
        raise NoAnswer(*divergence, remark("infinite-loss"))
    if is_infinite(end) or is_undefined(best := value(centre, {x: end})):
        raise Unsolved("the expected loss may be finite for some actions only")
    opening = remark("only-finite-loss", action=action, point=best, x=x, end=end)
    if (risk := _risk(posterior, replaced(loss, {action: best}))).value is INFINITY:
        raise NoAnswer(*divergence, opening, *risk.steps, remark("infinite-loss"))
    return Result(Hat(action), best, (*divergence, opening, *risk.steps))


def _quantile_level(loss: Expr, x: Expr, action: Expr, facts: Facts) -> tuple[Expr, Expr, Expr] | None:
    """k₁ / (k₀ + k₁), k₁ and k₀, where an underestimate costs k₁ (x - a) and an overestimate k₀ (a - x)."""
    slopes = []
    for below, above in ((action, x), (x, action)):
        side = Facts({action: Range(), **facts.ranges, x: Range()}, facts.given, facts.known).assuming(
            Less(below, above)
        )
        slopes.append(simplify(side.resolve(loss) / (above - below), side))
    if any({x, action} & symbols_in(slope) or not facts.positive(slope) for slope in slopes):
        return None
    return simplify(slopes[0] / Add(*slopes), facts), *slopes


def _risk(posterior: Posterior, loss: Expr) -> Result:
    """The expected loss. That of a loss which is never negative may be infinite."""
    try:
        return expectation(posterior, loss)
    except NoAnswer as argument:
        last = argument.steps[-1]
        if last.reason != "no-expectation" or posterior.facts.sign(value(loss, posterior.fixed)) != 1:
            raise
        return Result(last.details["quantity"], INFINITY, argument.steps[:-1])


def decide(posterior: Posterior, losses: Mapping[Expr, Expr]) -> Result:
    """Each action's expected loss, and the least."""
    facts = posterior.facts
    risks = {action: _risk(posterior, loss) for action, loss in losses.items()}
    finite = [risk for risk in risks.values() if risk.value is not INFINITY]
    if not finite:
        raise NoAnswer(*[step for risk in risks.values() for step in risk.steps], remark("infinite-loss"))
    best = [
        action
        for action, risk in risks.items()
        if all(facts.at_most(risk.value, other.value) for other in risks.values())
    ]
    if not best:
        raise Unsolved("which action is best depends on the symbols")
    checks = tuple(
        Step(Claim.SIGN, "", risk.value - risks[best[0]].value, ONE, {"weak": True}, facts) for risk in finite
    )
    table = Table(
        ("action", "loss", "expected-loss"),
        tuple((action, losses[action], risk.value) for action, risk in risks.items()),
    )
    steps = [step for risk in list(risks.values())[:6] for step in risk.steps]
    steps.append(Step(Claim.TABLE, "decision", details={"table": table}, substeps=checks))
    if best[1:]:
        raise NoAnswer(*steps, remark("actions-tied", points=best))
    return Result(
        Word("best action"), best[0], tuple(steps), table={action: risk.value for action, risk in risks.items()}
    )
