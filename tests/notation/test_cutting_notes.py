"""How the maths of lecture notes is cut into chains, and how its numerals are read."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import printing
from exactprob.errors import ExactProbError, ParseError, Place
from exactprob.model.node import Unread
from exactprob.model.scope import Scope
from exactprob.notation import Reader


def read(text):
    return [links for links in Reader(Scope()).notes(text, Place()) if len(links) > 1]


def side(link):
    is_read = not isinstance(link.expression, (ExactProbError, Unread))
    return printing.text(link.expression) if is_read else "UNREAD"


def shown(links):
    text = " ".join(f"{link.sign or ''} {side(link)}".strip() for link in links)
    if (proviso := links[0].proviso) is not None:
        text += f" IF {'UNREAD' if isinstance(proviso, Unread) else printing.text(proviso)}"
    return "SO " * links[0].is_implied + text


CUTS = {
    r"a = 1, \quad \emptyset": ["a = 1"],
    r"a &= P(A) \\ &\quad P(B) \\ &= 0.3": ["a = P(A) P(B) = 0.3"],
    r"a = 1 \text{ (exactly)}, b = 2 \not< 1 \because c = 3": ["a = 1", "b = 2"],
    r"1 + 1 = 3 \quad \text{(wrong)}": ["1 + 1 = 3 IF UNREAD"],
    r"0.5 = 50 \text{ percent}": ["0.5 = 50%"],
    r"a &= 1 + 1 & -b &= 4 \\ &= 2 & &= 5 \\ &&&= 6": ["a = 1 + 1 = 2", "-b = 4 = 5 = 6"],
    r"a &= 1 + 1 & c := 3 \\ &= 2 && \text{by counting}": ["a = 1 + 1 = 2", "c = 3"],
    r"a &= 0 & \text{if } t < 0 \\ &= 1 & \text{if } t > 0": ["a = 0 IF t < 0", "a = 1 IF t > 0"],
    r"a + b = 1 \\ -a + b = 3": ["a + b = UNREAD", "UNREAD = 3"],
    r"a + b = 1, \\ -a + b = 3": ["a + b = 1", "-a + b = 3"],
    r"a &= 7 \\ &\quad - 3 = 4": ["a = 7 - 3 = 4"],
    r"\begin{cases} a = 1 \\ -b = 3 \end{cases} \implies c = 2": ["a = 1", "-b = 3", "SO c = 2"],
    r"\left.\begin{array}{rcl} a &=& 1 \\ b &=& 3 \end{array}\right\}": ["a = 1", "b = 3"],
    r"\begin{array}{c|cc} & X = 1 & X = 2 \\ Y = 0 & 2 + 2 = 4 & -3 \end{array}": ["2 + 2 = 4"],
    r"\left(\begin{array}{c} 5 \\ 2 \end{array}\right) = 10": ["C(5, 2) = 10"],
    r"\left\{\begin{array}{c} 5 \\ 2 \end{array}\right\} = 15": ["UNREAD = 15"],
    r"\begin{bmatrix} 5 \\ 2 \end{bmatrix} = v, \quad b = 2": ["UNREAD = v", "b = 2"],
    r"a = 2 + 1 = 3 \quad\to\quad b = 4": ["a = 2 + 1 = 3", "SO b = 4"],
    r"a = 2 \iff \\ b = 4": ["a = 2", "SO b = 4"],
    r"a = 1/n \to 0": ["a = 1/n"],
    r"a = 2 \neq 3 = b \propto c := u =: v": ["a = 2", "3 = b ∝ c = u = v"],
    r"a \sim 1/8 = 0.125": ["a ≈ 1/8 = 0.125"],
    r"a = 4000 \sim 10^3": ["a = 4000"],
    r"a = 1 \overset{d}{=} b \overset{\text{def}}{=} 2": ["a = 1", "b = 2"],
    r"a ~=~ \tfrac12 = \cdots = b": ["a = 1/2 = b"],
    r"a = 2, \quad 0 < t < 1": ["a = 2 IF 0 < t < 1"],
    r"a = 2 \quad (t > 0)": ["a = 2 IF t > 0"],
    r"a = 2 \\ \text{ para todo } t > 0": ["a = 2 IF t > 0"],
    r"a = 2 \text{ for all } t": ["a = 2"],
    r"\text{if } k = 0, \quad a = 2": ["a = 2 IF k = 0"],
    r"a = 2 \text{ si } n \text{ es impar}": ["a = 2 IF UNREAD"],
    r"9 \equiv 2 \quad (\text{mod } 7)": ["9 = 2 IF UNREAD"],
    r"a = 1 \text{ or } a = 2": ["a = 1 IF UNREAD", "a = 2 IF UNREAD"],
    r"H_0: \mu = 4": ["μ = 4 IF UNREAD"],
    r"1 + 2 = 4 ?": ["1 + 2 = 4 IF UNREAD"],
    r"a = 1 + 1 = \; ?": ["a = 1 + 1"],
    r"\square + 3 = 5 \; ✅": ["UNREAD = 5"],
    r"a = \only<1>{3}\only<2>{4} = \fillin[5][2cm] (\#eq:last)": ["a = 4 = 5"],
    r"a = 20\% \text{ of } 50 = 10": ["a = UNREAD", "UNREAD = 10"],
    r"\frac{dy}{dx} = 2": ["`dy/dx` = 2"],
    r"\Delta t = 2 \lambda \Delta x": ["Δt = 2 * λ * Δx"],
    r"t_5^\star = z^*": ["t_star_5 = z_star"],
    "a = 2 \\\\\n%3 = 4\n= 5": ["a = 2 = 5"],
}


@pytest.mark.parametrize(("text", "chains"), CUTS.items())
def test_notes_are_cut_into_chains(text, chains):
    assert [shown(links) for links in read(f"$${text}$$")] == chains


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"0.1\dot6 = 0.(3)", "1/6 = 1/3"),
        (r"\$2M = \$2.5 \text{ million}", "2000000 = 2500000"),
        ("5. + .5 = 1", "5 + 0.5 = 1"),
        (r"0.5(4) + 0.5(2) = 3", "0.5 * 4 + 0.5 * 2 = 3"),
        (r"P(A).P(B) = \frac12 . \frac13", "P(A) * P(B) = (1/2) * (1/3)"),
        (r"6 \times 4pq = 24pq", "6 * 4 p q = 24 p q"),
        (r"a = 2\hspace{1pt}b\mkern-2mu c", "a = 2 b c"),
        (r"a = \int_0^1 t \cdot dt", r"a = \int_0^1 t \, dt"),
        (r"a = \frac{\partial^2}{\partial t^2} t^3", "a = d/dt d/dt t^3"),
        (r"a = 1, \quad k = 5,6", r"a = 1 \text{ if } k \in \{5, 6\}"),
        (r"a = 1 \text{ for } s, t > 0", r"a = 1 \text{ if } s > 0 \text{ and } t > 0"),
        (
            r"a = \left\{\begin{array}{ll} \frac28 = \frac14, & \mbox{si } k = 0, 1 \\"
            r" 0 & \mbox{en otro caso.} \end{array}\right.",
            r"a = \begin{cases} \frac14 & k \in \{0, 1\} \\ 0 & \text{otherwise} \end{cases} \\"
            r" \frac28 = \frac14 \text{ if } k \in \{0, 1\}",
        ),
        (
            r"a = \begin{cases} 2t, ~~~ t > 0 \\ 0 \quad \text{if } t \le 0 \end{cases}",
            r"a = \begin{cases} 2t & t > 0 \\ 0 & t \le 0 \end{cases}",
        ),
    ],
)
def test_two_spellings_are_read_alike(text, plain):
    def meaning(written):
        return [[(k.sign, k.expression, k.proviso) for k in links] for links in read(written)]

    assert meaning(f"${text}$") == meaning(f"${plain}$") != []


@pytest.mark.parametrize("numeral", ["0.1(6)", "4.3.2.1", r"\frac{1}{2}.3", "1,3"])
def test_a_numeral_with_two_readings_is_refused(numeral):
    ((_, link),) = read(rf"$\lambda = {numeral}$")
    assert isinstance(link.expression, ParseError)


@pytest.mark.parametrize(
    ("text", "converts"),
    [
        (r"\$3 - \$1 = \$2", False),
        (r"2 + 2 = 4 \text{ dollars}", False),
        (r"1\text{ cm} + 2\text{ cm} = 3\text{ cm}", False),
        (r"\frac12 = 30 \text{ minutes}", True),
        (r"2 \text{ m} = 200 \text{ cm}", True),
        (r"\$0.50 = 50 \text{ cents}", True),
        (r"£10 = \$13", True),
        (r"3 + 4 = 7 \text{ million}", True),
    ],
)
def test_a_unit_counts_only_where_it_may_be_converted(text, converts):
    (links,) = read(f"${text}$")
    assert "UNREAD" not in shown(links)
    assert any(link.has_unit for link in links) == converts


@pytest.mark.parametrize("text", ["P(A) = 0,25", r"P(A) = 0.2 \to 3", "P(A) = 1/8 ?"])
def test_working_outside_notes_is_still_refused(text):
    with pytest.raises(ParseError):
        Reader(Scope()).chains(text)


DRESSES = [
    "%s", r"\boxed{%s}", r"\textcolor[rgb]{1,0,0}{%s}", r"\uncover<2->{%s}", r"\alert<3>{%s}",
    r"\onslide<2->%s", r"\bbox[red]{%s}", r"\underbrace{%s}_{=9}", r"\mathclap{%s}\label{e}",
]  # fmt: skip
SUMS = st.lists(st.integers(1, 99), min_size=1, max_size=2)


@settings(max_examples=60)
@given(st.lists(st.lists(SUMS, min_size=3, max_size=3), min_size=1, max_size=3), st.randoms())
def test_layout_and_decoration_leave_the_chains_as_they_are(chains, random):
    def dressed(terms):
        return " + ".join(random.choice(DRESSES) % term for term in terms)

    name, sign = random.choice([("align*", "&="), ("eqnarray", "&=&"), ("aligned", "&=")])
    chains = chains[:1] if name == "eqnarray" else chains
    again = random.choice(["", "="]) * (len(chains) == 1)
    first = " & ".join(f"{dressed(a)} {sign} {dressed(b)}" for a, b, _ in chains)
    second = " & ".join(f"{sign} {dressed(c)}" for _, _, c in chains)
    text = rf"\begin{{{name}}} {first} {again} \\ {second} \end{{{name}}}"
    expected = [" = ".join(" + ".join(map(str, terms)) for terms in chain) for chain in chains]
    assert [shown(links) for links in read(text)] == expected


@settings(max_examples=60)
@given(st.integers(1, 200), st.sampled_from([3, 6, 7, 9, 11, 12, 22, 27, 44]))
def test_a_recurring_decimal_is_the_fraction_that_long_division_made_it_of(above, below):
    digits, remainders = "", [above % below]
    while remainders[-1] not in remainders[:-1]:
        digit, remainder = divmod(remainders[-1] * 10, below)
        digits, remainders = digits + str(digit), [*remainders, remainder]
    start = remainders.index(remainders[-1])
    head, period = f"{above // below}.{digits[:start]}", digits[start:]
    dots = rf"\dot{{{period[0]}}}" + rf"{period[1:-1]}\dot{period[-1]}" * (len(period) > 1)
    (links,) = read(rf"${head}{dots} = {head}\overline{{{period}}}$")
    assert [link.expression.value for link in links] == [Fraction(above, below)] * 2


@settings(max_examples=40)
@given(st.integers(0, 99), st.integers(0, 999), st.sampled_from([",", "'", "{,}"]))
def test_one_sure_decimal_comma_makes_points_of_the_others(whole, part, mark):
    (links,) = read(f"$0,25 = {whole}{mark}{part}$")
    assert [link.expression.value for link in links] == [
        Fraction(1, 4),
        Fraction(f"{whole}.{part}"),
    ]
