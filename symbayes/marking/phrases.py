"""Habits of typing, each with the plainer text that it stands for. They are applied in order, ignoring case."""

from __future__ import annotations

import re

from symbayes.marking.rewriting import Rewriting


def _unquoted(match: re.Match[str]) -> str:
    return match.group(1) or match.group(2) or ""


def _recurring(match: re.Match[str]) -> str:
    """0.58 with a bar over a further 3 is 0.58 + 3/900."""
    whole, places, period = (part for part in match.groups() if part is not None)
    return f"({whole or 0}.{places or 0} + {period}/{'9' * len(period)}{'0' * len(places)})"


_PART_LABEL = "(?:[a-h]|[iv]{1,3})"  # (b) 7/12
_PLACES = r"(?:d\.? ?p|s\.? ?f|sig\w*\.? ?(?:fig|dig)\w*|decimal(?: place)?s?|places|digits)\b\.?"
_MODULES = "math|np|numpy|sp|sym|sympy|scipy|special|stats|st|mpmath|mp|fractions|pm|pymc|dist|torch"
_ABOVE = r"(?:\^[({]|_\{|\b)(\d+|n)[)}]?"
_BELOW = r"_?(?:[({](\d+|[krxy])[)}]|(\d+|[krxy])(?![\w,]|(?<=r)\())"

_PHRASES = Rewriting(
    re.IGNORECASE,
    # What only says how the answer is given.
    (
        ") ‖. ‖: ‖)\n‖.\n‖:\n",
        rf"^(?:\d?\({_PART_LABEL}\)[.:]?|\d?{_PART_LABEL}\)|\d\)|\d[a-h][.:]|q\d+[a-h]?[:.)])\s+(?=[^\s*/+^])",
        "",
    ),
    ("out‖>>>‖##", r"^(?:out ?\[\d+\]:|>>>|##)\s*", ""),  # pasted from a console
    ("\"‖'‖“", r"""^["“'](.*)["”']$|(?<!\w)["'](\w+)["']""", _unquoted),  # "7/12", {'sick': 0.1}
    ("**", r"^\*\*(.*)\*\*$", r"\1"),  # bold, in Markdown
    ("€‖£‖¥‖₹‖°", r"[€£¥₹]|°[CF]?(?![a-z])", ""),
    ("!", r"(\.\d+%?|[a-z]{3}|, ?\d+\))!+$", r"\1"),  # an exclamation, and no factorial
    (
        "not ",
        r"[,(]? ?\b(?:but )?(?:i(?: a|')m )?not (?:100% |really |too )?(?:sure|certain)(?: though| about this)?\)?\.?$",
        "",
    ),
    ("✓‖✔‖∎‖or so‖respect‖closed", r"[✓✔∎]$|\bor so\b|\brespectively\b|\bno closed form\b", ""),
    (
        "dp‖d.‖d p‖sf‖s.‖s f‖sig‖decimal‖places‖digits",
        rf"(?:\b(?:rounded |correct )?to )?\b(?:\d\d?|two|three|four) ?{_PLACES}",
        " rounded ",
    ),  # to 3 d.p.
    ("\n", r"(?<=[^-\n][-+*/(<>])\n|(?<=[<>]=)\n|\n(?=[<>])", " "),  # a formula that runs on
    (" -", r"(?<=[\d%)]) --? (?=[a-z]{2,} [a-z]+ [a-z][a-z ']*[.!]?$)", ", "),  # a remark after a dash
    ("which", r"(?<=[)\]\d]),? which (?:does not |just )?(?:(?:in|ex)clude|contain|cover)s? (?:zero|[-\d./]+)\.?$", ""),
    ("(no ", r"(?<=[\d%)]) \(no [a-z]+ (?:coefficient|constant|factor|rounding)[a-z ]*\)", ""),
    ("false", r"\bfalse[- ](?:positive|negative|alarm)s?\b", "errors"),
    (" <- ‖ # ", r"(?<=[\d)]) (?:<-|#) [a-z][^\d]*$", ""),  # a comment
    ("from", r"(?<=[\d%]),? \(?(?:up|down) from [\d./]+%?\)?", ""),
    (
        "from",
        r"\b(?:go(?:es)?|went|ris(?:es?)|rose|f[ae]lls?|drops?|(?:in|de)creases?)(?: up| down)? from \S+ to",
        "is",
    ),
    # Abbreviations.
    ("lr", r"\blr ?[-+](?= ?[=≈:])", "LR"),
    ("w/ ", r"\bw/ ", "with "),
    ("w.p", r"\bw\.p\.", "with probability"),
    ("inverse", r"\binverse[- ]scale\b", "rate"),
    ("n't", r"(?<=[a-z])n't\b", " not"),
    ("'s", r"(?<=[a-z]{2})'s\b", " is"),
    ("i'm", r"\bi'm\b", "I am"),
    ("x.‖s.‖a.‖t.‖b.‖p.", r"\b(approx|ans|ca|est|prob|resp)\.", r"\1 "),
    ("o.w‖o/w", r"\bo\.w\.?|\bo/w\b", "otherwise"),
    ("dev‖s.d", r"\bstandard deviation\b|\bst(?:d|\.)? ?dev\b\.?|\bs\.d\.", "sd"),
    ("shape/‖mean/", r"\b(shape|mean)/(?=rate|scale|var|sd)(?=[a-z]+ (?:form|param|conv|vers))", r"\1-"),
    ("∛", r"∛ ?([\d.]+|\([^()]*\))", r"(\1^(1/3))"),
    ("log_", r"\blog_\{?e\}?", "ln "),
    ("ln‖log‖sqrt", r"(?<![a-z])(ln|log|sqrt)(\d+)(?![\d(])", r"\1 \2"),  # ln2
    # Python and R.
    ("/s(", r"(?<=/)(?-i:S)(?=\(\d+\))", ""),
    ("h.‖p.‖y.‖m.‖l.‖s.‖t.‖c.", rf"\b(?:(?:{_MODULES})\.)+(?=[a-z])", ""),  # np.exp
    ("_", r"(?<=\d)_(?=\d{3}\b)", ""),  # 10_296
    ("**", r"\*\*", "^"),
    ("==‖:=", r"==|:=", "="),
    ("lambda ", r"^lambda ([^\W\d]+) ?:", r"f(\1) ="),
    (
        "float‖int‖s(‖decimal‖mpf‖tensor‖array",
        r"\b(?-i:float(?:32|64)?|int64|S(?=\(\d+\)/|\(\d+/)|Integer|Decimal|mpf|tensor|array)(?=\([-+\de./ ]+\))",
        "",
    ),  # float(7/12)
    ("c(‖array‖tuple‖interval‖matrix", r"^(?-i:c|array|Tuple|Interval|Matrix)(?=\([^|]*,)", ""),  # c(0.32, 0.81)
    (").", r"\b(\w+)\(([^()]*)\)\.(cdf|sf|ppf)\(([^()]*)\)", r"\1.\3(\4, \2)"),  # beta(8, 6).cdf(0.5)
    ("()", r"\b([a-z])\.(sum|mean|max|min)\(\)", r"\2(\1)"),
    ("len", r"\blen(?:gth)?\([xy]\)", "n"),
    ("dtype", r",? ?\bdtype[:=] ?\w+", ""),
    (
        "db‖dg‖dp‖du‖pdf",
        r"\b(?:d(beta|gamma|binom|pois|unif)|(beta|gamma)\.pdf) ?\( ?[^\W\d]+ ?,",
        r"\1\2(",
    ),  # dbeta(x, 8, 6)
    (
        "norm",
        r"\b(?:dnorm|norm\.pdf) ?\( ?[^\W\d]+ ?,([^,=]+),(?![^,]*=)",
        r"norm(\1, sd=",
    ),  # both take a standard deviation
    (".cdf", r"\b(norm|beta)\.cdf(?=\()", r"p\1"),  # pnorm, pbeta
    (".ppf", r"\bnorm\.ppf(?=\()", "qnorm"),
    (".sf", r"\b(norm|beta)\.sf(\((?:[^()]|\([^()]*\))*\))", r"(1 - p\1\2)"),
    (".", r"(?<=[a-z]{2})\.(?=[a-z.]+\()|(?<=lower)\.(?=tail)", ""),  # gamma.cdf, as one name
    ("mean(", r"\bmean\(([xy])\)(?! ?[=≈])", r"\1_bar "),
    ("distribution", r"(?<=[a-z])distribution(?=[(\[])", ""),  # BetaDistribution[8, 6]
    # Signs in ASCII.
    ("~=‖=~‖≈=", r"~=|=~|≈=", "≈"),
    ("=>‖-->", r"=>|-->", "⇒"),
    ("->", r"->", "→"),
    ("+/-‖+-‖+ -‖plus", r"\+/-|\+ ?-(?= )|(?<=\d)\+-|\bplus or minus\b", "±"),
    ("x‖times", r"(?<=[\d)%]) ?(?:x|times) ?(?=\d)", "*"),  # 3.5 x 10^-2
    (".", r"(?<=[\d)])\.(?!\(\d+\)$)(?=[α-ω(]|theta|lambda|exp|e\^)", "*"),  # 10296.θ^7
    # Signs in words.
    (
        "i.e‖that is‖which is‖ or ",
        r"\b(?:i\.e\.?|that is)(?=[ ,])|(?<=[\d%]),? +(?:which is|or about|or approx\w*|or roughly)\b\.?",
        " ≈ ",
    ),
    ("prop", r"\b(?:is )?(?:proportional to|prop\.? to|propto)\b", "∝"),
    ("distributed‖follows", r"\b(?:is distributed as|follows an?|follows)\b", "~"),
    ("equal", r"\b(?:is )?(?:equal to|equals)\b", "="),
    ("cent‖pct", r" ?\b(?:per ?cent(?:age points?)?|pct)\b", "%"),
    (" out‖ over‖ in‖ divided‖ per", r"(?<=\d) (?:out of(?: every)?|over|in(?: every)?|divided by|per) (?=\d)", "/"),
    ("zero", r"\bzero\b", "0"),
    ("minus‖negative", r"(?:^|(?<=is )|(?<== )|(?<=about ))(?:minus|negative) (?=[\d.])", "-"),
    ("recurring‖repeating", r"\.(\d) (?:recurring|repeating)\b", lambda match: "." + match[1] * 12),
    ("50-50‖fifty", r"^(?:50-50|fifty[- ]fifty)(?=$|[,.] | \()", "1/2"),
    ("recurring‖repeating", r"(?<=\d) (?:recurring|repeating)\b", ""),
    ("sum of", r"(?<![a-z])sum of (?:the |all )?([xy])(?:_?i|'s| is)?\b", r"∑ \1_i"),
    ("inf‖oo", r"\b(?:infinity|infty|inf|oo)\b", "∞"),
    ("int", r"\b(?:the )?(?:integral (?:of|from|over)|int(?=_))", "∫"),
    ("sum", r"\bsum(?=_| (?:of )?(?:[a-z]_|[xy]i?\b))(?: of)?", "∑"),
    ("...", r"\b([a-z])_?\{?1\}? ?\+ ?(?:\1_?\{?2\}? ?\+ ?)?\.\.\. ?\+ ?\1_?\{?n\}?", r"(∑ \1_i)"),  # x_1 + ... + x_n
    ("prod", r"\bprod(?=_)", "∏"),
    ("∩", r"∩", " and "),
    ("choose", r"\b(\d+|[a-z]) choose (\d+|[a-z])\b", r"binomial(\1, \2)"),
    ("c", rf"(?-i:{_ABOVE} ?C{_BELOW})", r" binomial(\1, \2\3)"),  # 10C7, ¹⁰C₇
    # Ranges.
    ("trunc‖restrict", r"\b(?:truncated|restricted) to (?:the |be )?(?:positive|non-?negative)[a-z ]*", " on (0, ∞)"),
    ("trunc", r"\b(?:left-)?truncated (?:below |from below )?at 0(?![\d.])", " on (0, ∞)"),
    ("trunc‖restrict", r"\b(?:truncated|restricted) (?:to|on)\b", " on "),
    ("∈‖inr‖in r", r"(?:∈|\bin) ?(?-i:R)[\^_][({]?(?:\+|>=? ?0)[)}]?", "∈ (0, ∞)"),  # ℝ⁺
    ("∈‖inr‖in r", r"(?:∈|\bin) ?(?-i:R)\b", "∈ (-∞, ∞)"),
    ("...", r"\b(\w+) ?[=∈] ?\{?(-?\d+), ?(?:-?\d+, ?)*\.\.\.,? ?(\w+)\}?", r"\2 <= \1 <= \3"),  # k = 3, 4, ..., 25
    ("...", r"\b(\w+) ?[=∈] ?\{?(-?\d+), ?(?:-?\d+, ?)*\.\.\.\}?", r"\1 >= \2"),  # k = 0, 1, 2, ...
    (
        ">",
        r"\b(\w+) ?(>=?) ?([-\d./%]+) ?(?:and|,|&) ?\1 ?(<=?)",
        lambda m: f"{m[3]} {m[2].replace('>', '<')} {m[1]} {m[4]}",
    ),
    ("between‖from", r"\b(for|with|where) (\w+) (?:between|from) ([-\d./]+) (?:and|to) ", r"\1 \3 <= \2 <= "),
    (">", r"\b(if|for|when|provided|assuming|with|where) (\w+), ?(\w+) ?(>=? ?\d+)", r"\1 \2 \4, \3 \4"),  # if a, b > 1
    ("]", r"^([^\[\]]*)\]([^\[\]]*)\[$", r"\1(\2)"),  # ]0.32, 0.81[
    # Numerals.
    (" ", r"(?<![\w.,^])(?<![\^_]-)[1-9]\d{0,2}(?: \d{3})+(?!\d)", lambda match: match[0].replace(" ", "")),  # 10 296
    (",", r"(?<![\d.,(\[])[1-9]\d{0,2}(?:\.\d{3})+,\d+(?![\d.])", lambda match: match[0].replace(".", "")),  # 1.234,5
    ("e", r"(?<=\.\d)(\d*) ?e ?([-+]) ?(\d+)$", r"\1e\2\3"),  # 9.3 e-10
    ("0. ‖0, ", r"^(-?0[.,]) (\d+)$", r"\1\2"),
    ("...", r"(?<=\d)\.\.\.(?! ?[\d.])", ""),  # 0.5833...
    ("_bar", r"(?<!\d)(\d*)\.(\d{0,20}) (\d{1,20})_bar|(?<!\d)(\d*)\.(\d{0,20})(\d)_bar", _recurring),
    ("/", r"(?<![\w.,/^])(\d+) (\d+)/(\d+)(?![\d.^])", r"(\1 + \2/\3)"),  # 2 2/7
)
_BARE_NUMBER = re.compile(r"[0-9]+(?:[./][0-9]+)?")

# Around an interval, a percentage is its level: "95% CI", "HPD_{95}", "2.5%:" and "with probability 0.95".
_PERCENT = r"(?<![\d.])[\d.]+[ ]?%[ ]?"
_OF_A_QUANTILE = r"(?<![\d.])[\d.]+[ ]?(?:%|th)?[ -]?(?=quantile|percentile)"
_LEVELS = re.compile(
    rf"""{_PERCENT}(?=equal|central|credib|confid|predict|posterior|highest|bayesian|interval|cr?i\b|hpd|hdi|hdr|eti)
      | {_PERCENT}:
      | {_OF_A_QUANTILE}
      | (?:(?<=ci)|(?<=cri)|(?<=hpd)|(?<=hdi))[ ]?[({{]?\d\d(?:[ ]?%|(?=[ ]?[:=]))[)}}]?(?=[ ]?(?:[:=(\[]|is))
      | \b(?:with|at)[ ](?:the[ ]|a[ ])?(?:(?:probability|level)[ ](?:of[ ])?[\d.]+%?|{_PERCENT})(?:[ ]?probability)?
      | {_PERCENT}(?=probab|chance|sure|certain|level)
      | (?<=[)\]][ ])\({_PERCENT}\)""",
    re.IGNORECASE | re.VERBOSE,
)
_SHARED_PERCENT = Rewriting(
    re.IGNORECASE,
    ("%", r"^[\d.]+% [\d.]+%\n(?:\[1\] )?(\S+) (\S+)$", r"\1, \2"),  # as R prints quantiles
    ("%", r"(?<![\d.])([1-9][\d.]*)(?= ?(?:-|to|and) ?[\d.]+ ?%)", r"\1%"),  # 4.4-11.6%
    ("%", r"([\d.]+)([,;] ?[\d.]+)([)\]]) ?%", r"\1%\2%\3"),
)
_AROUND_A_NUMBER = Rewriting(
    re.IGNORECASE,
    ("tile", _OF_A_QUANTILE, ""),
    (
        "chance‖probab",
        r"(?<=[\d%]) (?:posterior )?(?:chance|probability) (?:that|of) (?:(?!\b(?:or|but)\b)[^,;.]|\.\d)*",
        "",
    ),
)


def in_plain_phrases(text: str) -> str:
    return text if _BARE_NUMBER.fullmatch(text) else _PHRASES(text)


def without_levels(text: str, is_interval: bool) -> str:
    return _SHARED_PERCENT(_LEVELS.sub("", text)) if is_interval else _AROUND_A_NUMBER(text)
