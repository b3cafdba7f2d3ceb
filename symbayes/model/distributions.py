"""What stands after a ~, read into a Distribution."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.errors import ProblemError, suggestion
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.conditions import Both, Delta, Max, Min, Not, compare
from symbayes.expressions.core import INFINITY, ONE, ZERO, Label, is_infinite, symbols_in, value
from symbayes.expressions.held import Minus, Plus, Times, minus, over, tidied, times
from symbayes.expressions.notation import Word, abridged, applied, enclosed, joined
from symbayes.model.families import FAMILIES, Family, Form, formula
from symbayes.model.records import Distribution, Requirement, Shape
from symbayes.model.scope import Array, Scope, Value, flat, is_endless, shown
from symbayes.model.vectors import VECTOR_FAMILIES, symbols_for
from symbayes.syntax import tree
from symbayes.syntax.tree import Tree

_OTHERS = ("Density", "Mass", "Discrete", "Point", "Flat", "Jeffreys")
NAMES = {*FAMILIES, *VECTOR_FAMILIES, *_OTHERS}
_NICKNAMES = {
    "N": "Normal",
    "Gaussian": "Normal",
    "U": "Uniform",
    "Bin": "Binomial",
    "Exp": "Exponential",
    "t": "StudentT",
    "HalfCauchy": "Cauchy(0, scale) on [0, oo]",
    "HalfNormal": "Normal(0, sd=...) on [0, oo]",
}
_ALIASES = {"variance": "var", "std": "sd", "stdev": "sd"}
_WORDS = {
    "x > 0": "be positive",
    "x >= 0": "not be negative",
    "0 <= x <= 1": "lie between 0 and 1",
    "0 < x <= 1": "lie between 0 and 1, and not be 0",
    "0 < x < 1": "lie strictly between 0 and 1",
}


def read_distribution(node: Tree, name: str, scope: Scope) -> tuple[Value, Shape, Distribution]:
    """The variable's symbols, its shape and its distribution."""
    if isinstance(node, tree.Call) and node.name in VECTOR_FAMILIES:
        family = VECTOR_FAMILIES[node.name]
        _, arguments = _bound(node, [Form(family.signature)], {"alpha": "a"}, scope)
        notation = applied(node.name, *map(shown, arguments.values()))
        if scope.loop_index is not None:
            return Symbol(name), "scalar", Distribution(notation, ONE)
        sized = arguments[family.size_from]
        x = symbols_for(name, family.shape, len(sized.items) if isinstance(sized, Array) else 1)
        return x, family.shape, replace(family.build(x, arguments, notation), family=node.name, arguments=arguments)
    return Symbol(name), "scalar", _scalar(node, Symbol(name), scope)


def _scalar(node: Tree, x: Expr, scope: Scope) -> Distribution:
    match node:
        case tree.Name("Flat") | tree.Call("Flat", ()):
            return Distribution(Word("Flat"), ONE, family="Flat", normalised=False)
        case tree.Name("Jeffreys") | tree.Call("Jeffreys", ()):
            return Distribution(Word("Jeffreys"), ONE, family="Jeffreys", normalised=False)
        case tree.Call("Density" | "Mass"):
            return _any_density(node.name, node.arguments, x, scope)
        case tree.Call("Discrete"):
            return _listed(node.arguments, scope)
        case tree.Call("Point", (place,)):
            if is_endless(at := scope.scalar(place)):
                raise ProblemError("A Point must be at a finite place.")
            return Distribution(
                applied("Point", at), Delta(x - value(at)), at, at, True, "Point", weights={value(at): ONE}
            )
        case tree.Call(name) if name in FAMILIES:
            form, arguments = _bound(node, FAMILIES[name].forms, FAMILIES[name].aliases, scope)
            if any(isinstance(argument, Array) for argument in arguments.values()):
                raise ProblemError(
                    f"Each parameter of {name} is a single number, not a list. For several variables, index them: "
                    "y[i] ~ ... for i in 1..4."
                )
            return named(name, x, arguments, form)
        case tree.Operation(("+" | "*" | "/", *_)) if any(getattr(part, "name", "") in NAMES for part in node.walk()):
            return _mixture(node, x, scope)
    word = next((part.name for part in node.walk() if isinstance(part, tree.Call | tree.Name)), "")
    if word in NAMES:
        raise ProblemError(
            f"{word} cannot be used like this. "
            "Give its parameters in brackets; a mixture adds scalar families, each with its weight in front."
        )
    hint = f" Did you mean {_NICKNAMES[word]}?" if word in _NICKNAMES else suggestion(word, NAMES)
    raise ProblemError(
        f"{word or 'This'} is not a family of "
        f"distributions.{hint or ' For a constant or a formula, write = and not ~.'}"
    )


def _bound(
    call: tree.Call, forms: Sequence[Form], aliases: Mapping[str, str], scope: Scope
) -> tuple[Form, dict[str, Value]]:
    """The form that the arguments fit, and the argument for each of its names."""
    keywords = [pair for argument in call.arguments if (pair := tree.keyword(argument))]
    unnamed = [argument for argument in call.arguments if not tree.keyword(argument)]
    names = [aliases.get(name, _ALIASES.get(name, name)) for name, _ in keywords]
    for form in forms:
        if len(unnamed) <= len(form.unnamed) and sorted(form.names[len(unnamed) :]) == sorted(names):
            nodes = dict(zip(form.names[: len(unnamed)] + names, unnamed + [node for _, node in keywords], strict=True))
            arguments = {name: scope.translate(nodes[name]) for name in form.names}
            if any(scope.is_label(entry) for argument in arguments.values() for entry in flat(argument)):
                raise ProblemError(
                    "A label is not a number, so it cannot be a parameter. "
                    "Write one line for each label: y | h = sick ~ ..."
                )
            if any(is_endless(entry) for argument in arguments.values() for entry in flat(argument)):
                hint = " For a constant density on an endless range, write Flat on [0, oo]." * ("Uniform" in call.name)
                raise ProblemError(f"The parameters of {call.name} must be finite.{hint}")
            return form, arguments
    raise ProblemError(_misfit(call, forms, names))


def _misfit(call: tree.Call, forms: Sequence[Form], names: Sequence[str]) -> str:
    """Why the arguments fit none of the forms."""
    choices = " or ".join(f"{call.name}({form.signature.replace('=', '=...')})" for form in forms)
    choices = choices.replace("start=...", "start=0 or 1")
    known = [name for form in forms for name in form.names]
    if stray := next((name for name in names if name not in known), None):
        return f"{call.name} has no parameter {stray}.{suggestion(stray, known)} Write {choices}."
    first = forms[0]
    if "=" in first.signature and not names and len(first.unnamed) <= len(call.arguments) <= len(first.names):
        return f"Textbooks disagree on the parameters of {call.name}, so name the one you mean: write {choices}."
    return f"These are not the parameters of {call.name}: write {choices}."


def named(name: str, x: Expr, arguments: Mapping[str, Expr], form: Form | None = None) -> Distribution:
    """A scalar family with these arguments. Only those that were typed, in some form, still need to be checked."""
    family, is_typed = FAMILIES[name], form is not None
    form = form or next(form for form in family.forms if set(form.names) == set(arguments))
    converted = {own: formula(text, arguments) for own, text in form.converts.items()}
    own = {**arguments, **{key: value(each) if form.worked else each for key, each in converted.items()}, "x": x}
    typed = [arguments[key] if key in form.unnamed else compare(Word(key), "=", arguments[key]) for key in form.names]
    weights = {ONE: arguments["p"], ZERO: formula("1 - p", own)} if name == "Bernoulli" else None
    density = formula(family.density, own)
    return Distribution(
        applied(name, *typed),
        tidied(density)
        if any(
            each is ONE or isinstance(each, Minus) or (each.is_Rational and each.p < 0) for each in arguments.values()
        )
        else density,
        formula(family.lo, own),
        formula(family.hi, own),
        family.discrete,
        name,
        dict(arguments),
        converted if form.worked else {},
        _requirements(family, form, arguments) if is_typed else (),
        weights=weights,
    )


def _requirements(family: Family, form: Form, arguments: Mapping[str, Expr]) -> tuple[Requirement, ...]:
    found = [
        Requirement(ONE, arguments[n], f"In {family.name}, {n} must be a whole number", True)
        for n in family.whole.split()
    ]
    for text in form.requires.split(", "):
        mentioned = {word: arguments[word] for word in re.findall(r"[a-z]\w*", text) if word in arguments}
        name, *others = mentioned
        words = (
            f"{family.name} needs {text}"
            if others
            else f"In {family.name}, {name} must {_WORDS[text.replace(name, 'x')]}"
        )
        found.append(
            Requirement(formula(text, arguments), arguments[name], words, compared=mentioned if others else {})
        )
    return tuple(found)


def of_event(x: Expr, chance: Expr, denied: bool) -> Distribution:
    """From P(A) = chance, or from P(not A) = chance."""
    between = Requirement(compare(0, "<=", chance, "<=", 1), chance, "A probability must lie between 0 and 1")
    bernoulli = named("Bernoulli", x, {"p": minus(1, chance) if denied else chance})
    return replace(bernoulli, requirements=(between,), notation=Not(chance) if denied else Both(chance))


def marginal(density: Expr, other: Expr, own: Sequence[Expr], others: Sequence[Expr]) -> Distribution:
    """The first of two variables that have a joint density, given the ends of each one's range."""
    notation = applied("Density", density, enclosed("[]", *own), enclosed("[]", *others))
    (lo, hi), integral = own, IntegralOf(density, other, *others)
    return Distribution(
        notation, integral, lo, hi, family="Marginal", requirements=_ordered(lo, hi, False), normalised=False
    )


def _ordered(lo: Expr, hi: Expr, discrete: bool) -> tuple[Requirement, ...]:
    finite = [end for end in (lo, hi) if discrete and not is_infinite(value(end))]
    whole = [Requirement(ONE, end, "Each end of a Mass must be a whole number", whole=True) for end in finite]
    order, ends = compare(lo, "<=" if discrete else "<", hi), {"the first": lo, "the second": hi}
    return *whole, Requirement(order, lo, "The ends of a range must run upward", compared=ends)


def _any_density(kind: str, arguments: Sequence[Tree], x: Expr, scope: Scope) -> Distribution:
    if len(arguments) != 3:
        raise ProblemError(f"{kind} takes a formula and the two ends of its range, as in {kind}(1/{x}^2, 1, oo).")
    lo, hi = map(scope.scalar, arguments[1:])
    base, _, index = x.name.partition("[")
    inner = replace(scope, names={**scope.names, base: x} if not index else scope.names, members={**scope.members})
    if index:  # y[i] ~ Density(...) may call its own variable y or y[i]
        own = any(isinstance(part, tree.Index) and part.base == tree.Name(base) for part in arguments[0].walk())
        place = {int(index[:-1]): x} if index[:-1].lstrip("-").isdigit() else {}
        inner.members[base] = {**scope.members.get(base, {}), **place}
        inner.names = scope.names if own else {**scope.names, base: x}
    density, discrete = inner.scalar(arguments[0]), kind == "Mass"
    notation = applied(kind, density, lo, hi)
    return Distribution(
        notation, density, lo, hi, discrete, kind, requirements=_ordered(lo, hi, discrete), normalised=False
    )


def _listed(arguments: Sequence[Tree], scope: Scope) -> Distribution:
    match arguments:
        case [tree.Table(pairs)]:
            nodes, weights = [key for key, _ in pairs], [scope.scalar(weight) for _, weight in pairs]
            keys = _keys(nodes, scope)
        case [tree.Items(nodes)] if nodes:
            keys, weights = _keys(nodes, scope), [ONE] * len(nodes)
        case [tree.Numbers() | tree.Name() as listing]:
            keys = flat(scope.translate(listing))
            weights = [ONE] * len(keys)
        case _:
            raise ProblemError(
                "Discrete takes one list of values, [4, 6, 8], or one table of values and weights, {sick: 0.01, well: "
                "0.99}."
            )
    if any(map(is_endless, keys + weights)):
        raise ProblemError("The values and weights of a Discrete distribution must be finite.")
    values = [value(key) for key in keys]
    if len(set(values)) < len(values):
        twice = next(key for k, key in enumerate(values) if key in values[:k])
        raise ProblemError(f"The value {twice} is listed twice. List it once, with the sum of its weights.")
    total = value(Plus(*weights))
    requirements = [
        Requirement(compare(w, ">=", 0), w, "A weight must not be negative") for w in dict.fromkeys(weights)
    ]
    requirements.append(Requirement(compare(total, ">", 0), total, "The total of the weights must be positive"))
    entries = keys if set(weights) == {ONE} else [joined(":", key, w) for key, w in zip(keys, weights, strict=True)]
    shares = {key: over(weight, total) for key, weight in zip(values, weights, strict=True)}
    notation = applied("Discrete", enclosed("{}", *abridged(entries, 8)))
    return Distribution(
        notation, ONE, discrete=True, family="Discrete", requirements=tuple(requirements), weights=shares
    )


def _keys(nodes: Sequence[Tree], scope: Scope) -> list[Expr]:
    """A bare name is a label, unless every such name is a constant or a given symbol."""
    words = [node.name for node in nodes if isinstance(node, tree.Name)]
    labelled = any((word not in scope.names and word != "pi") or Symbol(word) in scope.binary for word in words)

    def key(node: Tree) -> Expr:
        if isinstance(node, tree.Text):
            return Label(node.text)
        return Label(node.name) if labelled and isinstance(node, tree.Name) else scope.scalar(node)

    return list(map(key, nodes))


def _mixture(node: tree.Operation, x: Expr, scope: Scope) -> Distribution:
    if "-" in node.operators:
        raise ProblemError("The components of a mixture are added, with weights that are not negative.")
    components = []
    for term in node.operands if node.operators[0] == "+" else [node]:
        if not isinstance(term, tree.Operation) or term.operators[-1] != "*":
            raise ProblemError(
                "Each component of a mixture needs its weight in front, as in 0.75 Beta(2, 8) + 0.25 Beta(8, 2)."
            )
        *front, last = term.operands
        weight = scope.scalar(tree.Operation(term.operators[:-1], tuple(front)) if front[1:] else front[0])
        components.append((weight, _scalar(last, x, scope)))
    parts = [component for _, component in components]
    kinds = {part.discrete for part in parts if part.family != "Point"}
    if len(kinds) > 1 or any(part.family == "Jeffreys" for part in parts):
        raise ProblemError(
            "The components of a mixture must be proper, and all discrete or all continuous apart from Point masses."
        )
    total = Plus(*[weight for weight, _ in components])
    requirements = [
        Requirement(compare(w, ">=", 0), w, "A mixture's weight must not be negative") for w, _ in components
    ]
    requirements.append(Requirement(compare(total, "=", 1), total, "The weights of a mixture must add up to 1"))
    requirements += [requirement for part in parts for requirement in part.requirements]
    notation, weights = Plus(*[Times(weight, part.notation) for weight, part in components]), None
    if all(part.weights for part in parts):
        keys = dict.fromkeys(key for part in parts for key in part.weights or ())
        weights = {
            key: Plus(*[times(w, p.weights[key]) for w, p in components if p.weights and key in p.weights])
            for key in keys
        }
    lo, hi = parts[0].lo, parts[0].hi
    for part in parts[1:]:
        lo, hi = Min.of(value(lo), value(part.lo)), Max.of(value(hi), value(part.hi))
    return Distribution(
        notation,
        ONE,
        lo,
        hi,
        discrete=kinds != {False},
        family="Mixture",
        requirements=tuple(requirements),
        weights=weights,
        components=() if weights else tuple(components),
    )


def truncated(distribution: Distribution, ends: Value) -> Distribution:
    if not isinstance(ends, Array) or len(ends.flat()) != 2:
        raise ProblemError("After `on` come the two ends of a range, as in on [0, oo].")
    a, b = ends.flat()
    brackets = "(["[value(a) is not -INFINITY] + ")]"[value(b) is not INFINITY]
    notation = joined("on", distribution.notation, enclosed(brackets, a, b))
    requirements = (*distribution.requirements, *_ordered(a, b, False))
    if distribution.weights:
        inside = {key: value(compare(a, "<=", key, "<=", b)) for key in distribution.weights}
        if any(map(symbols_in, inside.values())) or not any(inside.values()):
            raise ProblemError(
                "The range after `on` must hold at least one of the values, and its ends must be numbers."
            )
        kept = {key: weight for key, weight in distribution.weights.items() if inside[key]}
        weights = {key: over(weight, Plus(*kept.values())) for key, weight in kept.items()}
        return replace(distribution, notation=notation, family="Discrete", requirements=requirements, weights=weights)
    lo, hi = Max.of(value(distribution.lo), value(a)), Min.of(value(distribution.hi), value(b))
    overlap = Requirement(
        compare(lo, "<=" if distribution.discrete else "<", hi),
        a,
        "The range after `on` must overlap the support",
        compared={"the support's lower end": distribution.lo, "its upper end": distribution.hi},
    )
    return replace(
        distribution, notation=notation, lo=lo, hi=hi, requirements=(*requirements, overlap), normalised=False
    )
