"""Each way of writing a thing reads as its plainest spelling does."""

from fractions import Fraction

import pytest

from exactprob import printing
from exactprob.errors import InvalidVariable, ParseError, Place
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.scope import Declaration, Scope
from exactprob.model.terms import probability
from exactprob.notation import Reader


def knowing(*facts, macros=""):
    scope = Scope()
    for index, fact in enumerate(facts, 1):
        scope = scope.meeting(Reader(scope, later=facts[index:]).statement(fact))
    return Reader(scope, macros)


KNOWN = knowing(
    "events(A, B, C, B_1, B_2)",
    "X, Y in {1, 2, 3}",
    "Colour in {red, green}",
    "0 < p < q < n",
    "S := iid(Die(6), n)",
)

TERMS = {
    "P(A | B)": [r"\Pr(A \mid B)", r"\mathbb P[A \vert B]", "ℙ(A ∣ B)", "P(A given B)", "p(A|B)",
                 r"\operatorname{P}\left(A \,\middle|\, B\right)", r"{\rm P}\{A~|~B\}", "𝑃(𝐴|𝐵)"],
    "P(A, not B)": ["P(AB')", "P(AB^c)", r"P(A \cap \overline{B})", "P(A & ~B)", "P(A ∧ ¬B)",
                    r"P(A \setminus B)", "P(A - B)", "P(A ∩ Bᶜ)", r"P(\text{A and not B})"],
    "P(A or B)": ["P(A U B)", "P(A u B)", "P(AUB)", "P(either A or B)"],
    "P(A, B | C)": ["P(A n B | C)", "P(AnB | C)", "P(both A and B | C)"],
    "P(not A, not B)": ["P(neither A nor B)", "P(A' n B^c)", "P(not A but not B)"],
    "P((X < 2) or (X > 2))": ["P((X < 2) U (X > 2))"],
    "P(`exactly n heads`) + P(2 * n * X > 3)": ["P(exactly n heads) + P(2 n X > 3)"],
    "P(X mod 2 = 0)": ["P(X is even)", r"P(\text{X even})"],
    "P(X <= 1) - P(X = 1)": ["P(X =< 1) - P(1)"],
    "Corr(X, Y)": ["ρ(X,Y)", r"\rho(X, Y)"],
    "SD(X)": ["s.d.(X)"],
    "(5!/(2! * 3!)) * p^2": ["5!/(2!3!) p^2", "5!/(2! 3!) (p)^2"],
    "p * (X * indicator(Y = 1))": [r"p \, (X \, \mathbf{1}\{Y = 1\})"],
    "abs(indicator(A))": [r"|\mathbf{1}\{A\}|"],
    "E[E[X | W]] + E[W]": ["E[E[X | W]] + E(W)"],
    "P(not A, B)": [r"P(\neg AB)", r"P(\bar A B)", "P(ĀB)"],
    "P(B_1 or B_2)": [r"P(\bigcup_{i=1}^2 B_i)", "P(B₁ ∪ B₂)", "P(any_of(B_1, B_2))"],
    "P(abs(X - 2) > 0 | abs(Y) < 2)": ["P(|X - 2| > 0 | |Y| < 2)"],
    "P(X = 1 or X = 2)": ["P(X = 1 or 2)"],
    "P(not A)": ["P(!A)", r"P(\sim A)", r"P(A^\prime)", r"\mathcal{P}(A^{\complement})"],
    "0.3 * 0.5": ["0.3x0.5", "0.3 x 0.5", "(0.3)(0.5)"],
    "P(A | not +)": ["P(A | ~+)"],
    "E[p^(S_1) + S[1]^K + e^(Z_1)]": ["E[p^S_1 + S^K_1 + e^Z_1]"],
    "sum_{k in X} abs(P(X = k) - P(Y = k))": ["sum_k |P(X = k) - P(Y = k)|"],
    "sqrt(3)/2 + log(2)/p": [r"√3/2 + \ln 2/p"],
    "P(X <= 2)": ["F_X(2)", "cdf(X, 2)", "P(X ≤ 2)"],
    'P(Colour = "red")': ["P(Colour = red)", r"P(\text{Colour} = \text{red})", "P(Colour='red')"],
    "P(`owns bike` | `T+`)": ["P(owns bike | T+)", r"P(\text{owns bike} \mid T^+)"],
    "E[X * Y]": ["E[XY]", r"\mathbb E XY", r"\mathrm{E}(X \cdot Y)"],
    "E[X^2] - E[X]^2": ["EX^2 - (EX)^2", "E[X²] − E(X)²", "E[X**2] - E[X]**2"],
    "C(n, 2) * p^2 * q^(n - 2)": [r"\binom n2 p^2q^{n-2}", r"{n \choose 2} p² q^{n-2}",
                                  r"\begin{pmatrix} n \\ 2 \end{pmatrix} p^2 q^{n-2}"],
    "C(5, 2)": ["5C2", "(5 choose 2)", r"{}^5C_2", r"{}_{5}C_{2}", "⁵C₂"],
    "5P2": ["{}^5P_2"],
    "n * p * q": ["npq", "n p q", r"n \times p \cdot q"],
    "1200.5": ["1,200.5", "1{,}200.5", r"1\,200.5", "1200{,}5", r"1.2005 \times 10^3"],
    "19/2": ["9 1/2", r"9\tfrac12", "9½", "950%", r"\frac{19}{2}", r"{19 \over 2}"],
    "1/6": [r"0.1\overline{6}"],
    "2^(3^2)": ["2^3^2"],
    "1 + 3 + 5 + 7": [r"1 + 3 + \dots + 7"],
    "9 * 8 * 7 * 6": [r"9 \cdot 8 \cdots 6"],
    "E[sum_{i=1}^{n} S[i]]": ["E[S_1 + ... + S_n]", "E[sum(S_i for i in {1, ..., n})]"],
    "E[S.mean()]": [r"E[\bar S]", "E[mean(S)]"],
    "1 * P(X = 1) + 2 * P(X = 2) + 3 * P(X = 3)": [r"\sum_x x P(X = x)", r"\sum x P(X = x)"],
    "int_{0}^{oo} x * exp(-x) dx": [r"\int_0^\infty xe^{-x}\,\mathrm{d}x", "∫_0^∞ x e^(-x) dx"],
    "[x^2]_{x=0}^{1}": [r"\left. x^2 \right|_0^1", r"x^2 \Big|_0^1", r"\left[x^2\right]_0^1"],
    "indicator(A)": [r"\mathbb{1}_A", r"\mathbf{1}\{A\}", "I(A)", "I_A"],
    "PhiInverse(p) + log(2)": [r"\Phi^{-1}(p) + \ln 2"],
}  # fmt: skip

STATEMENTS = {
    "0.175 <= P(A) <= 0.185": ["P(A) = 0.18 ± 0.005", r"P(A) = 18\% \pm 0.5\%"],
    "P(A) = 0.3": ["P(A) ≈ .30.", "$P(A) = 30\\%$ % from the survey", "P(A)\u00a0=\u200b0.3",
                   "P(A) = about 0.3", "P(A) ~ 0.3", "P(A) = 0.3 (1 d.p.)", "P(A) = 30 per cent",
                   "Suppose that P(A) = 0.3", "(a) Given P(A) = 0.3", "1. P(A) = 0.3"],
    "Z ~ Die(6)": ["Let Z ~ Die(6)"],
    "P(X = k) = k/6 for k in {1, 2, 3}": ["P(X = k) = k/6 for k = 1, 2, 3",
                                          r"P(X = k) = k/6, \quad k = 1,2,3."],
    "independent(A, B | C)": [r"A \perp\!\!\!\perp B \mid C", "independent(A, B, given=C)"],
    "P(X != 2) != 0.4": ["P(X!=2)!=0.4", r"P(X \ne 2) \not= 0.4"],
    "(n - 1)! = 5! = n * p": [r"(n-1)!=5!=n \cdot p"],
    "p + 0.1 != 0.4": ["p+0.1!=0.4"],
    "A implies not B": ["A implies ~B", "A => ~B", "A=>~B", r"A \implies~\neg B", "A ⊆ ~B", "A⊆~B",
                        "A ⊆ not B", r"A \subseteq \neg B", r"A \subseteq ~B"],
    "(A and B) implies C": ["A ∩ B ⊆ C", r"A \cap B \subseteq C"],
    "A implies (B or C)": ["A ⊆ B ∪ C"],
    "independent(A or B, C)": ["A ∪ B ⊥ C"],
    "(A implies B) and (B implies C)": ["A ⊆ B and B ⊆ C", "A ⊆ B ∧ B ⊆ C"],
    "(not A) implies B": ["~A ⊆ B", r"\neg A \subseteq B"],
    "not (A implies B)": ["~(A ⊆ B)", "not A ⊆ B"],
    "independent(not A, not B | C)": ["~A ⊥ ~B | C", r"\neg A \perp \neg B \mid C"],
    "not independent(A, not B)": [r"A \not\perp ~B"],
    "(Z, W) ~ BivariateNormal(means=(0, 0), sds=(s, 1), correlation=0)": [
        "Z, W ~ BivariateNormal(means=(0, 0), sds=(s, 1), correlation=0)"
    ],
    "disjoint(A, B)": [r"A \cap B = \emptyset"],
    "independent(Z_1, Z_2, Z_3)": ["independent(Z_1, ..., Z_3)"],
    "not A or B": ["A implies B", r"A \subseteq B", r"A\subseteq~B"],
    "Z ~ Normal(64, variance=8^2)": [r"Z \sim \mathcal{N}(64, 8^2)"],
    "Z ~ Normal(64, variance=8^2/n)": ["Z ~ N(64, 8^2/n)"],
    "Z | A ~ Binomial(1000, p)": ["Z ~ Bin(1,000, p) given A", "Z.follows(Binomial(1000, p) | A)"],
    "Z ~ Density(c * x, 0 < x < 2)": ["Z ~ Density(cx for 0 < x < 2)"],
    "Z in {0, 1, 2, 3}": ["Z ∈ {0,1,2,3}", r"Z \in \{0, \dots, 3\}", "Z := Variable([0, 1, 2, 3])"],
    "U, V in {0, 1}": ["indicators(U, V)", "U in {0, 1}; V in {0, 1}"],
    "Z := cases(0 if A, 1 if not A)": [
        r"Z := \begin{cases} 0, & \text{if $A$} \\ 1 & \text{otherwise.} \end{cases}"
    ],
    "P(X = k) = k/6 for all k in range(X)": ["for all k in X: P(X = k) = k/6",
                                             r"P(X = k) = k/6, \quad \forall k"],
}  # fmt: skip


def pairs(table):
    return [(plain, other) for plain, others in table.items() for other in others]


@pytest.mark.parametrize(("plain", "other"), pairs(TERMS))
def test_spellings_of_a_term(plain, other):
    assert KNOWN.term(other) == KNOWN.term(plain)


@pytest.mark.parametrize(("plain", "other"), pairs(STATEMENTS))
def test_spellings_of_a_statement(plain, other):
    assert KNOWN.statement(other) == KNOWN.statement(plain)


def test_the_nodes_of_a_fact():
    sick = ev.Compare("=", ex.Variable("D"), ex.ONE)
    fact = Reader(Scope()).statement("P(D = 1 | not +) = 18%")
    assert fact == ev.Compare(
        "=", probability(sick, ev.Not(ev.Event("+"))), ex.Number(Fraction(9, 50))
    )
    assert fact.right.written == "18%"


@pytest.mark.parametrize(
    ("facts", "kinds"),
    [
        (["P(E | e) = P(X = k)"], {"E": "e", "e": "e", "X": "v", "k": "p"}),
        (["E[aY] = 1"], {"a": "p", "Y": "v"}),
        (["P(x > 1) = e^(-pi)"], {"x": "v"}),
        (["P(Weather = sunny) = p"], {"Weather": "v", "p": "p"}),
        (["independent(X, A)", "P(A) = 1", "X ~ Die(6)"], {"X": "v", "A": "e"}),
        (["X ~ Binomial(N, p)", "N ~ Poisson(3)"], {"X": "v", "N": "v", "p": "p"}),
        (["n in {1, 2, ...}", "X in [0, 1]", "q := 1 - n"], {"n": "p", "X": "v", "q": "p"}),
        (["partition(A, B, AB)", "P(HH) = P(H)"], dict.fromkeys(["A", "B", "AB", "HH", "H"], "e")),
    ],
)  # fmt: skip
def test_a_new_name_is_known_by_its_use(facts, kinds):
    assert {name: d.kind[0] for name, d in knowing(*facts).scope.names.items()} == kinds


def test_a_letter_that_is_drawn_is_a_label():
    read = knowing("S := draws({r: 1, g: 1}, 1)").event
    assert read("S_1 = r").right == ex.Label("r")
    assert read("S_1 = k").right == ex.Parameter("k")


def test_a_claim_declares_nothing():
    assert isinstance(KNOWN.statement("X in {1, 2}"), Declaration)
    assert isinstance(KNOWN.claim("X in {1, 2}"), ev.Member)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("1/2p", "(1/2) p", "1/(2 p)"),
        ("P(A)/P(B)P(C)", "(P(A)/P(B)) P(C)", "P(A)/(P(B) P(C))"),
        ("1 / 2/3", "(1/2)/3", "1/(2/3)"),
        ("e^-2p", "e^(-2p)", "e^(-2) p"),
        ("0,5", "0.5", "0, 5"),
        ("P(X in {1,200})", "1200", "1, 200"),
        (r"1\frac16 + 2\frac16", "(1 + 1/6)", "1 * 1/6"),
        ("E(X - p)^2", "E[(X - p)^2]", "(E(X - p))^2"),
        ("P(A,~B)", "not B", "a space and B"),
        (r"\int_0^12x\,dx", "{12}", "{1} and then 2"),
        ("C^5_2", "C(2, 5)", "C(5, 2)"),
        ("n!=6", "n! =", "n !="),
        ("5!!", "a double factorial", "(n!)!"),
        ("p/2!=1", "2! =", "2 !="),
        ("(1-p)!=0.5", ")! =", ") !="),
        ("P(A ~B)", "not B", "a space and B"),
        ("P(A | ~ B)", "not B", "a space and B"),
        ("P(not A B)", "(not A) B", "not (A B)"),
        ("1/2 (0.48)", "≈ 0.48", "* 0.48"),
        ("p% n", "% *", "mod"),
        ("ln 3/4", "ln(3/4)", "ln(3)/4"),
        ("√1/2", "sqrt(1/2)", "sqrt(1)/2"),
        ("p^N_1", "p^(N_1)", "p_1^N"),
    ],
)
def test_what_is_ambiguous_names_both_readings(text, first, second):
    with pytest.raises(ParseError, match="two ways") as raised:
        KNOWN.term(text)
    assert first in raised.value.message and second in raised.value.message


def test_a_letter_runs_over_one_variable_only_if_the_other_adds_nothing():
    read = knowing("X in {1, 2}", "Y in {1, 2, 3}").term
    for body in "P(X = k) P(Y = k)", "P(X = k, Y = k)":
        assert read(f"sum_k {body}") == read(f"sum_{{k in X}} {body}")
    with pytest.raises(ParseError, match="as k in X, or as k in Y"):
        read("sum_k |P(X = k) - P(Y = k)|")


@pytest.mark.parametrize("name", ["AB", "AUB"])
def test_a_name_that_turns_out_to_be_two(name):
    with pytest.raises(ParseError, match="as that name, or as A and B together"):
        knowing(f"P({name}) = 0.1").term("P(A) + P(B)")


@pytest.mark.parametrize(
    ("text", "error", "column", "words"),
    [
        ("P(A = 0.3", ParseError, 2, "never closed"),
        ("P(A)) = 0.3", ParseError, 5, "closes nothing"),
        ("P(A) = ", ParseError, 7, "missing after ="),
        ("P(A) = 1 2", ParseError, 10, "two numbers"),
        (r"P(A) = \frak{1}{2}", ParseError, 8, r"Did you mean \frac?"),
        ("Z ~ Binomal(3, p)", ParseError, 5, "Did you mean Binomial?"),
        ("Z ~ Normal(0, 4)", ParseError, 5, "sd="),
        ("P(A) = sqr(2)", ParseError, 8, "Did you mean sqrt?"),
        ("P(X) = 0.3", InvalidVariable, 3, "X = 1"),
        ("P(p > 0) = 1", InvalidVariable, 3, "p is a parameter"),
        ("P(Colour = rde) = 1", InvalidVariable, 12, "Did you mean red?"),
        ("P(colour = red) = 1", InvalidVariable, 3, "but Colour is"),
        ("Z = X + Y", InvalidVariable, 1, "Z := X + Y"),
        ("P_Pi(A) = 1", InvalidVariable, 3, "no population called Pi"),
        ("E[S.summ()] = 1", ParseError, 5, "Did you mean sum?"),
        ("E[S_1 + S_2 + S_4 + ... + S_9] = 1", ParseError, 3, "dots"),
        ("E[X] = 3 minutes", ParseError, 10, "Leave out units"),
        ("Var(X) = 4 cm^2", ParseError, 12, "Leave out units"),
        ("P(X > 3 hours) = 0.1", ParseError, 9, "Leave out units"),
        ("P(A) = 0.3 (prior)", ParseError, 13, '"prior" is not read'),
        ("P(A) = twice P(B)", ParseError, 8, '"twice" is not read'),
        ("P(A) = O.3", ParseError, 9, "no sign"),
        ("P(exactly one of A, B) = 0.3", ParseError, 3, "at_least("),
        ("P(X at least 2) = 0.3", ParseError, 3, "X >= 3"),
        ("hello", ParseError, 1, "states nothing"),
        ("A and B are independent", ParseError, 7, "independent(A, B)"),
        ("A, B, disjoint", ParseError, 7, "disjoint(A, B)"),
        ("not both A and B", ParseError, 5, "sentences are not read"),
    ],
)
def test_an_error_has_its_place_and_its_fix(text, error, column, words):
    with pytest.raises(error) as raised:
        KNOWN.statement(text, Place("sheet", 7))
    assert raised.value.place == Place("sheet", 7, column)
    assert words in raised.value.message


def test_macros_of_every_kind():
    macros = r"""\usepackage{amsmath} \newcommand{\cp}[2][B]{\p\left(#2 \given #1\right)}
        \def\p{\Pr} \let\given\mid \DeclareMathOperator{\V}{Var} % \def\p{Q}
        \DeclarePairedDelimiter{\size}{\lvert}{\rvert}"""
    read = Reader(KNOWN.scope, macros).term
    assert read(r"\cp{A} + \cp[C]{A} + \V\size{X}") == KNOWN.term("P(A|B) + P(A|C) + Var(abs(X))")


@pytest.mark.parametrize(
    ("working", "chains"),
    [
        ("P(A) = 1/3  (by symmetry)\n ≈ 0.33 # roughly", ["P(A) = 1/3 ≈ 0.33"]),
        ("We know P(A) = 0.3, so $P(A') = 0.7$.", ["P(A) = 0.3", "P(not A) = 0.7"]),
        ("(a) P(A) = 0.3\nb) P(B) = 0.2", ["P(A) = 0.3", "P(B) = 0.2"]),
        ("$$P(A, B) = P(A)\nP(B)$$", ["P(A, B) = P(A) P(B)"]),
        ("Answer: 0.15", ["0.15"]),
        ("5!=120", ["5! = 120"]),
        (r"\frac{ab^2}{2^nk} = 2·3", ["a * b^2 / (2^n * k) = 2 * 3"]),
        (r"P(A) = \frac{1}{4} (25\%); P(B) = 1/3 (≈ 0.33)", ["P(A) = 1/4", "P(B) = 1/3"]),
        ("P(A) = 0.5 (0.5); P(B) = 0.5 (30%)", ["P(A) = 0.5 * 0.5", "P(B) = 0.5 * 30%"]),
        ("P(A) = 1/3 = 0.33 (2 d.p.) = 33% 2sf", ["P(A) = 1/3 ≈ 0.33 ≈ 33%"]),
        ("P(A) = 1/3 ~ 0.33 = approx. 0.3 (i.e. 1 in 3)", ["P(A) = 1/3 ≈ 0.33 ≈ 0.3"]),
        (r"\int_0^1 3 dp = 3 \text{ to 1 s.f.}", ["int_{0}^{1} 3 dp ≈ 3"]),
        ("E[X] = Σ x P(X = x)", ["E[X] = 1 * P(X = 1) + 2 * P(X = 2) + 3 * P(X = 3)"]),
        (r"E[X] = 5 \text{ h} \implies p = 1/5 \quad \text{if } q = 0", ["E[X] = 5", "p = 1/5"]),
        (
            r"\begin{align} p &\overset{!}{=} 1 + \\[2pt] &\quad + q && \text{given} \\"
            r" -q &= \underbrace{2}_{= n} \tag{3} \end{align}",
            ["p = 1 + q", "-q = 2"],
        ),
    ],
)  # fmt: skip
def test_working_is_cut_into_chains(working, chains):
    def shown(chain):
        first, *others = map(printing.text, chain.expressions)
        return " ".join([first, *map("{} {}".format, chain.signs, others)])

    assert [shown(chain) for chain in KNOWN.chains(working)] == chains


@pytest.mark.parametrize("working", ["E[X] = 2 million", "P(A) = 1 in 5", "half of P(A) = 0.2"])
def test_words_that_change_a_value_are_not_dropped(working):
    with pytest.raises(ParseError, match="not read as arithmetic"):
        KNOWN.chains(working)


def test_each_expression_of_a_chain_has_its_place():
    chain = KNOWN.chain("P(A) = 1/3\n  ≈ 0.33", Place("notes", 4, 9))
    assert chain.texts == ("P(A)", "1/3", "0.33")
    assert [(place.line, place.column) for place in chain.places] == [(4, 9), (4, 16), (5, 5)]


def test_an_unreadable_link_leaves_the_others():
    ((first, second, third),) = KNOWN.links(r"\foo(A) = 1/4 = 0.25")
    assert isinstance(first.expression, ParseError)
    assert second.expression == third.expression == ex.Number(Fraction(1, 4))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"4\sqrt(2)", r"4\sqrt{2}"),
        (r"\sqrt(n(1 - p))q", r"\sqrt{n(1 - p)}q"),
        (r"\sqrt[3](8)", r"\sqrt[3]{8}"),
        (r"\sqrt 2 + √(3) + \exp(-1)", "sqrt(2) + sqrt(3) + e^(-1)"),
        (r"\frac(1)(2 + p)", r"\frac{1}{2 + p}"),
        (r"\binom(5)(2)", "C(5, 2)"),
        (r"\frac12 3", "(1/2) * 3"),
    ],
)
def test_round_brackets_hold_the_argument_of_a_command(typed, meant):
    assert KNOWN.term(typed) == KNOWN.term(meant)


@pytest.mark.parametrize(
    "typed",
    [r"\sqrt25", r"\sqrt 2.5", r"\sqrt np", r"\sqrt[3]27", r"\frac{1}25", r"\binom 10 2",
     r"\frac(1/2) p", r"\binom(5, 2)"],
)  # fmt: skip
def test_an_argument_whose_end_is_unclear(typed):
    with pytest.raises(ParseError, match="in braces"):
        KNOWN.term(typed)
