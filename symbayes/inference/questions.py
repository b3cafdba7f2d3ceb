"""Questions: reading one, and the function that answers each kind. A new kind is one more function here."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sympy import Expr, Mul, Rational, Symbol

from symbayes.algebra.simplify import simplify
from symbayes.errors import ProblemError, suggestion
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.conditions import Both, Comparison, Inequality, Not, compare
from symbayes.expressions.core import HALF, Equal, Label, is_infinite, parts_of_kind, symbols_in, value
from symbayes.expressions.held import Named
from symbayes.expressions.notation import Listing, Subscript, applied, enclosed, grid, joined
from symbayes.inference import credible, decisions, hypotheses, joint, modes, moments, quantiles
from symbayes.inference.derived import direction, law_of, variables_in
from symbayes.inference.elimination import MayDiverge
from symbayes.inference.expectation import probability_of, require_defined
from symbayes.inference.law import Law
from symbayes.inference.posterior import Inference, Posterior
from symbayes.inference.results import Result
from symbayes.model.domains import in_words
from symbayes.model.records import Censored, Condition, Model, Observation
from symbayes.model.scope import FUNCTIONS, Array, Scope, Value, flat, shown
from symbayes.model.supposing import supposing
from symbayes.steps import Claim, NoAnswer, assumption, remark
from symbayes.syntax import tokens, tree
from symbayes.syntax.reader import parse
from symbayes.syntax.tree import Tree

_OF_A_LAW = ("posterior", "map", "median", "quantile", "interval", "hpd", "density")
_STAGE = re.compile(r"\s*(?:prior|after\s+(\d{1,9}))\s*:")
_MAY_BE_IMPROPER = {"Flat", "Jeffreys", "Density"}


@dataclass(frozen=True)
class Question:
    text: str
    kind: str  # a key of KINDS
    arguments: tuple[Tree, ...]
    given: tuple[Tree, ...]
    stage: int | None  # None after all observations

    USUAL_LEVEL = Rational(19, 20)


@dataclass
class Asking:
    """A question being put to a posterior: its arguments, translated and checked."""

    question: Question
    posterior: Posterior
    scope: Scope
    is_supposed: bool = False  # whether the posterior has taken in what stands after the bar

    def expect(self, fewest: int, most: int, example: str) -> None:
        if not fewest <= len(self.question.arguments) <= most:
            raise ProblemError(f"This question is written as {example}.")

    def subjects(self, nodes: Sequence[Tree] | None = None) -> list[Value]:
        """What the question is about: its arguments, or else the one parameter."""
        nodes = self.question.arguments if nodes is None else nodes
        return [self.scope.translate(node) for node in nodes] or [self.posterior.parameter().value]

    def shown_arguments(self) -> tuple[Expr, ...]:
        """The arguments as mathematics, for a heading. A loss or a table of losses is left to the working."""
        kind, nodes = self.question.kind, self.question.arguments
        if kind in ("quantile", "interval", "hpd"):
            nodes = tuple((tree.keyword(node) or ("", node))[1] for node in nodes)
        kept = [node for node in nodes if kind != "decide" and not (kind == "estimate" and tree.keyword(node))]
        found = [shown(self.scope.translate(node)) for node in kept]
        given = [self.scope.condition(node) for node in self.question.given]
        if not (given and found) or (self.is_supposed and kind not in ("P", "eap")):
            return tuple(found)
        return (joined("|", Listing(*found), Listing(*given)),)

    def shown_loss(self) -> Expr | None:
        """The loss of an estimate, or the losses of a decision, as mathematics."""
        if self.question.kind == "decide":
            return Listing(*[joined(":", action, loss) for action, loss in _losses(self).items()])
        return _loss(self)[1] if self.question.kind == "estimate" else None

    def subject(self) -> Value:
        self.expect(0, 1, f"{self.question.kind} or {self.question.kind}(x)")
        return self.subjects()[0]

    def scalar_and_level(self, default: Expr | None) -> tuple[Expr, Expr]:
        nodes = [(tree.keyword(node) or ("", node))[1] for node in self.question.arguments]
        self.expect(int(default is None), 2, f"{self.question.kind}(x, 0.95)")
        has_level = (
            bool(nodes)
            and not variables_in(self.posterior, shown(self.scope.translate(nodes[-1])))
            and not isinstance(self.scope.translate(nodes[-1]), Array)
        )
        level = value(self.scope.scalar(nodes.pop())) if has_level else default
        facts = self.posterior.facts
        if level is None or nodes[1:] or not (facts.positive(level) and facts.positive(1 - level)):
            percent = (
                f" For {in_words(level)} percent, write {in_words(level / 100)}."
                if level is not None and level.is_Rational and 1 < level < 100
                else " State a symbol's range, as in `given 0 < c < 1`." * bool(level is not None and symbols_in(level))
            )
            raise ProblemError(
                f"The level must be a number between 0 and 1, as in {self.question.kind}(x, 0.95).{percent}"
            )
        return self.scalar(self.subjects(nodes)[0]), level

    def scalar(self, subject: Value) -> Expr:
        if isinstance(subject, Array):
            raise ProblemError(
                f"This question is about one number. Pick an entry of {subject.shown}, as in {subject.shown}[1]."
            )
        return subject

    def conditions(self, nodes: Sequence[Tree]) -> Expr:
        found = [self.scope.condition(node) for node in nodes]
        return Both(*found) if found[1:] else found[0]


Answerer = Callable[[Asking], Result]
KINDS: dict[str, Answerer] = {}
SYNONYMS = {
    "mean": "eap",
    "E": "eap",
    "Var": "variance",
    "var": "variance",
    "mode": "map",
    "cov": "Cov",
    "corr": "Corr",
    "MAP": "map",
    "MLE": "mle",
    "EAP": "eap",
    "hdi": "hpd",
    "predictive": "posterior",
}


def answers(kind: str) -> Callable[[Answerer], Answerer]:
    return lambda function: KINDS.setdefault(kind, function)


def read_question(text: str, model: Model) -> Question:
    if text in KINDS:
        return Question(text, text, (), (), None)
    stage = None
    if prefix := _STAGE.match(text):
        stage = int(prefix.group(1) or 0)
        if stage > model.stages:
            raise ProblemError(
                f"The model has {model.stages} `observe` line{'s' * (model.stages != 1)}, so there is no stage {stage}."
            )
    found = [
        token for statement, _, _ in tokens.statements(text[prefix.end() if prefix else 0 :]) for token in statement
    ]
    marked = tokens.with_calls(found, {*FUNCTIONS, "Piecewise"} - model.scope.declared())
    marked[:2] = tokens.with_calls(found[:2], {found[0].value}) if found else []
    node = parse(marked)
    word = node.name if isinstance(node, tree.Call | tree.Name) else ""
    if SYNONYMS.get(word, word) not in KINDS:
        hint = suggestion(word, [*KINDS, *SYNONYMS]) or f" The questions are {', '.join(KINDS)}."
        raise ProblemError(f"{word or 'This'} is not a question.{hint}")
    kind, arguments, given = SYNONYMS.get(word, word), getattr(node, "arguments", ()), getattr(node, "given", ())
    if given and kind in ("evidence", "kernel", "mle", "bayes_factor"):
        raise ProblemError(f"{kind} takes no condition after a bar. To add one, `observe` it in the model.")
    return Question(text, kind, arguments, given, stage)


def asking(question: Question, inference: Inference) -> Asking:
    """The posterior that a question is about.

    Naming an observed variable needs `next`, unless its value is still hidden.
    """
    model = inference.model
    stage = model.stages if question.stage is None else question.stage
    seen = [each for each in model.observations if each.stage <= stage]
    conditioned = frozenset().union(*[symbols_in(each.condition) for each in seen if isinstance(each, Condition)])
    names = [part for node in (*question.arguments, *question.given) for part in _names(node, model.scope)]
    hidden: set[Observation] = set()
    for variable in model.variables_of(
        symbol for name in names for entry in flat(name) for symbol in [entry] if entry.is_Symbol
    ):
        own = [each for each in seen if getattr(each, "variable", None) is variable]
        is_parent = not model.depended_on.isdisjoint(variable.symbols)
        if own and all(isinstance(each, Censored) for each in own) and (len(own) == 1 or is_parent):
            hidden.update(own if not is_parent else ())
        elif own and (is_parent or conditioned.isdisjoint(variable.symbols)):
            raise ProblemError(
                f"{variable.name} has been observed. For a fresh draw of it, write `next {variable.name}`."
            )
    scope = replace(model.scope, labels=dict(model.scope.labels), binary=set(model.scope.binary))
    asked = Asking(question, inference.posterior(stage, frozenset(hidden)), scope)
    return _supposed(asked) if question.given else asked


def _supposed(asked: Asking) -> Asking:
    """What follows the bar is taken as one more observation, unless it is an event that P or E can divide by."""
    posterior, nodes = asked.posterior, asked.question.given
    if bare := [
        node.name for node in nodes if isinstance(node, tree.Name) and Symbol(node.name) not in asked.scope.binary
    ]:
        raise ProblemError(f"After the bar, say what {bare[0]} is: `{bare[0]} = 2`, or `{bare[0]} = c` with `given c`.")
    conditions = [asked.scope.condition(node) for node in nodes]
    equations = [
        each for condition in conditions for each in Mul.make_args(value(condition)) if isinstance(each, Equal)
    ]
    owners = posterior.model.variables_of(symbol for each in equations for symbol in symbols_in(each))
    subjects = [each.args[0] if isinstance(each, Not) else each for each in conditions]
    subjects += [each.args[0] for each in equations if symbols_in(each.args[1]) <= posterior.facts.given]
    stated = [x for x in subjects if getattr(posterior.model.owner(x), "shape", "") == "scalar"]
    if twice := [x for x in stated if stated.count(x) > 1]:
        raise ProblemError(
            f"After the bar, {twice[0]} is one draw, and here it is given twice. A second draw is `next {twice[0]}`."
        )
    bounds = [end for variable in owners for end in variable.span[:2]]
    in_symbols = any(symbols_in(each) & posterior.facts.given for each in (*equations, *bounds))
    is_an_event = not in_symbols and all(variable.span.discrete and variable.shape == "scalar" for variable in owners)
    families = {branch.distribution.family for variable in posterior.model.variables for branch in variable.branches}
    may_need_the_data = families & _MAY_BE_IMPROPER and (equations or not posterior.observations)
    if asked.question.kind in ("P", "eap") and is_an_event and not may_need_the_data:
        return asked

    def work() -> Posterior:
        model = supposing(posterior.model, posterior.observations, list(posterior.hidden), nodes)
        supposed = Inference(model).posterior()
        supposed.given = [*conditions, *posterior.given]
        return supposed

    return replace(asked, posterior=posterior.remembered(("supposed", nodes), work), is_supposed=True)


def _names(node: Tree, scope: Scope) -> list[Value]:
    """The variables that a tree names directly."""
    indexed = [
        part
        for part in node.walk()
        if isinstance(part, tree.Index)
        and getattr(part.base, "name", "") in scope.members
        and isinstance(part.base, tree.Name)
    ]
    bases = {id(part.base) for part in indexed}
    plain = [
        part
        for part in node.walk()
        if isinstance(part, tree.Name) and part.name in scope.declared() and id(part) not in bases
    ]
    return [scope.translate(part) for part in (*indexed, *plain)]


def answer(asked: Asking) -> Result:
    posterior, nodes = asked.posterior, (*asked.question.arguments, *asked.question.given)
    names = [name for node in asked.question.arguments for name in _names(node, asked.scope)]
    named = [symbol for name in names for entry in flat(name) for symbol in symbols_in(entry)]
    fresh = [part for node in nodes for part in node.walk() if isinstance(part, tree.Next)]
    about = [*named, *(entry for part in fresh for entry in flat(asked.scope.translate(part)) if entry.is_Symbol)]
    posterior.ancestors(about)  # which gives each fresh draw its range, before anything asks for it
    assumed = assumption(posterior.conditions(about)) if posterior.facts.given else []
    if asked.is_supposed:
        assumed += assumption(tuple(each for each in posterior.model.assumptions if isinstance(each, Inequality)))
    try:
        return _checked_answer(asked, named).preceded_by(*assumed)
    except NoAnswer as argument:
        raise NoAnswer(*assumed, *argument.steps) from None


def _checked_answer(asked: Asking, named: list[Expr]) -> Result:
    """Most questions have no answer unless the whole posterior is proper."""
    posterior = asked.posterior
    if asked.question.kind not in ("evidence", "kernel"):
        try:
            posterior.check(about=named or [s for variable in posterior.parameters() for s in variable.symbols])
        except NoAnswer:
            if asked.question.kind != "mle":
                raise
    for each in posterior.observations:
        if isinstance(each, Censored | Condition):
            try:
                require_defined(posterior.inference.posterior(0), each.condition, "undefined-quantity")
            except NoAnswer as argument:  # an improper prior gives no probability to judge by
                if argument.steps[-1].reason == "undefined-quantity":
                    raise
    if asked.question.kind in _OF_A_LAW:
        for subject in asked.shown_arguments():
            require_defined(posterior, subject, "undefined-quantity")
    try:
        return KINDS[asked.question.kind](asked)
    except MayDiverge:
        posterior.normaliser(posterior.joint)  # which settles it if the posterior is improper
        raise


def default_questions(inference: Inference) -> list[str]:
    """Evidence, posterior, mle, map and eap: those that apply."""
    posterior = inference.posterior()
    parameters = posterior.parameters()
    proper = all(inference.density(variable).proper for variable in posterior.unknowns)
    questions = ["evidence"] * bool(
        posterior.observations and proper and all(each.complete for each in posterior.likelihoods)
    )
    numeric = [v for v in parameters if v.symbol not in inference.model.scope.labels and not v.is_event]
    if len(parameters) == 1:
        return [*questions, "posterior", *["mle"] * bool(posterior.unknowns), "map", *["eap"] * bool(numeric)]
    return (
        questions + [f"{'eap' if v in numeric else 'posterior'}({v.name})" for v in parameters[:8]]
        if len(parameters) > 4
        else [*questions, *["posterior"] * bool(parameters), *[f"eap({v.name})" for v in numeric]]
    )


def _entrywise(asked: Asking, subject: Value, head: str, each: Callable[[Posterior, Expr], Result]) -> Result:
    """A question about a number, put to each entry of a vector or a matrix."""
    if not isinstance(subject, Array):
        return each(asked.posterior, subject)
    results = {entry: each(asked.posterior, entry) for entry in subject.flat()}
    first, *others = results.values()
    rest = tuple(dict.fromkeys(step for result in others for step in result.steps if step not in first.steps))
    steps = [*first.steps, *([replace(remark("others-likewise"), substeps=rest)] if rest else [])]
    return Result(
        applied(head, subject.shown, given=asked.posterior.given),
        _arranged(subject, {e: r.value for e, r in results.items()}),
        tuple(steps),
    )


def _arranged(subject: Value, values: dict[Expr, Expr]) -> Expr:
    if not isinstance(subject, Array):
        return values[subject]
    if isinstance(subject.items[0], Array):
        return grid([[values[entry] for entry in flat(row)] for row in subject.items])
    return enclosed("()", *[values[entry] for entry in subject.flat()])


@answers("evidence")
def _evidence(asked: Asking) -> Result:
    asked.expect(0, 0, "evidence, with no brackets")
    return asked.posterior.evidence()


@answers("posterior")
def _posterior(asked: Asking) -> Result:
    posterior = asked.posterior
    subjects = (
        asked.subjects() if asked.question.arguments else [v.value for v in posterior.parameters()] or asked.subjects()
    )
    entries = [entry for subject in subjects for entry in flat(subject)]
    if len(entries) == 1:
        return joint.of_law(posterior, law_of(posterior, entries[0]))
    variables = posterior.model.variables_of(entry for entry in entries if entry.is_Symbol)
    if {x for variable in variables for x in variable.symbols} != set(entries):
        raise ProblemError("A joint posterior is of whole variables. Ask for one entry or one formula at a time.")
    for variable in variables:
        posterior.inference.density(variable)
    return joint.of_several(posterior, variables)


@answers("kernel")
def _kernel(asked: Asking) -> Result:
    asked.expect(0, 0, "kernel, with no brackets")
    return joint.kernel_of(asked.posterior)


def estimands(asked: Asking) -> list[Value]:
    """What `map` or `mle` is of. With no prior on any parameter, `mle` is of the given symbols."""
    posterior = asked.posterior
    implicit: list[Value] = [variable.value for variable in posterior.parameters()]
    if asked.question.kind == "mle" and all(variable in posterior.observed for variable in posterior.unknowns):
        implicit = [*modes.fixed_parameters(posterior)] or implicit
    return asked.subjects() if asked.question.arguments else implicit or asked.subjects()


def _maximiser(asked: Asking, kind: str) -> Result:
    posterior, subjects = asked.posterior, estimands(asked)
    entries = list(dict.fromkeys(entry for subject in subjects for entry in flat(subject)))
    if kind == "MAP" and len(entries) == 1:
        return modes.mode(posterior, entries[0])
    found, steps = modes.at_the_maximum(posterior, entries, kind)
    values = [_arranged(subject, dict(zip(entries, found, strict=True))) for subject in subjects]
    names = [modes.estimate_name(shown(subject), kind) for subject in subjects]
    return (
        Result(enclosed("()", *names), enclosed("()", *values), tuple(steps))
        if values[1:]
        else Result(names[0], values[0], tuple(steps))
    )


answers("mle")(lambda asked: _maximiser(asked, "MLE"))
answers("map")(lambda asked: _maximiser(asked, "MAP"))
answers("variance")(lambda asked: _entrywise(asked, asked.subject(), "Var", moments.variance))
answers("sd")(lambda asked: _entrywise(asked, asked.subject(), "sd", moments.standard_deviation))


@answers("eap")
def _mean(asked: Asking) -> Result:
    if asked.question.given and not asked.is_supposed:
        return hypotheses.conditional_mean(
            asked.posterior, asked.scalar(asked.subject()), asked.conditions(asked.question.given)
        )
    return _entrywise(asked, asked.subject(), "E", moments.mean)


def _of_a_pair(asked: Asking, function: Callable[[Posterior, Expr, Expr], Result]) -> Result:
    asked.expect(2, 2, f"{asked.question.kind}(x, y)")
    left, right = map(asked.scope.scalar, asked.question.arguments)
    return function(asked.posterior, left, right)


answers("Cov")(lambda asked: _of_a_pair(asked, moments.covariance))
answers("Corr")(lambda asked: _of_a_pair(asked, moments.correlation))


@answers("P")
def _probability(asked: Asking) -> Result:
    asked.expect(1, 20, "P(condition) or P(A | B)")
    event = asked.conditions(asked.question.arguments)
    if asked.question.given and not asked.is_supposed:
        return hypotheses.conditional(asked.posterior, event, asked.conditions(asked.question.given))
    return probability_of(asked.posterior, event)


@answers("odds")
def _odds(asked: Asking) -> Result:
    asked.expect(1, 1, "odds(condition)")
    return hypotheses.odds(asked.posterior, asked.conditions(asked.question.arguments))


@answers("density")
def _density(asked: Asking) -> Result:
    asked.expect(1, 1, "density(x = 0.3)")
    condition = asked.scope.condition(asked.question.arguments[0])
    if (
        not isinstance(condition, Comparison)
        or condition.args[0].content != ("=",)
        or variables_in(asked.posterior, condition.args[2])
    ):
        raise ProblemError("This question is written as density(x = 0.3), with a number on the right.")
    return hypotheses.density_at(asked.posterior, *condition.args[1:])


def _through_quantiles(
    posterior: Posterior, quantity: Expr, find: Callable[..., Result], level: Expr, mirrored: Expr
) -> Result:
    """A monotone function of a variable has the function of its quantiles for quantiles."""
    plain = value(quantity, posterior.fixed)
    xs = variables_in(posterior, plain)
    if (
        len(xs) == 1
        and not plain.is_Symbol
        and (sign := direction(law := posterior.law(xs[0]), plain))
        and (sign > 0 or not (law.atoms or quantiles.gaps_in(law)))
    ):
        inner = find(law, level if sign > 0 else mirrored)
        # Where a discrete distribution function meets the level exactly, a falling function takes the next value.
        met = any(
            step.claim is Claim.SIGN and law.facts.sign(step.left) == 0
            for step in inner.steps
            if "level" in step.details
        )
        if sign > 0 or not met:
            ends = inner.value.args[1].args[::sign] if find is credible.interval else [inner.value]
            moved = [simplify(value(plain, {xs[0]: end}), posterior.facts) for end in ends]
            label = quantity.args[0] if isinstance(quantity, Named) else quantity
            names = [
                applied(each, label)
                for each in (inner.name.args[1].args if moved[1:] else [Subscript(Symbol("q"), level)])
            ]
            name, found = (enclosed("[]", *each) if moved[1:] else each[0] for each in (names, moved))
            return Result(name, found, (*inner.steps, remark("monotone", quantity=quantity, x=xs[0])))
    return find(_law_with_cdf(posterior, quantity), level)


def _law_with_cdf(posterior: Posterior, quantity: Expr) -> Law:
    """Where the density is itself an integral, the distribution function is quicker found as a probability."""
    law = law_of(posterior, quantity)
    if law.atoms or not any(law.x in symbols_in(integral) for integral in parts_of_kind(law.density, IntegralOf)):
        return law

    def cdf(t: Expr) -> Expr:
        inside = [
            compare(a, "<", b)
            for a, b in pairwise([law.span.lo, t, law.span.hi])
            if not (is_infinite(a) or is_infinite(b))
        ]
        chance = probability_of(posterior, Both(compare(quantity, "<=", t), *inside))
        return law.facts.within(t, law.span).resolve(chance.value)

    return replace(law, cdf=cdf)


@answers("quantile")
def _quantile(asked: Asking) -> Result:
    quantity, level = asked.scalar_and_level(None)
    return _through_quantiles(asked.posterior, quantity, quantiles.quantile, level, 1 - level)


@answers("median")
def _median(asked: Asking) -> Result:
    return _entrywise(
        asked,
        asked.subject(),
        "median",
        lambda posterior, x: _through_quantiles(posterior, x, quantiles.quantile, HALF, HALF),
    )


@answers("interval")
def _interval(asked: Asking) -> Result:
    quantity, level = asked.scalar_and_level(Question.USUAL_LEVEL)
    return _through_quantiles(asked.posterior, quantity, credible.interval, level, level)


@answers("hpd")
def _highest_density(asked: Asking) -> Result:
    quantity, level = asked.scalar_and_level(Question.USUAL_LEVEL)
    return credible.highest_density(_law_with_cdf(asked.posterior, quantity), level)


@answers("bayes_factor")
def _bayes_factor(asked: Asking) -> Result:
    asked.expect(1, 2, "bayes_factor(A) or bayes_factor(A, B)")
    first, *second = map(asked.scope.condition, asked.question.arguments)
    return hypotheses.bayes_factor(asked.posterior, first, second[0] if second else None)


@answers("estimate")
def _estimate(asked: Asking) -> Result:
    return decisions.bayes_estimate(asked.posterior, *_loss(asked))


def _loss(asked: Asking) -> tuple[Expr, Expr, Expr]:
    """What is estimated, the loss, and the action."""
    options = dict(pair for node in asked.question.arguments if (pair := tree.keyword(node)))
    unnamed = [node for node in asked.question.arguments if not tree.keyword(node)]
    action = options.pop("action", tree.Name("a"))
    if set(options) != {"loss"} or unnamed[1:] or not isinstance(action, tree.Name):
        raise ProblemError("This question is written as estimate(x, loss = abs(x - a)), where a is the action.")
    if action.name in asked.scope.declared():
        raise ProblemError(
            f"The model already uses the name {action.name}. Call the action something else, as in estimate(x, "
            "loss = abs(x - d), action = d)."
        )
    symbol = Symbol(action.name)
    subject = asked.scalar(asked.subjects(unnamed)[0])
    labels = {symbol: asked.scope.labels[subject]} if subject in asked.scope.labels else {}
    loss = replace(
        asked.scope, names={**asked.scope.names, action.name: symbol}, labels=asked.scope.labels | labels
    ).scalar(options["loss"])
    if symbol not in symbols_in(loss):
        raise ProblemError(f"The loss must depend on the action, {action.name}.")
    return subject, loss, symbol


@answers("decide")
def _decide(asked: Asking) -> Result:
    return decisions.decide(asked.posterior, _losses(asked))


def _losses(asked: Asking) -> dict[Expr, Expr]:
    match asked.question.arguments:
        case [tree.Table(pairs)]:
            actions = [
                Label(key.name) if isinstance(key, tree.Name) else value(shown(asked.scope.translate(key)))
                for key, _ in pairs
            ]
            if len(set(actions)) == len(actions):
                return {a: asked.scope.scalar(loss) for a, (_, loss) in zip(actions, pairs, strict=True)}
    raise ProblemError(
        "This question lists each action once, with its loss: decide({treat: 10 (1 - sick), wait: 1000 sick})."
    )
