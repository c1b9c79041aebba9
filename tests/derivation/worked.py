"""Problems, with the rules that a teacher's working has in it and a value found by hand."""

from dataclasses import replace
from functools import cache

from exactprob import worksheet

CENSUS = r"""W, B, S, D in {0, 1}
population \overline{\Pi}
P(W = 1, S = 1) = 0.753; P(B = 1, S = 1) = 0.137; P(S = 0) = 0.031; P(W = 1, B = 1, S = 1) = 0
population \Sigma = \overline{\Pi} where S = 1
population \Pi = \Sigma where W = 1 or B = 1
A := cases(0 if W = 1, 1 if B = 1)
P(D = 1 | A = 0) = 0.18; P(D = 1 | A = 1) = 0.16"""
TEST = "P(ill) = p; P(+ | ill) = s; P(+ | not ill) = f"
TWO = "P(A) = 0.35; P(B) = 0.23; P(A, B) = 0.11"
ENDS = "P(A, B) = 0.2; P(A or B) = 0.7"
TABLE = "| A \\ B | 0 | 1 |\n| 0 | 12 | 3 |\n| 1 | 5 | 20 |"
DICE = "X ~ Die(6); Y ~ Die(6); independent(X, Y); T := X + Y"
MOMENTS = "E[X] = 3; Var(X) = 2; E[Y] = 1; Var(Y) = 4; Cov(X, Y) = 1"
ALARM = """P(B) = 0.1; P(Q) = 0.2; P(A | B, Q) = 0.9; P(A | B, not Q) = 0.8; P(A | not B, Q) = 0.3
P(A | not B, not Q) = 0.1; P(J | A) = 0.9; P(J | not A) = 0.5; network(B, Q, A, J)"""
NORMALS = "X ~ Normal(mean=10, sd=3); Y ~ Normal(mean=8, variance=16); independent(X, Y)"
WAITS = "X ~ Exponential(2); Y ~ Exponential(3); independent(X, Y)"
COUNTS = "X ~ Poisson(2); Y ~ Poisson(3); independent(X, Y)"
UNIFORMS = "U ~ Uniform(0, 1); V ~ Uniform(0, 1); independent(U, V)"
SQUARE = "(X, Y) ~ Density(x + y, 0 < x < 1 and 0 < y < 1)"
COIN = "Q ~ Beta(2, 3); H ~ Binomial(10, Q)"
SIGNAL = "P(A) = 0.3; X | A ~ Exponential(1); X | not A ~ Exponential(2)"
THINNED = "N ~ Poisson(4); X ~ Binomial(N, 1/4)"
PAIR = "(X, Y) ~ BivariateNormal(means=(1, 0), variances=(2, 3), covariance=1)"

FINITE = [
    ("X in {0, 1, 2}; E[X] = 1.2; Var(X) = 0.56", "P(X = 2)", "2/5", "writing out the cells"),
    ("X ~ Die(6)", "Corr(X, 3 - 2X)", "-1", "one is a linear function of the other"),
    ("X ~ Categorical({1: 0, 2: 0.4, 3: 0.6}); P(A | X = 2) = 0.5; P(A | X = 3) = 0.1",
     "P(A)", "13/50", "total probability"),
    (CENSUS, "P(A = 1 | D = 1)", "1096/7873", "change of population; disjoint events; definition"),
    (CENSUS, "E[D | A = 0]", "9/50", "definition of expectation"),
    (TEST, "P(ill | +)", "p*s/(p*s + (1 - p)*f)", "total probability; Bayes' theorem"),
    (TWO, "P(not A, not B)", "53/100", "inclusion-exclusion; complement"),
    (TWO, "P(A, not B)", "6/25", "taking away the other case"),
    (TWO, "P(B | A)", "11/35", "definition of conditional probability"),
    (TWO, "P(A | A, B)", "1", "a certain event"),
    (TWO, "Var(A)", "91/400", "the variance of an indicator"),
    (TWO, "E[A]", "7/20", "the mean of an indicator"),
    ("P(A, B) = 0.1; P(A, not B) = 0.3", "P(A)", "2/5", "marginalization"),
    ("disjoint(A, B); P(A) = 0.2", "P(A, B)", "0", "an impossible event"),
    ("disjoint(A, B); P(A) = 0.2", "P(A, not B)", "1/5", "the same event"),
    ("P(A) = 3/5; P(B | A) = 1/2; P(C | A, B) = 1/3", "P(A, B, C)", "1/10", "chain rule"),
    ("P(A) = 0.4; P(A or B) = 0.7; independent(A, B)", "P(B)", "1/2", "solving for the unknown"),
    ("P(A) = 3 P(not A)", "P(A)", "3/4", "probabilities add up to 1"),
    ("E[X + Y] = 3; E[X - Y] = 1", "E[X]", "2", "solving for the unknown"),
    (ENDS, "P(A) + P(B)", "9/10", "counting each outcome"),
    (TABLE, "P(B = 1 | A = 1)", "4/5", "counting in the table"),
    (TABLE, "Cov(A, B)", "9/64", "covariance from the moments"),
    ("X ~ Categorical({1: k, 2: 2k, 3: 3k})", "P(X = 2)", "1/3", "solving for the unknown"),
    ("X ~ Categorical({0: 0.1, 1: 0.2, 2: 0.3, 3: 0.4})", "P(X > 1)", "7/10", "from the table"),
    ("X ~ Categorical({-1: 0.5, 2: 0.5})", "SD(X)", "3/2", "variance from the moments"),
    (DICE, "P(X = 3 | T = 8)", "1/5", "equally likely outcomes"),
    (DICE, "Var(T)", "35/6", "variance of an independent sum; the law's variance"),
    (DICE, "Cov(X, T)", "35/12", "bilinearity of covariance"),
    (MOMENTS, "Var(2X - 3Y + 1)", "32", "variance of a sum"),
    (MOMENTS, "E[X Y + X^2]", "15", "the mean of a product; the second moment"),
    (MOMENTS, "Corr(X, Y)", "sqrt(2)/4", "definition of correlation"),
    ("P(A) = 1/4; E[X | A] = 8; E[X | not A] = 4", "E[X]", "5", "total expectation"),
    (ALARM, "P(J, A, not B, Q)", "243/5000", "the network's factors"),
]  # fmt: skip

LAWS = [
    ("X ~ Binomial(11, 0.7)", "P(X < 11)", "1 - (7/10)**11", "complement; the law's formula"),
    ("X ~ Poisson(2.5)", "P(X >= E[X])", "1 - 53*exp(-5/2)/8", "complement"),
    ("X ~ Geometric(p); 0 < p < 1", "P(X > 7 | X > 4)", "(1 - p)**3", "the law's tail"),
    ("X ~ Geometric(2/5)", "P(X = 0)", "0", "outside the law's values"),
    ("X ~ Geometric(1/2)", "P(X mod 2 = 0)", "1/3", "a geometric series"),
    ("N ~ Mass(c/2^n, n in {1, 2, ...})", "E[N]", "2", "differentiating a geometric series"),
    (COUNTS, "P(X + Y = 4)", "625*exp(-5)/24", "the law's formula"),
    (COUNTS, "P(X = 1 | X + Y = 4)", "216/625", "independence; regrouping the factors"),
    (COUNTS, "median(X)", "2", "the least value whose cdf reaches the level"),
    (COUNTS, "E[2^X]", "exp(2)", "the mean as a sum; the exponential series"),
    (NORMALS, "P(X > Y)", "(1 + erf(sqrt(2)/5))/2", "standardising"),
    (NORMALS, "quantile(X, 1/2)", "10", "inverting the cdf"),
    (WAITS, "P(X < Y)", "2/5", "total probability; antiderivative; putting in the limits"),
    (WAITS, "P(max(X, Y) < 1)", "(1 - exp(-2))*(1 - exp(-3))", "independence"),
    (WAITS, "E[min(X, Y)]", "1/5", "the law's mean"),
    (WAITS, "density(X + Y, 1)", "6*exp(-2) - 6*exp(-3)", "convolution"),
    (WAITS, "E[X^3]", "3/4", "a gamma integral"),
    (WAITS, "E[exp(X)]", "2", "the law's mgf"),
    (UNIFORMS, "P(U^2 < 1/4)", "1/2", "the share of the length"),
    (UNIFORMS, "P(abs(U - 1/2) > 0.4)", "1/5", "the share of the length"),
    (UNIFORMS, "density(-log(U), 2)", "exp(-2)", "change of variable"),
    (SQUARE, "P(Y > 1/2 | X = 1/4)", "2/3", "the marginal law; the conditional law"),
    ("X ~ Density(c x^2, 0 < x < 2)", "median(X)", "4**(1/3)", "the total is 1; antiderivative"),
    ("X ~ Binomial(n, p); E[X] = 6; Var(X) = 4.2", "p", "3/10", "solving for the unknown"),
    (COIN, "P(H = 7)", "80/1001", "total probability over the parameter; a beta integral"),
    (COIN, "E[Q | H = 7]", "3/5", "the law's mean"),
    ("L ~ Exponential(2); N ~ Poisson(L)", "Var(N)", "3/4", "total variance"),
    (THINNED, "P(X > 0, N - X > 0)", "(1 - exp(-1))*(1 - exp(-3))", "Poisson thinning"),
    ("Q ~ Beta(2, 2); P(win | Q) = Q", "P(win)", "1/2", "total expectation over the parameter"),
    (SIGNAL, "P(A | X = 1)", "3/(3 + 14*exp(-1))", "total probability for densities"),
    (PAIR, "E[Y | X = 3]", "1", "the conditional normal law"),
]  # fmt: skip


@cache
def population(facts):
    return worksheet.load(facts.replace("; ", "\n"), "facts.prob")


@cache
def working(facts, question):
    return population(facts).derive(question)


def with_step(steps, at, **changes):
    each = list(steps.steps)
    each[at] = replace(each[at], **changes)
    return replace(steps, steps=tuple(each))


def is_sound(steps):
    """Checked afresh, its only faults are steps that are merely computed."""
    faults = replace(steps, _verified=None).faults()
    return all(fault.endswith("only inference stands behind it.") for fault in faults)
