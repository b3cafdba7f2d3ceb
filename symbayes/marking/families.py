"""Named families in answers: their parameters as students give them, and a key's parameters in the same terms."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

from sympy import Expr, Symbol

from symbayes.algebra.facts import ABOVE_ZERO, UNIT, Facts, Range
from symbayes.algebra.simplify import simplify
from symbayes.algebra.solve import roots
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.conditions import Cases, Comparison, Delta, compare
from symbayes.expressions.core import (
    ONE,
    ZERO,
    by_name,
    is_infinite,
    parts,
    replaced,
    symbols_in,
    value,
)
from symbayes.expressions.held import Plus, Power, Times, minus, plus, root, times
from symbayes.expressions.notation import ELLIPSIS, Applied, Joined, Listing, Word, applied, enclosed
from symbayes.inference import outcomes
from symbayes.inference.law import naming
from symbayes.marking.errors import Unreadable
from symbayes.marking.forms import Component, Quantity
from symbayes.marking.formulas import Translator
from symbayes.marking.items import Item, Items, at, has, split, unwrapped
from symbayes.marking.vocabulary import bare, family_named
from symbayes.model import distributions
from symbayes.model.families import FAMILIES, Form, X, formula
from symbayes.model.records import Distribution, Model
from symbayes.model.scope import Array, Value, flat
from symbayes.model.vectors import VECTOR_FAMILIES
from symbayes.syntax.tokens import GREEK

# The letters and words that books use for each parameter. Where one could mean two things, the prior settles it.
_CALLED = {
    "a": "alpha shape1",
    "b": "beta shape2",
    "mean": "mu m loc location expectation",
    "mu": "mean m meanlog",
    "loc": "mu m mean location",
    "var": "variance sigma2 tau2 s2 v",
    "sd": "sigma tau s std stdev scale sdlog",
    "precision": "tau lambda prec",
    "shape": "alpha a k r",
    "rate": "beta b lambda",
    "scale": "beta b theta lambda sigma s",
    "minimum": "xm x0 m min b beta scale k",
    "df": "nu n dof",
    "s2": "sigma2 tau2 scale2 scale",
    "lo": "a min low lower",
    "hi": "b max high upper",
    "p": "theta pi prob",
    "n": "size",
    "r": "size n",
    "cov": "Sigma ∑ var",
}
_CONVENTIONS = {"rate", "scale", "variance", "var", "sd", "precision"}
# Conventions of some books, which the model language lacks.
_BOOKS_FORMS = {
    "StudentT": (Form("df, loc, s2=", "df > 0, s2 > 0", {"scale": "sqrt(s2)"}),),
    "NegativeBinomial": (Form("r, rate=", "r > 0, rate > 0", {"p": "rate / (rate + 1)"}),),
}
_OTHER_FORMS = {"Point": Form("at"), "MultivariateT": Form("df, loc, scale")}  # which no model can declare


def forms_of(family: str) -> tuple[Form, ...]:
    if family in VECTOR_FAMILIES:
        return (Form(VECTOR_FAMILIES[family].signature),)
    return FAMILIES[family].forms + _BOOKS_FORMS.get(family, ()) if family in FAMILIES else (_OTHER_FORMS[family],)


def _form_with(family: str, names: Sequence[str]) -> Form:
    return next(form for form in forms_of(family) if set(form.names) == set(names))


def conventions(family: str, model: Model, xs: Sequence[Expr]) -> list[tuple[Form, list[str]]]:
    """How unnamed parameters may be meant, and in what order: as the prior wrote them, or else in any usual way."""
    usual = _in_usual_orders([f for f in forms_of(family) if len(f.converts) < 2 and "precision" not in f.names])
    for variable in model.variables_of(xs):
        for branch, written in ((b, part) for b in variable.branches for part in _parts_of(b.distribution)):
            if written.family == family and written.arguments:
                form, source = _form_with(family, list(written.arguments)), branch.statement.source.partition(family)[2]
                order = form.names if form.unnamed else sorted(form.names, key=source.find)
                # Nobody reads Beta(8, 6) as a mean and a variance because the prior was given by those.
                return [*usual, (form, order)] if len(form.converts) > 1 else [(form, order)]
    return usual


def _in_usual_orders(forms: Sequence[Form]) -> list[tuple[Form, list[str]]]:
    """Where every parameter must be named, as a Pareto's must, books put them in either order."""
    either = [form for form in forms if not form.unnamed and len(form.converts) < 2 and form.names[1:]]
    return [(form, form.names) for form in forms] + [(form, form.names[::-1]) for form in either]


def _parts_of(distribution: Distribution) -> list[Distribution]:
    return [component for _, component in distribution.components] or [distribution]


# Reading.


def _call_in(term: Items) -> tuple[Items, str, list[Items]] | None:
    """The weight, the family and the arguments of a term such as 0.4 Beta(2, 8) or t_5(3, 2)."""
    if at(term, len(term) - 1).kind != "group":
        return None
    subscript: list[Items] = [term[-2:-1]] if at(term, len(term) - 3).text == "_" else []
    position = len(term) - 2 - 2 * len(subscript)
    head, _, suffix = at(term, position).text.partition("_")
    family = family_named(at(term, position).text) or (family_named(head) if suffix.isdigit() else None)
    if not family or at(term, position).kind != "name" or at(term, position - 1).text in ("/", "^"):
        return None
    inside = term[-1].inside
    has_bar = sum(item.text == "|" for item in inside) == 1  # a pair is an absolute value
    arguments = split(inside, ",", ";", *"|" * has_bar)
    has_one_more = all(len(arguments) + len(subscript) == len(form.names) + 1 for form in forms_of(family))
    if has_bar or (has_one_more and family in FAMILIES and [item.kind for item in arguments[0]] == ["name"]):
        arguments = arguments[1:]  # N(θ | 3, 2) or N(θ; 3, 2)
    weight = term[: position - (at(term, position - 1).text == "*")]
    return weight, family, [*subscript, *arguments]


def is_family(items: Items, xs: Sequence[Expr], translator: Translator) -> bool:
    """Whether the last term is a family, and not a function like the B in θ⁷ B(8, 6) or the exp in 3 exp(-3θ)."""
    call = _call_in(split(items, "+")[-1])
    if call is None:
        return False
    weight, family, arguments = call
    needs_several = all(set(form.names[1:]) - {"start"} for form in forms_of(family))
    if len(arguments) == 1 and family not in VECTOR_FAMILIES and needs_several:
        return False
    if weight and not has(items, "+"):
        return False
    try:
        mentioned = [translator.quantities(_named(argument)[1]) for argument in arguments]
        mentioned += [translator.quantities(weight)] if weight else []
    except Unreadable:
        return True
    symbols = frozenset().union(*[symbols_in(entry.expr) for entries in mentioned for entry in entries])
    if family == "Exponential" or weight:
        return symbols <= translator.vocabulary.given
    return True


def _named(argument: Items) -> tuple[str | None, Items]:
    """σ² = 3.45 and `mean 175` as a name and a value."""
    sides = split(argument, "=", "≈", ":")
    if sides[1:]:
        label = sides[0]
        is_square = at(label, 1).text == "^" and at(unwrapped(label[2:3]), 0).text == "2"
        name = at(label, 0).text.rstrip("'")
        name = bare(name) if bare(name) in _CALLED["minimum"].split() else name.partition("_")[0]
        return (name if name == "Sigma" else name.lower()) + "2" * is_square, sides[-1]
    word = at(argument, 0).text.lower()
    is_word = word in (*_CALLED, "variance", "std", "location") and len(word) > 1 and word != "mu"
    if is_word and argument[1:] and not argument[1].tight and argument[1].text not in ("+", "*", "/"):
        return word, argument[1 + (argument[1].text in ("of", "is")) :]
    if word in GREEK and [(item.kind, item.tight) for item in argument[1:]] == [("number", False)]:  # alpha 18
        return word, argument[1:]
    return None, argument


def read_components(items: Items, xs: Sequence[Expr], translator: Translator) -> list[tuple[Component, ...]]:
    """Each way to read a family, a shifted one or a mixture."""
    terms, shift = split(items, "+"), ZERO
    if _call_in(terms[0]) is None:
        shift = translator.formula(terms.pop(0))
    readings = []
    for term in terms:
        call = _call_in(term)
        if call is None:
            raise Unreadable("Each term of a mixture is a weight and a family, as in 0.4 Beta(2, 8).")
        weight = translator.quantity(call[0]) if call[0] else Quantity(ONE)
        found = [
            each
            for ways in _with_start(call[1], call[2], xs, translator)
            for each in _components(call[1], ways, xs, translator)
        ]
        readings.append([_from_zero(replace(component, weight=weight, shift=shift)) for component in found])
    return list(itertools.islice(itertools.product(*readings), 16))


def _with_start(family: str, arguments: list[Items], xs: Sequence[Expr], translator: Translator) -> list[list[Items]]:
    """Books do not write where a geometric distribution starts. It is where the variable's own values do."""
    if forms_of(family)[0].names[len(arguments) :] != ["start"]:
        return [arguments]
    starts = "1" if _span_of(xs, translator).lo == 1 else "01"
    return [[*arguments, [Item("number", start)]] for start in starts]


def _span_of(xs: Sequence[Expr], translator: Translator) -> Range:
    return translator.vocabulary.model.facts.range_of(Symbol(xs[0].name.removeprefix("next ")))


def _from_zero(component: Component) -> Component:
    """With its start as a shift, as the engine gives it."""
    if "start" not in component.arguments:
        return component
    shift = plus(component.shift, component.arguments["start"][0].expr)
    return replace(component, arguments={**component.arguments, "start": (Quantity(ZERO),)}, shift=shift)


def _components(family: str, arguments: list[Items], xs: Sequence[Expr], translator: Translator) -> list[Component]:
    if family == "Normal" and len(xs) > 1 and has(unwrapped(_named(arguments[0])[1]), ","):
        family = "MultivariateNormal"
    if family == "Uniform" and _span_of(xs, translator).discrete:
        family = "DiscreteUniform"
    pairs = [_named(argument) for argument in arguments]
    if family in VECTOR_FAMILIES and len(forms_of(family)[0].names) == 1:  # Dirichlet(3, 3, 7)
        entries = tuple(entry for _, typed in pairs for entry in translator.quantities(typed))
        return [Component(family, forms_of(family)[0], {forms_of(family)[0].names[0]: entries})]
    preferred = conventions(family, translator.vocabulary.model, xs)
    may_be_variance = pairs[-1][0] in (None, "var", *_CALLED["var"].split())
    if (
        may_be_variance
        and any("precision" in form.names for form in forms_of(family))
        and (sd := _squared(pairs[-1][1]))
    ):
        pairs[-1] = ("sd", sd)  # N(175.17, 1.86²) gives the standard deviation
    values = [tuple(translator.quantities(typed)) for _, typed in pairs]
    if family in FAMILIES and any(entries[1:] for entries in values):
        raise Unreadable(f"Each parameter of {family} is one number.")
    labels, usual = [label for label, _ in pairs], _in_usual_orders(forms_of(family))
    stems = [
        label and (label if label[:-1] in ("sigma", "tau", "s") else label.rstrip("0123456789")) for label in labels
    ]
    tries = [(preferred, labels), (usual, labels), (preferred, stems), (usual, stems)]
    for ways, typed in tries[translator.loosely and labels[-1] is not None :]:
        bound = [(form, names) for form, order in ways for names in _bindings(order, typed)]
        if bound:
            found = [Component(family, form, dict(zip(names, values, strict=True))) for form, names in bound]
            return [_by_its_variance(each, pairs[-1][1], translator) for each in found]
    signatures = " or ".join(f"{family}({', '.join(form.names)})" for form in forms_of(family)[:3])
    raise Unreadable(f"These are not the parameters of {family}. Write {signatures}.")


def _by_its_variance(component: Component, typed: Items, translator: Translator) -> Component:
    """In a standard deviation of √3.45, it is the variance that has been rounded."""
    *others, last = component.arguments
    radicand = unwrapped(typed[1:]) if at(typed, 0).text in ("√", "sqrt") else []
    if last != "sd" or [item.kind for item in radicand] != ["number"]:
        return component
    arguments = {name: component.arguments[name] for name in others} | {"var": (translator.quantity(radicand),)}
    return replace(component, parameters=_form_with(component.family, list(arguments)), arguments=arguments)


def _squared(items: Items) -> Items:
    is_square = len(items) == 3 and items[1].text == "^" and [i.text for i in unwrapped(items[2:])] == ["2"]
    return items[:1] if is_square else []


def with_convention(items: Items) -> Items:
    """`Gamma(7, 1/3), in the shape-scale form` as Gamma(7, scale = 1/3)."""
    place = max((k for k, item in enumerate(items) if item.kind == "group"), default=0)
    is_of_the_form = any(item.text.startswith(("paramet", "convention", "form")) for item in items[:place])
    around = items[0 if is_of_the_form else place :]  # in `the rate is Gamma(7, 3)`, the word is the subject
    said = {part for item in around if item.kind == "word" for part in item.text.split("-")} & _CONVENTIONS
    arguments = split(at(items, place).inside, ",")
    family = family_named(at(items, place - 1).text)
    if len(said) != 1 or not family or _named(arguments[-1])[0]:
        return items
    rest = [item for item in items[place + 1 :] if item.kind == "word" or not has(arguments[-1], item.text)]
    if any(item.kind == "number" for item in rest):
        return items
    [word] = said
    if not any(word in (name, *_CALLED.get(name, "").split()) for form in forms_of(family) for name in form.names[-1:]):
        return items
    before = items[place].inside[: -len(arguments[-1])]
    named = items[place]._replace(inside=(*before, Item("name", word), Item("sign", "="), *arguments[-1]))
    return [*items[:place], named, *rest]


def _bindings(order: Sequence[str], labels: Sequence[str | None]) -> Iterator[Sequence[str]]:
    """Which parameter each argument is. An unnamed one keeps its place."""
    for names in itertools.permutations(order) if len(labels) == len(order) else ():
        fits = [
            name == usual if label is None else label == name or label in _CALLED.get(name, "").split()
            for label, name, usual in zip(labels, names, order, strict=True)
        ]
        if all(fits):
            yield names


def distribution_of(component: Component, variable: Value) -> Distribution:
    """Held, so that nothing a student typed is worked out."""
    if component.family in VECTOR_FAMILIES:
        family, size = VECTOR_FAMILIES[component.family], len(getattr(variable, "items", ()))
        arguments = {name: _as_array(entries, size) for name, entries in component.arguments.items()}
        if family.shape != "scalar" and len(getattr(arguments[family.size_from], "items", ())) != size:
            raise ProblemError("The number of parameters does not fit the variable.")
        return family.build(variable, arguments, notation_of(component))
    if component.family == "MultivariateT" or isinstance(variable, Array):
        raise ProblemError("This family has no formula for the variable.")
    x = minus(variable, component.shift)
    scalars = {name: entries[0].expr for name, entries in component.arguments.items()}
    if component.family == "Point":
        return Distribution(notation_of(component), Delta(minus(x, scalars["at"])))
    return distributions.named(component.family, x, scalars, replace(component.parameters, worked=False))


def own_parameters(component: Component) -> dict[str, Expr]:
    """Those of a scalar family, held, together with the ones that its density is written in."""
    given = {name: entries[0].expr for name, entries in component.arguments.items()}
    return given | {name: formula(text, given) for name, text in component.parameters.converts.items()}


def scalar_density(component: Component, x: Expr) -> tuple[Expr, Expr, Expr]:
    """The formula and the two ends of distribution_of, without the notation and the requirements."""
    own = own_parameters(component) | {"x": minus(x, component.shift)}
    return _scalar_density(component.family, tuple(own.items()))


@lru_cache(maxsize=32)
def _scalar_density(name: str, parameters: tuple[tuple[str, Expr], ...]) -> tuple[Expr, Expr, Expr]:
    family, own = FAMILIES[name], dict(parameters)
    return formula(family.density, own), formula(family.lo, own), formula(family.hi, own)


def _as_array(entries: Sequence[Quantity], size: int) -> Value:
    exprs = [entry.expr for entry in entries]
    if size > 1 and len(exprs) == size * size:
        return Array.of([Array.of(exprs[k : k + size]) for k in range(0, len(exprs), size)])
    return Array.of(exprs) if exprs[1:] else exprs[0]


def density_of(components: Sequence[Component], variable: Value) -> Expr:
    """The density of a family or a mixture, which is 0 outside each family's own range."""
    return plus(*[times(component.weight.expr, _density_of(component, variable)) for component in components])


def _density_of(component: Component, variable: Value) -> Expr:
    x = minus(flat(variable)[0], component.shift)
    if component.family in FAMILIES and not isinstance(variable, Array):
        density, lo, hi = scalar_density(component, variable)
        return density if is_infinite(lo) else Cases(density, compare(lo, "<=", x, "<=", hi), ZERO)
    distribution = distribution_of(component, variable)
    if distribution.weights:
        return plus(*[times(weight, compare(x, "=", v)) for v, weight in distribution.weights.items()])
    return distribution.formula


def is_discrete(component: Component) -> bool:
    return component.family in ("Categorical", "Multinomial") or getattr(
        FAMILIES.get(component.family), "discrete", False
    )


def notation_of(component: Component) -> Expr:
    """With every parameter named that could be taken for another."""
    arguments = []
    for name in component.parameters.names:
        entries = [entry.expr for entry in component.arguments[name]]
        shown = enclosed("()", *entries) if entries[1:] else entries[0]
        arguments.append(shown if name in component.parameters.unnamed else compare(Word(name), "=", shown))
    return plus(component.shift, times(component.weight.expr, applied(component.family, *arguments)))


# Keys.


def components_in(notation: Expr | None) -> tuple[Component, ...]:
    """The families that the engine named for a law."""
    if isinstance(notation, Listing):  # a marginal and its conditionals
        found = [replace(c, of=_subject_of(each)) for each in notation.args for c in components_in(each)]
        return tuple(found) if found[1:] else components_in(notation.args[0])
    if isinstance(notation, Joined):  # x ~ family, or a family on a range
        return components_in(notation.args[2 if notation.args[0].content == "~" else 1])
    if notation is None:
        return ()
    terms = list(notation.args) if isinstance(notation, Plus) else [notation]
    shift = ZERO if terms[0].has(Applied) else terms.pop(0)
    found = []
    for term in terms:
        weight, call = (ONE, term) if isinstance(term, Applied) else (term.args[0], term.args[-1])
        if not (isinstance(call, Applied) and isinstance(call.args[0], Word)):
            return ()
        family, typed = call.args[0].content, call.args[1].args
        keywords = {each.args[1].content for each in typed if isinstance(each, Comparison)}
        form = next(form for form in forms_of(family) if set(form.names) - set(form.unnamed) == keywords)
        given = [each.args[2] if isinstance(each, Comparison) else each for each in typed]
        arguments = {
            name: tuple(map(Quantity, outcomes.entries(each))) for name, each in zip(form.names, given, strict=True)
        }
        if any(entry.expr == ELLIPSIS for entries in arguments.values() for entry in entries):  # a long vector
            return ()
        found.append(Component(family, form, arguments, Quantity(weight), shift))
    return tuple(found)


def _subject_of(statement: Expr) -> Expr:
    """The x of x | y ~ family."""
    subject = statement.args[1]
    return subject.args[1] if isinstance(subject, Joined) else subject


def component_of(distribution: Distribution) -> Component:
    arguments = {name: tuple(map(Quantity, flat(each))) for name, each in distribution.arguments.items()}
    return Component(distribution.family, _form_with(distribution.family, list(arguments)), arguments)


def component_from(family: str, arguments: Mapping[str, Expr]) -> Component:
    return Component(family, _form_with(family, list(arguments)), {k: (Quantity(v),) for k, v in arguments.items()})


def in_terms_of(key: Component, family: str, form: Form) -> Component | None:
    """The key's distribution with the parameters of another form or family, if there is one way to give it so.

    Across families this is only a candidate: Exponential(rate) takes a Gamma's rate, whatever its shape.
    """
    if (key.family, key.parameters.signature) == (family, form.signature):
        return key
    solved = _conversion(family, form.signature, key.family, key.parameters.signature)
    if solved is None:
        return None
    known = {Symbol(f"key {name}"): entries[0].expr for name, entries in key.arguments.items()}
    arguments = {name: (Quantity(replaced(expr, known)),) for name, expr in solved.items()}
    return replace(key, family=family, parameters=form, arguments=arguments)


def as_family(component: Component, like: Component) -> Component | None:
    """The component under the name that the engine would give it, with the parameters of another of that family."""
    own = _recognised(component.family, component.parameters.signature, like.family)
    known = {Symbol(name): entries[0].expr for name, entries in component.arguments.items()}
    arguments = {name: (Quantity(replaced(expr, known)),) for name, expr in own.items()}
    named = Component(like.family, forms_of(like.family)[0], arguments)
    return in_terms_of(named, like.family, like.parameters) if own else None


def _form_signed(family: str, signature: str) -> Form:
    return next(form for form in forms_of(family) if form.signature == signature)


@cache
def _conversion(family: str, signature: str, key_family: str, key_signature: str) -> Mapping[str, Expr] | None:
    """Each parameter of a form in terms of the key's, by solving what the forms say of themselves."""
    if family not in FAMILIES or key_family not in FAMILIES:
        return None
    form, key_form = _form_signed(family, signature), _form_signed(key_family, key_signature)
    unknown = {name: root(Symbol(name)) if name == "sd" else Symbol(name) for name in form.names}  # keeps it rational
    wanted = [Symbol(name) for name in form.names]
    theirs = _own_parameters(key_family, key_form, {name: Symbol(f"key {name}") for name in key_form.names})
    ours = (
        _own_parameters(family, form, unknown) if family == key_family else _recognised(family, signature, key_family)
    )
    equations = [ours[name] - theirs[name] for name in ours if symbols_in(ours[name])]
    symbols = frozenset().union(*map(symbols_in, equations))
    if not set(wanted) <= symbols:
        return None
    solved = _eliminated(equations, wanted, Facts(dict.fromkeys(by_name(symbols), ABOVE_ZERO)))
    return solved and {name: _held(each.xreplace(solved)) for name, each in unknown.items()}


def _held(expr: Expr) -> Expr:
    """So that putting in the key's parameters works nothing out."""
    kind = Plus if expr.is_Add else Times if expr.is_Mul else Power if expr.is_Pow else expr.func
    return kind(*map(_held, expr.args)) if expr.args else expr


def _eliminated(equations: Sequence[Expr], wanted: Sequence[Expr], facts: Facts) -> dict[Expr, Expr] | None:
    """The one positive solution, with an unknown at a time put into the other equations."""
    if not wanted:
        return {}
    choices = sorted(itertools.product(equations, wanted[::-1]), key=lambda pair: len(symbols_in(pair[0]) & {*wanted}))
    for equation, x in choices:
        found = [each for each in roots(equation, x, facts) or [] if each is not ZERO]
        others = [simplify(value(each, {x: one}), facts) for one in found[:1] for each in equations if each != equation]
        rest = _eliminated(others, [each for each in wanted if each != x], facts) if len(found) == 1 else None
        if rest is not None:
            return rest | {x: value(found[0], rest)}
    return None


def _own_parameters(family: str, form: Form, arguments: Mapping[str, Expr]) -> dict[str, Expr]:
    """The parameters that the family's density is written in."""
    given = {**arguments, **{name: value(formula(text, arguments)) for name, text in form.converts.items()}}
    return {name: given[name] for name in FAMILIES[family].forms[0].names}


@cache
def _recognised(family: str, signature: str, key_family: str) -> dict[str, Expr]:
    """The parameters that the engine would give this family's density, if it would call it by the key's name."""
    form = _form_signed(family, signature)
    arguments = {name: Symbol(name) for name in form.names}
    distribution = distributions.named(family, X, arguments, form)
    facts = Facts(
        {s: UNIT if name == "p" else ABOVE_ZERO for name, s in arguments.items()}, frozenset(arguments.values())
    )
    with suppress(Unsolved):
        span = Range(value(distribution.lo), value(distribution.hi), distribution.discrete)
        found = naming(value(distribution.formula), X, span, facts)
        if found and found.distribution and found.distribution.family == key_family:
            named = component_of(found.distribution)
            return _own_parameters(key_family, named.parameters, {k: v[0].expr for k, v in named.arguments.items()})
    return {}


@cache
def shape_parameters(family: str) -> list[str]:
    """The parameters that differ by a constant from a power of the variable, as a does from that in x^(a - 1)."""
    if family == "Dirichlet":
        return ["a"]
    density = formula(FAMILIES[family].density, {}) if family in FAMILIES else ONE
    powers = [part for part in parts(density) if isinstance(part, Power) and X in symbols_in(part.args[0])]
    exponents = [value(power.args[1]).as_coeff_Add() for power in powers]
    return [rest.as_coeff_Mul()[1].name for offset, rest in exponents if offset and rest.as_coeff_Mul()[1].is_Symbol]
