"""Statements that between them use every kind of node, each as plain text prints it."""

STATEMENTS = [
    "P(A, not B | C) = 0.180",
    "P((A or B), C) <= 18%",
    "P(not (A and B)) != 2/4",
    "P(at_least(2, A, B, C)) = p^2 * (1 - p) / (1 + p)",
    "P(0 < X <= 1) = exp(-2) * sqrt(2) - (p - 1)",
    "P(X in {1, 2, 5} | Y > 0) = C(n, 2) / n!",
    "P(X in [0, 1)) = abs(p) + floor(p) + ceiling(p) + min(p, 1) + log(p) + Phi(p)",
    "E[2X + Y^2 | A] = sum_{i=1}^{n} i^2",
    "E[indicator(A) * X] = int_{0}^{oo} x * exp(-x) dx",
    "Var(X - Y) = [x^2/2]_{x=0}^{1}",
    "Cov(X, Y) = lim_{k -> oo} 1/k",
    "Corr(X, Y) SD(X) = prod_{i=1}^{3} i",
    "P(mod(X, 2) = 0) = 1.5e-6",
    "density(X, 2 | A) = quantile(X, 0.9)",
    'P(Colour = "dark red") = -1/2',
    "P(`owns bike` | +) = σ_1 * D̂",
    "n in {1, 2, ...}",
    "T := X + Y",
    "G := cases(0 if A, 1 if not A)",
    "X | A ~ Binomial(10, p)",
    "X ~ Normal(mean=0, sd=1)",
    "X ~ Categorical({0: 1/3, 1: 2/3})",
    "X ~ Density(2x, 0 < x < 1)",
    "independent(A, B | C)",
    "disjoint(A, B)",
    "partition(A, B, C)",
    "P(X = s) = 1/3 for all s in {1, 2, 3}",
    "R := iid(Die(6), n)",
    'H := draws({"red": 3, "blue": 5}, 2)',
    "M := chain(start={0: 1}, step={0: {0: 0.7, 1: 0.3}, 1: {0: 1}})",
]

AWKWARD = [
    "R&D", "50%", "a_b_c", "#1", "$5 or $6", "x < y", "café", "Größe", "Ñandú", "αβγ", "α ≥ 5",
    "a]]>b", "{}", "back\\slash", "=1+1", "[x]", "*", "~^", "a|b", "Łódź", "Nguyễn", "病気", "and",
]  # fmt: skip
