"""From the text of a model to a checked Model."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sympy import Expr, Integer, Mul, Symbol

from symbayes import limits
from symbayes.errors import ProblemError, located, suggestion
from symbayes.expressions.conditions import Both, Inequality, Not, compare
from symbayes.expressions.core import ONE, ZERO, Label, by_name, holds, symbols_in, value
from symbayes.expressions.held import Decimal, Named
from symbayes.expressions.notation import ELLIPSIS, Listing, Subscript, applied, enclosed, joined, probability
from symbayes.model import distributions
from symbayes.model.branches import partition
from symbayes.model.domains import Domains
from symbayes.model.observations import Observer
from symbayes.model.records import (
    Branch,
    Censored,
    Condition,
    Distribution,
    Model,
    Observation,
    Requirement,
    Shape,
    Summary,
    Values,
    Variable,
)
from symbayes.model.scope import FUNCTIONS, Array, Scope, Value, flat, from_python, shown
from symbayes.model.statements import base_name, has_decimals, head_of, is_branch, is_event, loop_of, sides_of
from symbayes.model.statements import read_statements as read_statements
from symbayes.syntax import tokens, tree
from symbayes.syntax.tree import Statement, Tree

_DOMAINS = ("integer", "real", "positive", "nonnegative", "natural", "probability")
_PARENTS_SHOWN = 3
_DEEPEST = 3 * limits.NESTING


def read_model(text: str, folder: Path = Path(), values: Mapping[str, object] | None = None) -> Model:
    """`folder` holds the data files. `values` gives names their numbers or lists, whether or not they are `given`."""
    return build_model(read_statements(text, list(map(tokens.spelt, values or ()))), folder, values)


def build_model(
    statements: Sequence[Statement], folder: Path = Path(), values: Mapping[str, object] | None = None
) -> Model:
    builder = _Builder(
        statements, folder, {tokens.spelt(name): from_python(item) for name, item in (values or {}).items()}
    )
    for statement in sorted(statements, key=lambda statement: not isinstance(statement.body, tree.Given)):
        with located(statement.line, statement.source):
            builder.read(statement)
    return builder.model()


class _Builder:
    def __init__(self, statements: Sequence[Statement], folder: Path, values: Mapping[str, Value]) -> None:
        self.statements, self.folder, self.values = statements, folder, values
        self.scope, self.domains = Scope(dict(values)), Domains()
        self.variables: list[Variable] = []
        self.owners: dict[Expr, Variable] = {}
        self.observations: list[Observation] = []
        self.notation: list[Expr] = []
        self.depended_on: set[Expr] = set()
        self.extents: dict[Expr, tuple[int, int]] = {}  # the size and the depth of each formula
        self.lines: dict[str, int] = {}
        self.definitions: dict[Tree | None, list[Statement]] = defaultdict(list)
        for statement in statements:
            self.definitions[head_of(statement)].append(statement)
        for head, group in self.definitions.items():
            names = map(base_name, head.items if isinstance(head, tree.Items) else [head])
            self.scope.later |= {name: group[-1].line for name in names if name}
        self.scope.later[""] = 0  # never empty while a model is being read

    def read(self, statement: Statement) -> None:
        body, head = statement.body, head_of(statement)
        if isinstance(body, tree.Given):
            for declared, words in body.declarations:
                self._give(declared, words)
        elif isinstance(body, tree.Observe | tree.Summarise):
            stage = self.observations[-1].stage + 1 if self.observations else 1
            found, notation = Observer(statement, stage, self.scope, self.domains, self.owners.get, self.folder).read()
            self.observations += found
            self.notation.append(applied("observe", notation))
        elif isinstance(body, tree.Draw) and isinstance(head, tree.Items):
            self._draw_pair(statement, body, head)
        elif head is None or base_name(head) is None:
            raise ProblemError(
                "This is not a statement. "
                "Write `x ~ Family(...)`, `name = formula`, `P(A | B) = 0.9` or `observe x = ...`."
            )
        elif isinstance(body, tree.Define) and not is_event(statement):
            self._define(statement, head, body)
        elif not is_branch(statement):
            self._draw([statement], head)
        else:
            group = [line for line in self.definitions[head] if is_branch(line) and loop_of(line) == body.loop]
            if statement is group[-1]:
                self._draw(group, head)

    def _give(self, declared: Tree, words: Sequence[str]) -> None:
        names = [part.name for part in declared.walk() if isinstance(part, tree.Name) and part.name != "oo"]
        for name in names:
            if name not in self.scope.names:
                self.scope.names[name] = Symbol(name)
                self.domains.give(Symbol(name))
        if not names:
            raise ProblemError("After `given` come the names of symbols, as in `given n, alpha`.")
        conditions = [] if isinstance(declared, tree.Name) else [self.scope.condition(declared)]
        for symbol, word in itertools.product([self.scope.scalar(tree.Name(name)) for name in names], words):
            if word not in _DOMAINS:
                raise ProblemError(
                    f"A symbol may be {', '.join(_DOMAINS)}, but not {word}.{suggestion(word, _DOMAINS)}"
                )
            if word in ("integer", "natural"):
                self.domains.enforce(Requirement(ONE, symbol, f"{names[0]} must be a whole number", whole=True))
            bounds = {"positive": (0, "<", symbol), "probability": (0, "<", symbol, "<", 1)}
            conditions += [] if word in ("integer", "real") else [compare(*bounds.get(word, (0, "<=", symbol)))]
        for condition in conditions:
            if not all(isinstance(each, Inequality) or each is ONE for each in Mul.make_args(value(condition))):
                raise ProblemError(
                    "After `given` come names, or inequalities that can hold, as in `given n: integer, 0 < t < 1`."
                )
            self.domains.enforce(
                Requirement(condition, self.scope.scalar(tree.Name(names[0])), "The stated range must hold")
            )

    def _instances(self, head: Tree, loop: tree.Loop | None) -> Iterator[tuple[str, int | None, Scope]]:
        """The name, the index and the scope of each variable that a statement defines."""
        base, scopes = base_name(head) or "", [self.scope]
        if loop:
            first, last = self.scope.whole_number(loop.first), self.scope.whole_number(loop.last)
            if not isinstance(head, tree.Index) or last < first:
                raise ProblemError(
                    f"A loop needs an indexed name and a range that runs upward, as in {base}[i] ~ ... for i in 1..4."
                )
            if last - first + len(self.variables) >= limits.VARIABLES:
                raise ProblemError(f"The model has more than the limit of {limits.VARIABLES:,} variables.")
            scopes = [
                replace(self.scope, names={**self.scope.names, loop.index: Integer(k)}) for k in range(first, last + 1)
            ]
        for scope in scopes:
            if isinstance(head, tree.Index) and len(head.indices) > 1:
                raise ProblemError("A variable takes one index.")
            index = scope.whole_number(head.indices[0]) if isinstance(head, tree.Index) else None
            yield base if index is None else f"{base}[{index}]", index, scope

    def _bind(self, name: str, index: int | None, item: Value, line: int) -> None:
        base = name.partition("[")[0]
        if name in self.lines or base in self.scope.names or (index is None and base in self.scope.members):
            where = (
                f"on line {self.lines[name]}" if name in self.lines else "as a given symbol, a value or an indexed name"
            )
            raise ProblemError(f"{name} is already defined, {where}. Remove one definition, or rename one.")
        self.lines[name] = line
        if index is None:
            self.scope.names[name] = item
        else:
            self.scope.members.setdefault(base, {})[index] = item

    def _for_show(self, head: Tree, loop: tree.Loop | None) -> tuple[Scope, Expr, list[Expr]]:
        """A scope in which a loop's index stays a symbol; the head in it; and the loop's range."""
        base = Symbol(base_name(head))
        if not (loop and isinstance(head, tree.Index)):
            return (
                self.scope,
                Subscript(base, *map(self.scope.scalar, head.indices)) if isinstance(head, tree.Index) else base,
                [],
            )
        index = Symbol(loop.index)
        scope = replace(self.scope, names={**self.scope.names, loop.index: index}, loop_index=index)
        ends = compare(index, "=", Listing(scope.scalar(loop.first), ELLIPSIS, scope.scalar(loop.last)))
        return scope, Subscript(base, scope.scalar(head.indices[0])), [ends]

    def _define(self, statement: Statement, head: Tree, body: tree.Define) -> None:
        right = (tree.equation(body.equation) or (head, head))[1]
        if any(
            isinstance(part, tree.Call) and part.name in distributions.NAMES - FUNCTIONS.keys() for part in right.walk()
        ):
            raise ProblemError("A random variable is defined with ~, not =.")
        for name, index, scope in self._instances(head, body.loop):
            item = scope.translate(right) if right != tree.Name(name) else scope.scalar(right)
            for entry in set(flat(item)):
                self._check_extent(name, entry)
            self.depended_on.update(*map(symbols_in, set(flat(item))))
            if isinstance(item, Array):
                item = Array(item.items, Symbol(name))
            elif not (isinstance(item, Label) or item in scope.labels):
                item = Named(Symbol(name), item)
            self._bind(name, index, item, statement.line)
        scope, symbol, ends = self._for_show(head, body.loop)
        self.notation.append(Listing(compare(symbol, "=", shown(scope.translate(right))), *ends))

    def _check_extent(self, name: str, formula: Expr) -> None:
        """Each definition may use the last one twice, so a short model can stand for an enormous formula."""

        def extent(part: Expr) -> tuple[int, int]:
            if part not in self.extents:
                sizes, depths = zip((0, 0), *map(extent, part.args), strict=True)
                self.extents[part] = 1 + sum(sizes), 1 + max(depths)
            return self.extents[part]

        size, depth = extent(formula)
        if size > limits.TOKENS or depth > _DEEPEST:
            raise ProblemError(
                f"With the earlier definitions written out, {name} is past the limit on the size of a formula. "
                "Define it in fewer stages."
            )

    def _branch(self, statement: Statement, name: str, scope: Scope) -> tuple[Value, Shape, Branch]:
        x: Value = Symbol(name)
        shape: Shape = "scalar"
        match statement.body, sides_of(statement):
            case tree.Draw() as body, _:
                cases = [node for node in body.branch if self._is_a_case(node, body, scope)]
                x, shape, distribution = distributions.read_distribution(body.distribution, name, scope)
                if body.truncation and shape != "scalar":
                    raise ProblemError("Only a scalar variable can be truncated with `on`.")
                if body.truncation:
                    distribution = distributions.truncated(distribution, scope.translate(body.truncation))
            case _, (tree.Call(_, (event,), given), chance):
                cases = [node for node in given if not self._is_a_reminder(node, scope)]
                distribution = distributions.of_event(x, scope.scalar(chance), denied=isinstance(event, tree.Prefix))
        conditions = [scope.condition(case) for case in cases]
        return x, shape, Branch(Both(*conditions) if conditions else ONE, distribution, statement)

    def _is_a_reminder(self, node: Tree, scope: Scope) -> bool:
        """The box in P(H | box) = box/n."""
        symbol = shown(scope.translate(node)) if isinstance(node, tree.Name) else None
        return symbol in self.owners and symbol not in scope.binary and symbol not in scope.labels

    def _is_a_case(self, node: Tree, body: tree.Draw, scope: Scope) -> bool:
        """After a bar, a bare name only reminds the reader of a parent, unless it is an event that picks a line."""
        if not isinstance(node, tree.Name | tree.Index):
            return True
        return shown(scope.translate(node)) in scope.binary and len(self.definitions[body.variable]) > 1

    def _draw_pair(self, statement: Statement, body: tree.Draw, head: tree.Items) -> None:
        """A joint density f(a, b) is the marginal ∫ f db for a, and then f itself for b given a."""
        match head.items, body.distribution:
            case (
                (tree.Name(first), tree.Name(second) as last),
                tree.Call("Density", (formula, tree.Items((_, _)) as outer, tree.Items((_, _)) as inner)),
            ) if not (body.branch or body.truncation or body.loop):
                a, b = Symbol(first), Symbol(second)
            case _:
                raise ProblemError(
                    "A joint density is of two variables, each with its range, as in "
                    "(a, b) ~ Density(a b, [0, 1], [0, a])."
                )
        scope = replace(self.scope, names={**self.scope.names, first: a})
        ranges = [list(map(self.scope.scalar, outer.items)), list(map(scope.scalar, inner.items))]
        density = replace(scope, names={**scope.names, second: b}).scalar(formula)
        marginal = distributions.marginal(density, b, *ranges)
        for requirement in marginal.requirements:
            self.domains.enforce(requirement)
        branch = Branch(ONE, marginal, statement)
        self._bind(first, None, a, statement.line)
        self._add(Variable(first, a, (branch,), self.domains.span_of([branch])))
        conditional = tree.Draw(last, (), tree.Call("Density", (formula, *inner.items)), None, None)
        self._draw([replace(statement, body=conditional)], last)
        self.notation[-1] = Listing(joined("~", enclosed("()", a, b), marginal.notation))

    def _draw(self, group: list[Statement], head: Tree) -> None:
        loop = loop_of(group[0])
        for name, index, scope in self._instances(head, loop):
            read = []
            for statement in group:
                with located(statement.line, statement.source):
                    read.append(self._branch(statement, name, scope))
                    for requirement in read[-1][2].distribution.requirements:
                        self.domains.enforce(requirement, read[-1][2].condition)
            x, shape, _ = read[0]
            if any(flat(other) != flat(x) or kind != shape for other, kind, _ in read):
                raise ProblemError(f"The branches of {name} must all have values of one shape and size.")
            branches = partition(name, [branch for _, _, branch in read], self.domains, self.owners)
            variable = Variable(name, x, tuple(branches), self.domains.span_of(branches), shape, is_event(group[0]))
            self._bind(name, index, x, group[0].line)
            self._add(variable)
        for statement in group:
            self.notation.append(self._shown(statement, head, loop, self.variables[-1]))

    def _add(self, variable: Variable) -> None:
        self.variables.append(variable)
        self.owners |= dict.fromkeys(variable.symbols, variable)
        self.depended_on |= variable.mentions
        self.domains.add(variable)
        values = variable.span.values or ()
        if any(isinstance(each, Label) for each in values):
            self.scope.labels[variable.symbol] = values
        elif values and set(values) <= {ZERO, ONE}:
            self.scope.binary.add(variable.symbol)
        for branch in variable.branches:
            for part in [branch.distribution, *[component for _, component in branch.distribution.components]]:
                self._check_not_negative(variable, part, branch)

    def _check_not_negative(self, variable: Variable, part: Distribution, branch: Branch) -> None:
        if part.family in ("Density", "Mass"):
            with located(branch.statement.line, branch.statement.source):
                self.domains.enforce_not_negative(
                    value(part.formula),
                    variable.symbol,
                    variable.span.between(value(part.lo), value(part.hi)),
                    value(branch.condition),
                )

    def _shown(self, statement: Statement, head: Tree, loop: tree.Loop | None, last: Variable) -> Expr:
        scope, symbol, ends = self._for_show(head, loop)
        known = [branch for branch in last.branches if branch.statement is statement and not loop]
        branch = known[0] if known else self._branch(statement, last.name, scope)[2]
        notation, given = branch.distribution.notation, list(branch.condition.args)
        if is_event(statement):
            event = Not(symbol) if isinstance(notation, Not) else symbol
            return Listing(compare(probability(event, given=given), "=", notation.args[0]), *ends)
        mentioned = [] if loop else by_name(symbols_in(Both(*branch.distribution.expressions())))
        parents = dict.fromkeys(self.owners[s].symbol for s in mentioned if self.owners.get(s, last) is not last)
        given += parents if len(parents) <= _PARENTS_SHOWN else []
        return Listing(joined("~", joined("|", symbol, Listing(*given)) if given else symbol, notation), *ends)

    def model(self) -> Model:
        if not self.variables:
            raise ProblemError("The model has no random variable. Start with a prior, such as `theta ~ Beta(1, 3)`.")
        self.depended_on |= self._observed_as_themselves()
        self._check_observed_once()
        self._check_values()
        self.scope.later = {}
        adapted = {symbol: self.domains.facts.ranges[symbol] for symbol in self.domains.adaptive}
        supplied = (entry for item in self.values.values() for entry in flat(item))
        return Model(
            statements=tuple(self.statements),
            variables=tuple(replace(v, span=adapted[v.symbol]) if v.symbol in adapted else v for v in self.variables),
            observations=tuple(self.observations),
            facts=self.domains.facts,
            scope=self.scope,
            notation=tuple(self.notation),
            assumptions=self.domains.stated_assumptions(),
            depended_on=frozenset(self.depended_on),
            restricted=frozenset(self.domains.restricted),
            decimals=any(map(has_decimals, self.statements)) or any(holds(entry, Decimal) for entry in supplied),
        )

    def _observed_as_themselves(self) -> set[Expr]:
        """The symbols whose observation is of their one value, though no variable depends on them.

        These are the ones in a condition; or, where the data bear on no parent, those that were censored once.
        """
        conditions = [each.condition for each in self.observations if isinstance(each, Condition)]
        own = [each for each in self.observations if isinstance(each, Values | Summary | Censored)]
        if conditions or any(each.variable.mentions - self.domains.facts.given for each in own):
            named = frozenset().union(*map(symbols_in, conditions))
            return {x for each in own if not named.isdisjoint(each.variable.symbols) for x in each.variable.symbols}
        times = Counter(each.variable for each in own)
        return {each.variable.symbol for each in own if isinstance(each, Censored) and times[each.variable] == 1}

    def _check_values(self) -> None:
        """A SymPy value may hold symbols, but only the model's own."""
        for name, item in self.values.items():
            if strays := frozenset().union(*map(symbols_in, flat(item))) - self.domains.facts.ranges.keys():
                stray = by_name(strays)[0]
                raise ProblemError(f"The value of {name} holds the symbol {stray}. Add `given {stray}` to the model.")

    def _check_observed_once(self) -> None:
        seen: set[Variable] = set()
        for each in self.observations:
            if isinstance(each, Values | Summary) and not self.depended_on.isdisjoint(each.variable.symbols):
                if each.variable in seen or isinstance(each, Summary) or each.size > 1:
                    raise ProblemError(
                        f"Other lines depend on {each.variable.name}, so it has one value and can be observed "
                        "only once. For repeated draws, give each its own name or index.",
                        each.statement.line,
                        each.statement.source,
                    )
                seen.add(each.variable)
