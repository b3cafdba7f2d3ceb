"""SymPy's own integrator, as a last resort before quadrature: in another process, under a time limit, and checked.

Interrupting SymPy in this process would corrupt its caches. Run as a module, this file is that other process.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
from itertools import islice

import sympy

from symbayes.algebra.signs import POSITIVE
from symbayes.calculus import antiderivatives
from symbayes.calculus.task import Task
from symbayes.errors import ProblemError
from symbayes.expressions import functions
from symbayes.expressions.core import Node, is_infinite, parts, symbols_in
from symbayes.expressions.plain import plain
from symbayes.limits import seconds_left
from symbayes.numeric import balls
from symbayes.steps import Line, Worked

_SECONDS = 4.0
_ELEMENTARY = (functions.Exp, functions.Log, functions.Circular)


def _promising(task: Task) -> bool:
    """Whether to try.

    Most numerical problems must stay off this path, so that no answer depends on the machine's speed.
    """
    nodes = [part for part in parts(task.formula) if isinstance(part, Node)]
    if task.depth or not symbols_in(task.unevaluated) <= task.facts.given or len(task.kernel.powers) > 4:
        return False
    # What SymPy adds to our rules is mostly polynomials times logarithms or sines of other things.
    whole_powers = all(k.is_Integer and 0 < k.p <= 12 for k in task.kernel.powers.values())
    transcendental = any(isinstance(node, functions.Log | functions.Circular) for node in nodes)
    elementary = all(isinstance(node, _ELEMENTARY) for node in nodes) and not task.shape.statistics
    return whole_powers and transcendental and elementary


def by_sympy(task: Task) -> Worked | None:
    """Whatever `sympy.integrate` finds, if quadrature agrees with it at three settings of the symbols."""
    if not _promising(task):
        return None
    antiderivatives.settle_convergence(task)
    symbols = symbols_in(task.unevaluated)
    signed = {s: sympy.Symbol(s.name, real=True, positive=task.facts.signs(s) == POSITIVE or None) for s in symbols}
    lo, hi = (end if is_infinite(end) else plain(end).xreplace(signed) for end in (task.lo, task.hi))
    request = pickle.dumps((plain(task.formula).xreplace(signed), (task.x, lo, hi)))
    try:
        command = [sys.executable, "-P", "-m", __name__]
        reply = subprocess.run(
            command, input=request, capture_output=True, check=True, timeout=min(_SECONDS, seconds_left() / 3)
        )
        result = functions.from_sympy(pickle.loads(reply.stdout).xreplace({new: old for old, new in signed.items()}))
    except (subprocess.SubprocessError, OSError, ProblemError):
        return None
    points = list(islice(task.facts.points(symbols), 3 if symbols else 1))
    for point in points:
        found, wanted = (balls.enclose(expr, 10, point, 512) for expr in (result, task.unevaluated))
        if not abs(found - wanted) <= abs(wanted) * 1e-8:
            return None
    return task.conclude(Line(result, "computer-algebra")) if points else None


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(sympy.integrate(*pickle.loads(sys.stdin.buffer.read()))))
