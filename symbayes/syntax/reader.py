"""Tokens to trees, through the Lark grammar."""

from collections.abc import Container, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from symbayes import limits
from symbayes.compiled import compiled_folder
from symbayes.errors import ProblemError
from symbayes.syntax import tree
from symbayes.syntax.tokens import CLOSERS, OPENERS, statements, with_calls
from symbayes.syntax.tree import Tree

Trees = tuple[Tree, ...]
_MOST_IFS = 100  # each `else` nests the rest one level deeper


def _joined(operator: str, operands: Trees) -> Tree:
    return tree.Operation((operator,) * (len(operands) - 1), operands)


def _operation(_: object, *parts: Tree | Token) -> Tree:
    """Operands with their operators; two operands side by side are a product."""
    operators = [a.value if isinstance(a, Token) else "*" for a, b in pairwise(parts) if isinstance(b, Tree)]
    return tree.Operation(tuple(operators), tuple(part for part in parts if isinstance(part, Tree)))


@v_args(inline=True)
class _Build(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def given(self, *declarations: tuple[Tree, tuple[str, ...]]) -> tree.Given:
        return tree.Given(declarations)

    def declaration(self, declared: Tree, *words: Token | None) -> tuple[Tree, tuple[str, ...]]:
        return declared, tuple(word.value for word in words if word)

    def draw(self, variable: Tree, branch: Trees | None, *rest: Any) -> tree.Draw:
        return tree.Draw(variable, branch or (), *rest)

    def loop(self, index: Token, first: Tree, last: Tree) -> tree.Loop:
        return tree.Loop(index.value, first, last)

    def listing(self, *items: Tree) -> Trees:
        return items

    def disjunction(self, *operands: Tree) -> Tree:
        return _joined("or", operands)

    def conjunction(self, *operands: Tree) -> Tree:
        return _joined("and", operands)

    def power(self, *operands: Tree) -> Tree:
        return _joined("^", operands)

    def denial(self, operand: Tree) -> Tree:
        return tree.Prefix("not", operand)

    def sign(self, sign: Token, operand: Tree) -> Tree:
        return tree.Prefix("-", operand) if sign == "-" else operand

    def factorial(self, operand: Tree) -> Tree:
        return tree.Call("factorial", (operand,))

    def root(self, operand: Tree) -> Tree:
        return tree.Call("sqrt", (operand,))

    def number(self, token: Token) -> Tree:
        return tree.Number(token.value)

    def numbers(self, token: Token) -> Tree:
        return tree.Numbers(tuple(map(str.strip, token.value[1:-1].split(","))))

    def name(self, token: Token) -> Tree:
        return tree.Name(token.value)

    def text(self, token: Token) -> Tree:
        return tree.Text(token.value)

    def next(self, token: Token) -> Tree:
        return tree.Next(token.value)

    def call(self, name: Token, arguments: Trees | None, given: Trees | None) -> Tree:
        return tree.Call(name.value, arguments or (), given or ())

    def group(self, items: Trees) -> Tree:
        return tree.Items(items) if items[1:] else items[0]

    def items(self, items: Trees | None) -> Tree:
        return tree.Items(items or ())

    def members(self, first: Tree, others: Trees) -> Tree:
        return tree.Items((first, *others))

    def half_open(self, items: Trees) -> Tree:
        if len(items) != 2:
            raise ProblemError("A round bracket is paired with a square one. Close each bracket with its own kind.")
        return tree.Items(items)

    def table(self, *pairs: tuple[Tree, Tree]) -> Tree:
        return tree.Table(pairs)

    pair = listing
    comparison = sum = product = _operation
    observe, summarise, define = staticmethod(tree.Observe), staticmethod(tree.Summarise), staticmethod(tree.Define)
    choice, index, span = staticmethod(tree.Choice), staticmethod(tree.Index), staticmethod(tree.Span)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    tables = str(kept / "grammar.lark.cache") if (kept := compiled_folder()) else False  # slow to build at each start
    starts = ["statement", "expression"]
    return Lark(grammar, parser="lalr", lexer="basic", start=starts, transformer=_Build(), cache=tables)


def parse(tokens: Sequence[Token], start: str = "expression") -> Any:
    """The tree of a statement or an expression. All of the tokens are read, or a ProblemError says what stopped it."""
    _check(tokens)
    parser = _parser().parse_interactive(start=start)
    previous = None
    try:
        for token in tokens:
            parser.feed_token(token)
            previous = token
        return parser.feed_token(Token("$END", ""))
    except UnexpectedToken as error:
        raise ProblemError(_explain(error.token, previous, tokens)) from None


def _check(tokens: Sequence[Token]) -> None:
    """Refuse what the grammar would accept and should not: two numbers side by side, and nesting past the limit."""
    if not tokens:
        raise ProblemError("There is nothing to read.")
    if sum(token.type == "_IF" for token in tokens) > _MOST_IFS:
        raise ProblemError(f"A statement may hold at most {_MOST_IFS} `if`s.")
    chains = [0]  # the operators that nest without brackets, counted at each open bracket
    for previous, token in pairwise([Token("_COMMA", ","), *tokens]):
        if previous.type == token.type == "NUMBER":
            raise ProblemError(
                f"The numbers {previous} and {token} stand side by side. Put a comma or an operator between them."
            )
        after_operand = previous.type in ("NUMBER", "NAME", "_BANG", *CLOSERS)
        if token.type in OPENERS:
            chains.append(chains[-1] + 1)
        elif token.type in CLOSERS and chains[1:]:
            chains.pop()
            chains[-1] += previous.type == "_RSQB"
        elif token.type in ("_CARET", "_NOT", "_ROOT", "_BANG", "_IF") or (token.type == "SIGN" and not after_operand):
            chains[-1] += 1
        elif token.type in ("_COMMA", "SIGN", "TIMES", "_AND", "_OR") or (token.type != "_ELSE" and after_operand):
            chains[-1] = chains[-2] + 1 if chains[1:] else 0
        if chains[-1] > limits.NESTING + 1:
            raise ProblemError(f"The expression is nested deeper than the limit of {limits.NESTING}.")


def _explain(token: Token, previous: Token | None, tokens: Sequence[Token]) -> str:
    unclosed = sum(t.type in OPENERS for t in tokens) - sum(t.type in CLOSERS for t in tokens)
    if unclosed > 0:
        return "A bracket is opened and never closed."
    if unclosed < 0:
        return "A bracket is closed that was never opened."
    if token.type == "$END":
        return f"Something is missing after `{previous}`."
    place = f"after `{previous[:20]}`" if previous else "at the start"
    hint = " Write an absolute value as abs(...)." if token.type == "_BAR" else ""
    return f"`{token[:20]}` was not expected {place}.{hint}"


def read_expression(text: str, functions: Container[str]) -> Tree:
    """The tree of a text that holds one expression. A name in `functions` is called by a bracket after it."""
    return parse(with_calls([token for tokens, _, _ in statements(text) for token in tokens], functions))
