"""The worked examples and some large models, solved and written as LaTeX: python benchmarks/engine.py"""

import multiprocessing
import random
import resource
import statistics
import time
from pathlib import Path

import sympy

import symbayes

EXAMPLES = sorted((Path(__file__).parents[1] / "derivations").glob("*.toml"))
draws = random.Random(1)


def numbers(count, draw):
    return "[" + ", ".join(f"{draw(k):.2f}".removesuffix(".00") for k in range(count)) + "]"


def listed(count):
    data = numbers(count, lambda _: draws.gauss(50, 10))
    return f"mu ~ Normal(40, sd=20); x ~ Normal(mu, sd=10); observe x = {data}", ["posterior", "interval(mu, 0.95)"]


def regression(count, noise):
    x = numbers(count, lambda k: 10 * k / count)
    y = numbers(count, lambda k: 1 + 20 * k / count + draws.gauss(0, 1))
    priors = f"{noise}; a ~ Normal(0, var=100 v); b ~ Normal(0, var=100 v)"
    model = f"x = {x}; {priors}; y[i] ~ Normal(a + b x[i], var=v) for i in 1..{count}; observe y = {y}"
    return model, ["posterior(b)", "E(a)", "Cov(a, b)"]


def hierarchy(count):
    spreads, y = numbers(count, lambda _: draws.randint(5, 20)), numbers(count, lambda _: draws.gauss(8, 12))
    groups = f"t[j] ~ Normal(mu, sd=5) for j in 1..{count}; y[j] ~ Normal(t[j], sd=s[j]) for j in 1..{count}"
    return f"s = {spreads}; mu ~ Normal(0, sd=50); {groups}; observe y = {y}", ["posterior(mu)", "E(t[3])"]


def chain(count):
    links = "; ".join(f"P(X{k + 1} | X{k}) = 0.9; P(X{k + 1} | not X{k}) = 0.2" for k in range(1, count))
    return f"P(X1) = 0.3; {links}; observe X{count}", ["P(X1)"]


GROUPS = "p ~ Beta(1, 1); q ~ Beta(1, 1); j ~ Binomial(100000, p); k ~ Binomial(100000, q); observe j = 5150, k = 5000"
LARGE = {
    "n = 10^9": ("p ~ Beta(2, 3); k ~ Binomial(10^9, p); observe k = 300000001", None),
    "a list of 10,000": listed(10_000),
    "a list of 100,000": listed(100_000),
    "two groups of 100,000 trials": (GROUPS, ["P(p > q)"]),
    "a chain of 50 events": chain(50),
    "a chain of 500 events": chain(500),
    "regression on 1,000 points, noise known": regression(1000, "v = 1"),
    "regression on 1,000 points, noise unknown": regression(1000, "v ~ InverseGamma(2, 2)"),
    "a hierarchy of 100 groups": hierarchy(100),
}


def apart(job, *arguments):
    """The job's result from a fork of this warm process, in which nothing that it needs is cached."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(job, arguments)


def large(name):
    start = time.process_time()
    solution = symbayes.solve(*LARGE[name], seconds=60)
    page = solution.render("latex")
    assert all(answer.status in ("exact", "numeric") for answer in solution.answers), solution
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, len(page) / 1000


def one_question(path, question):
    start = time.perf_counter()
    solution = symbayes.load(path).solve([question])
    seconds = time.perf_counter() - start
    return solution[0].status, len(solution.solved.inference.posterior().unknowns) > 1, seconds


def whole_example(path):
    solution, seconds = symbayes.load(path).solve(), {}
    for format in ("latex", "markdown", "html", "text", "json"):
        start = time.perf_counter()
        solution.render(format)
        seconds[f"render {format}"] = time.perf_counter() - start
    start = time.perf_counter()
    solution.verify()
    return seconds | {"verify": time.perf_counter() - start}


def main():
    warm = symbayes.solve("t ~ Gamma(7, rate=3); x ~ Exponential(rate=t); observe x = [1, 9]")
    for format in ("latex", "markdown", "html", "text"):
        warm.render(format)
    warm.verify()
    _ = warm.answers[0].exact + sympy.pi  # SymPy imports a large module at its first sum, which is start-up
    rows = [apart(one_question, path, question) for path in EXAMPLES for question in symbayes.load(path).ask]
    times = {
        "an exact answer, one unknown": [t for status, several, t in rows if status == "exact" and not several],
        "an exact answer, several unknowns": [t for status, several, t in rows if status == "exact" and several],
        "a numerical answer": [t for status, _, t in rows if status == "numeric"],
    }
    for seconds in (apart(whole_example, path) for path in EXAMPLES):
        for name, t in seconds.items():
            times.setdefault(name, []).append(t)
    print("| job | count | median | slowest |\n|---|--:|--:|--:|")
    for name, seconds in times.items():
        print(
            f"| {name} | {len(seconds)} | {1000 * statistics.median(seconds):.0f} ms | {1000 * max(seconds):.0f} ms |"
        )
    print("\n| model | time | peak memory | LaTeX |\n|---|--:|--:|--:|")
    for name in LARGE:
        print("| {} | {:.2f} s | {:.0f} MB | {:.0f} kB |".format(name, *apart(large, name)), flush=True)


if __name__ == "__main__":
    main()
