"""Reading an answer that is a distribution: a density, a kernel, a family or a mixture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

from sympy import Expr, Symbol

from symbayes.errors import ProblemError
from symbayes.expressions.conditions import Both, Cases, Either
from symbayes.expressions.core import ONE, ZERO, by_name, symbols_in
from symbayes.expressions.held import Times, root
from symbayes.marking import families
from symbayes.marking.claims import Claim, holds_notation, introduces, is_name, stands_apart, unknown_names
from symbayes.marking.errors import UnknownName, Unreadable, ambiguous
from symbayes.marking.expected import Expected
from symbayes.marking.forms import Component, Density, Form, Unevaluated
from symbayes.marking.formulas import Translator
from symbayes.marking.items import Item, Items, at, has, sign, split, unwrapped, walk, written
from symbayes.marking.read_numbers import is_left_undone, is_unevaluated
from symbayes.marking.sentences import Member, members_of, with_asides
from symbayes.marking.vocabulary import bare
from symbayes.model.scope import Array, Value
from symbayes.syntax.tokens import GREEK

_CONSTANTS = ("c", "C", "K", "Z", "k", "A", "const", "constant")
_CUTTING = ("truncated", "restricted", "conditioned", "positive", "negative", "only")
_UP_TO_A_CONSTANT = ("proportional", "proportionality", "unnormalised", "unnormalized", "kernel")


@dataclass
class _Piece:
    """A formula, and the conditions that follow it."""

    member: Member
    label: list[Member]
    conditions: list[Member] = field(default_factory=list)

    @property
    def opening(self) -> Member:
        return self.label[0] if self.label else self.member

    @property
    def links(self) -> list[str]:
        return [each.link for each in (*self.label, self.member)]


@dataclass(frozen=True)
class DensityReader:
    translator: Translator
    expected: Expected

    def claims(self, items: Items) -> list[Claim]:
        found: list[Claim] = []
        vocabulary = self.translator.vocabulary
        items = families.with_convention(with_asides(items, vocabulary))
        statements = self._statements(members_of(items, vocabulary, ("over",)))
        if len(self.expected.xs) > 1 and (joint := self._joint(statements)):
            return [Claim(joint)]
        in_words = has(items, *_UP_TO_A_CONSTANT) or (has(items, "up") and has(items, "to"))
        proportional = False
        for pieces, following in zip(statements, [*[each[0] for each in statements[1:]], None], strict=False):
            first, links = pieces[0], pieces[0].links
            # ∝ holds for what is equated to a kernel, and for an opening formula with no label to be equal to.
            continues = proportional and links[0] in ("=", "≈")
            opens = not (found or first.label) and following is not None and following.member.link == "∝"
            proportional = in_words or "∝" in links or continues or opens
            goes_on = following is not None and following.opening.link in ("=", "∝", "≈", "so")
            if options := self._options(pieces, proportional, goes_on):
                is_chained = links[0] in ("=", "≈", "∝", "~") and not first.opening.words
                is_aside = not is_chained and stands_apart(first.opening, bool(first.label))
                found.append(Claim(options, "~" if links[-1] == "~" else links[0], is_aside, has(items, *_CUTTING)))
        is_list = bool(found[1:]) and found[1].link == "," and not self._is_distribution(found[0])
        has_family = any(getattr(claim.options[0], "components", ()) for claim in found)
        if found[1:] and not has_family and (is_list or not any(map(self._is_distribution, found))):
            raise ambiguous("These are numbers, and a distribution is asked for. Name its family too.")
        return found

    def _is_distribution(self, claim: Claim) -> bool:
        form = claim.options[0]
        return isinstance(form, Density) and bool(form.components or symbols_in(form.formula) & set(form.xs))

    def _statements(self, members: Sequence[Member]) -> list[list[_Piece]]:
        """The members that give a density, each with its further pieces if it is given piecewise."""
        found: list[list[_Piece]] = []
        label: list[Member] = []
        for member, following in zip(members, [*members[1:], None], strict=False):
            if member.is_condition and found and not label:
                found[-1][-1].conditions.append(member)
            elif following and self._is_label(member, following):
                label.append(member)
            else:
                if not (found and found[-1][-1].conditions and _is_further_piece(member, following)):
                    found.append([])
                found[-1].append(_Piece(member, label))
                label = []
        return found

    def _is_label(self, member: Member, following: Member) -> bool:
        if member.is_condition or (is_name(member.items) and following.link != "or" and not following.is_condition):
            return True
        return introduces(following) and holds_notation(member.items) and not self._is_family(member.items)

    def _is_family(self, items: Items) -> bool:
        return families.is_family(unwrapped(items), self.expected.xs, self.translator)

    def _options(self, pieces: list[_Piece], proportional: bool, goes_on: bool) -> tuple[Form, ...]:
        """Each reading of one density; none if it is a general formula on the way to the next member."""
        items = pieces[0].member.items
        if not pieces[1:] and self._is_family(items):
            try:
                return self._families(pieces[0], proportional)
            except Unreadable:
                if goes_on and any(item.kind == "name" for item in walk(items[-1:])):  # Beta(α + k, β + n - k) = ...
                    return ()
                raise
        try:
            density = self._formula(pieces, self.translator, proportional)
            found = [
                density if translator is self.translator else self._formula(pieces, translator, proportional)
                for translator in self._namings(density, items)
            ]
        except Unreadable as error:
            if goes_on and isinstance(error, UnknownName):
                return ()
            if is_left_undone(items, error, self.translator) and not goes_on:
                return (Unevaluated(written(items)),)
            raise
        if is_unevaluated(found[0].formula) and not goes_on and not self.expected.admits_integrals:
            return (Unevaluated(written(items)),)
        return tuple(found)

    def _strays(self, *formulas: Expr) -> frozenset[Expr]:
        return frozenset().union(*map(symbols_in, formulas)) - self.translator.vocabulary.given

    def _namings(self, density: Density, items: Items) -> list[Translator]:
        """The translator with the student's own letter for the variable, and with the constant's name if it has one."""
        translator, xs = self.translator, self.expected.xs
        used = self._strays(density.formula, density.support or ONE)
        strays, missing = used - set(xs), [x for x in xs if x not in used]
        constants = {s for s in strays if s.name in _CONSTANTS} if len(strays) > len(missing) else set()
        if constants and not density.proportional:
            raise UnknownName("The constant is not given. Work it out, or write ∝ for `proportional to`.", "ambiguous")
        translator, letters = translator.knowing({s.name: ONE for s in constants}), by_name(strays - constants)
        if not letters:
            is_pi = len(missing) == 1 and any(item.text == "pi" for item in walk(items))
            return [translator.knowing({"pi": xs[0]})] * is_pi + [translator]
        stems = {letter.name.partition("_")[0].rstrip("0123456789'") for letter in letters}
        # Python has no θ, and keeps `lambda` for itself, so `th` and `lam` stand for them.
        known = self.translator.vocabulary.knows
        is_letter = all(len(s) == 1 or s in GREEK or known(s) or _is_short_for(s, xs[0].name) for s in stems)
        if len(letters) != len(missing) or len(stems) > 1 or not is_letter or len(missing) != len(xs):
            raise unknown_names(frozenset(letters))
        renamed = [translator.knowing({bare(s.name): x for s, x in zip(letters, xs, strict=True)})]
        return renamed + [translator.knowing({"sigma": root(xs[0])})] * (letters == [Symbol("sigma")])

    def _condition(self, piece: _Piece, translator: Translator) -> Expr | None:
        """What the conditions say of the variable. Those about the problem's symbols are provisos, and passed over."""
        found = []
        for member in piece.conditions:
            items = member.items[0].inside if len(member.items) == 1 and not _is_range(member.items) else member.items
            if _is_range(items):
                x = Item("name", "the variable")
                translator, items = translator.knowing({bare(x.text): self.expected.xs[0]}), [x, sign("∈"), *items]
            found.append((member.link, translator.formula(items)))
        conditions = [condition for _, condition in found if self._strays(condition) or not symbols_in(condition)]
        if not conditions:
            return None
        return conditions[0] if not conditions[1:] else (Either if found[-1][0] == "or" else Both)(*conditions)

    def _formula(self, pieces: list[_Piece], translator: Translator, proportional: bool) -> Density:
        formulas = [translator.formula(piece.member.items) for piece in pieces]
        conditions = [self._condition(piece, translator) for piece in pieces]
        if not any(formula != 0 for formula in formulas[1:]):
            return Density(self.expected.xs, formulas[0], support=conditions[0], proportional=proportional)
        whole = ZERO
        for formula, condition in zip(formulas[::-1], conditions[::-1], strict=True):
            whole = formula if condition is None else Cases(formula, condition, whole)
        return Density(self.expected.xs, whole, proportional=proportional)

    def _families(self, piece: _Piece, proportional: bool) -> tuple[Density, ...]:
        xs, support = self.expected.xs, self._condition(piece, self.translator)
        if support is not None and len(letters := self._strays(support) - set(xs)) == len(xs) == 1:
            support = support.xreplace(dict.fromkeys(letters, xs[0]))
        found = []
        for components in families.read_components(unwrapped(piece.member.items), xs, self.translator):
            typed = [e.expr for each in components for entries in each.arguments.values() for e in entries]
            if strays := self._strays(*typed, *[each.weight.expr for each in components], components[0].shift):
                raise unknown_names(strays)
            formula = self._density_of(components, self._variable(xs))
            found.append(Density(xs, formula, None, components, support=support, proportional=proportional))
        return tuple(found)

    def _variable(self, xs: Sequence[Expr]) -> Value:
        owners = self.translator.vocabulary.model.variables_of(xs)
        if not xs[1:]:
            return xs[0]
        return owners[0].value if len(owners) == 1 else Array.of([x for owner in owners for x in owner.symbols])

    @staticmethod
    def _density_of(components: Sequence[Component], variable: Value) -> Expr:
        """0 for a family that cannot be this variable's: it is a wrong answer, and not an unreadable one."""
        try:
            return families.density_of(components, variable)
        except (ProblemError, AttributeError):
            return ZERO

    def _joint(self, statements: list[list[_Piece]]) -> tuple[Density, ...]:
        """v ~ InverseGamma(3, 2), mu | v ~ Normal(0, v/4): the product of one density for each variable."""
        xs = self.expected.xs
        owners = {bare(each.name): each for each in self.translator.vocabulary.model.variables_of(xs)}
        calls = [
            (piece.label[0].items if piece.label else [], items)
            for piece, *_ in statements
            for items in _factors_of(piece.member.items)
        ]
        is_named = any(
            has(items[-1].inside[1:2], ";", "|") and items[-1].inside[0].kind == "name" for _, items in calls
        )
        in_order = len(calls) == len(owners) and not is_named and not (statements[1:] and calls[-1][0])
        factors = []
        if len(calls) < 2 or any(piece.opening.link in ("=", "≈", "or") for piece, *_ in statements[1:]):
            return ()
        for head, items in calls:
            own = items[-1].inside[:1] * is_named
            subject = bare(at(own or at(head, 1).inside or head, 0).text)  # the μ of μ | v, p(μ | v) or N(μ; 0, v)
            found = (name for name in (subject, subject.lower(), f"{subject}2", f"{subject[:1]}2") if name in owners)
            variable = owners.pop(next(iter(owners) if in_order else found, ""), None)
            if variable is None or not self._is_family(items):
                return ()
            readings = families.read_components(items, variable.symbols, self.translator)
            factors.append(
                [(replace(c, of=variable.symbol), self._density_of([c], variable.value)) for c, *_ in readings]
            )
        densities = [
            Density(xs, Times(*[formula for _, formula in chosen]), components=tuple(each for each, _ in chosen))
            for chosen in islice(product(*factors), 16)
        ]
        if strays := self._strays(densities[0].formula) - set(xs):
            raise unknown_names(strays)
        return tuple(densities)


def _factors_of(items: Items) -> list[Items]:
    """The two calls of Beta(9, 5) × Beta(6, 8), with or without the sign."""
    calls = [item for item in items if item.text != "*"]
    is_product = len(calls) % 2 == 0 and all(item.kind == ("name", "group")[k % 2] for k, item in enumerate(calls))
    return [calls[k : k + 2] for k in range(0, len(calls), 2)] if is_product else [items]


def _is_short_for(typed: str, name: str) -> bool:
    letters = iter(name)
    return typed[0] == name[0] and all(letter in letters for letter in typed)


def _is_further_piece(member: Member, following: Member | None) -> bool:
    """After `f if c`: whether this is the `g if d` or the `0 otherwise` of the same density."""
    is_rest = member.otherwise or "else" in member.words or [item.text for item in member.items] == ["0"]
    is_listed = member.link == "," or member.otherwise or bool(member.words)
    return is_listed and (is_rest or (following is not None and following.is_condition))


def _is_range(items: Items) -> bool:
    return (
        len(items) == 1
        and len(ends := split(items[0].inside, ",", ";")) == 2
        and not has(ends[0], "<", ">", "<=", ">=")
    )
