"""Which steps of a document are called wrong, and which are spared."""

import pytest

TEST = r"Suppose $P(D) = 0.01$, $P(T \mid D) = 0.95$ and $P(T \mid D^c) = 0.08$." + "\n\n"
PAIR = r"Let $P(A) = 0.3$, $P(B) = 0.6$ and $P(A \cap B) = 0.1$." + "\n\n"

FAULTY = {
    "arithmetic": "$$0.3 \\times 0.5 = 0.16$$",
    "arithmetic among unread terms": r"$$\foo(A) = \frac{0.2}{0.5} = 0.45$$",
    "arithmetic after an unsupported step": PAIR + "$$P(C) = 0.3 + 0.25 = 0.65$$",
    "transposed": TEST + r"$$P(D \mid T) = P(T \mid D) = 0.95$$",
    "a lone result": TEST + r"Then $P(D \mid T) = 0.95$.",
    "a lone result with no words": TEST + r"$$P(D \mid T) = 0.95$$",
    "a lone result under Solution": TEST + "## Solution\n\n$P(T) = 0.0987$",
    "a conclusion under a later heading": TEST + "## Next\n\nHence $P(T) = 0.0987$.",
    "a slip under a later heading": TEST + "## Next\n\n$$P(T) = 0.95(0.01) + 0.8(0.99) = 0.8015$$",
    "a misquoted given": PAIR + "Recall that $P(A) = 0.4$.",
    "no probability": "$P(A) = 1.2$",
    "beyond its bounds": r"Let $P(A) = 0.3$. Then $P(A \cap B) = 0.5$.",
    "a law": r"Let $X \sim \text{Bin}(8, 0.35)$. $$P(X = 3) = 0.35^3 0.65^5 \approx 0.005$$",
    "a definition": r"Let $X \sim \text{Poisson}(2)$ and $Y = 3X$. So $\text{Var}(Y) = 3 \cdot 2$.",
    "algebra": r"$$P(A \cup B) = 1 - (1-p)(1-q) = p + q + pq$$",
    "independence from a comment": "<!-- exactprob: independent(A, B) -->\n"
    r"With $P(A) = 0.3$, $P(B) = 0.5$: $$P(A \cup B) = 0.3 + 0.5 = 0.8$$",
    "a comment on variables still to come": "<!-- exactprob: independent(X, Y) -->\n"
    "$Var(X) = 9$, $Var(Y) = 4$: $$Var(X - Y) = 9 - 4 = 5$$",
    "a comment with the document's macros": "\\newcommand{\\p}{\\Pr}\n\n"
    r"<!-- exactprob: \p(A) = 0.3 --> $$\p(A^c) = 1 - 0.4$$",
    "plain text": "P(A) = 0.3\n\nP(not A) = 1 - 0.3 = 0.6",
    "a math fence": "```math\n1/3 + 1/4 = 2/7\n```",
    "after a marked step": "<!-- exactprob: wrong -->\n$$1/2 + 1/2 = 2/4$$\n\n$$1/2 + 1/3 = 2/5$$",
    "givens in a list": "- $P(A) = 0.3$\n- $P(B \\mid A) = 0.5$\n\n$$P(A, B) = 0.3 + 0.5 = 0.8$$",
    "whole numbers": "$$\\binom{5}{2} = 20$$",
    "a value named": "$z = (74 - 64)/8 = 1.5$",
    "a law in plain text": "X ~ B(6, 0.4)\n\nP(X = 2) = 0.4^2 x 0.6^4",
    "a note of accuracy": "P(A) = 1 - 0.6^6 = 0.935 (3 d.p.)",
    "a note after the answer": "P(A) = 1 - 0.6^6 = 0.935 (1 mark)",
    "a tilde for ≈": "P(red) = 3/8 + 1/4 ~ 0.5",
    "the letters of a law": "- X ~ Bin(6, 0.4)\n- Var(X) = np(1-p) = 6 × 0.4 × 0.4",
    "arithmetic after a word": "Mean = (2 + 4 + 9)/3 = 6",
    "arithmetic that ends a sentence": "The answer is 0.3 × 0.5 + 0.2 = 0.39. Next,",
    "a standard score": r"$T \sim N(50, 10^2)$, so $P(T > 65) = P(Z > 1.5) = 0.9332$.",
    "the two results of a test": "$P(D) = 0.1$, $P(+|D) = 0.9$, $P(-|D^c) = 0.8$. "
    "$$P(+) = 0.9(0.1) + 0.8(0.9) = 0.81$$",
    "a count in the words": r"$X \sim Bin(8, 0.35)$. For 3 hits, $P(X = 3) = 0.35^3 0.65^5$.",
    "after a denied value": TEST + r"Do not conclude that $P(D \mid T) = 0.95$. So $P(T) = 0.5$.",
    "an estimate that is far off": "X ~ Bin(10, 0.5). We estimate P(X = 0) = 0.5^9.",
    "a slip in a case": "P(A) = 0.3. If A and B are independent, P(A') = 1 - 0.4.",
    "a case taken up again": "Let P(A) = 0.3. If B is independent, P(B) = 0.45. "
    "Assuming independence, P(B') = 1 + 0.45.",
    "a uniform law, read in either way": r"Let $X \sim U(1, 6)$. Then $E[X] = 3.25$.",
    "a value after a heading and a word": TEST + "## Next\n\nGood. Hence $P(T) = 0.0987$.",
    "a slip in another language": "Soit $P(A) = 0.3$. Alors on a que $P(A^c) = 0.6$.",
    "a law in every convention": r"Let $X \sim \text{Geom}(0.25)$. Then $E[X] = 5$.",
    "a stem that holds in its items": PAIR + "1. First.\n2. So $P(A^c) = 0.6$.",
    "a density's mean": r"Let $X$ have density $f(x) = 2x$ on $[0, 1]$. So $E[X] = 3/4$.",
    "a sign under a convention": r"$$E[X^2] = \sum_{k=0}^1 k^2 p^k q^{1-k} = pq - p^2$$",
    "a product with 0": r"So $h = 1 + 0 \cdot r^i = 0$.",
    "a typo among measured inputs": r"$$\frac{5.81 - 5}{1.3312} = 0.6485$$",
    "millions": r"$\binom{49}{6} \approx 44 \text{ million}$",
    "a digit in a new scene": PAIR + r"Let $P(C) = 0.135$. For the rest, $P(C^c) = 0.875$.",
    "a decimal that was worked out": PAIR + r"$$P(C) = e^{-0.8 \cdot 3} = e^{-2.4} \approx .093$$",
    "a value that the working gives up": "Let $c = 8$.\n\nA quarter has $c/4 = 5$. "
    "It gives $e^{-2} = 0.135$.",
    "a lost point before a word": r"That allows $\sqrt{400} \cdot 15 = 3$ tokens.",
    "in a list item": "1. First\n\n    $$1/2 + 1/3 = 2/5$$",
}

SPARED = {
    "another problem with the same names": PAIR
    + "## Dice\n\n$$P(A \\cap B) = 2/6 \\cdot 3/6 = 1/6$$",
    "numbers given in words": PAIR + "## B\n\nOf all, 30% are A, 45% of those B. "
    "$$P(A \\cap B) = 0.3 \\times 0.45 = 0.135$$",
    "restated under a heading": PAIR + "## Again\n\n$$P(A) = 0.2$$ $$P(A^c) = 0.8$$",
    "restated in words": PAIR + "For the second urn $P(A) = 0.05$, so $P(A^c) = 0.95$.",
    "new values that clash with the old": PAIR + "## B\n\n$P(B \\mid A) = 0.9$, $P(A) = 0.5$, so "
    "$P(A \\cap B) = 0.45$.",
    "an event becomes a variable": PAIR + "## B\n\n$E[A] = 7$, so $E[2A] = 14$.",
    "a variable becomes an event": "$P(A = 2) = 0.3$\n\n## B\n\n$P(A) = 0.6$ so $P(A^c) = 0.4$",
    "an old comment": "## A\n\n<!-- exactprob: independent(A, B) -->\n$P(A) = 0.5$\n\n## B\n\n"
    + PAIR
    + r"$P(A \mid B) = 0.1/0.6$",
    "a given left over from another problem": PAIR + "## B\n\n$P(A) = 0.6$, $P(B) = 0.45$ and\n"
    r"$$P(A \cup B) = P(A) + P(B) - P(A)P(B) = 0.6 + 0.45 - 0.6 \cdot 0.45 = 0.78$$",
    "a letter in place of a given": TEST + "## B\n\n$P(D) = p$. When $p = 0.004$:\n"
    r"$$P(T) = 0.95 \cdot 0.004 + 0.08 \cdot 0.996$$",
    "a general rule": PAIR + r"Independence means $P(A \cap B) = P(A)P(B)$.",
    "a test of independence": PAIR + r"$P(A)P(B) = 0.18 \neq 0.1$",
    "a question": PAIR + r"Is $P(A \mid B) = 0.3$?",
    "a questioned sign": PAIR + r"$$P(A \cap B) \stackrel{?}{=} P(A)P(B) = 0.18$$",
    "a hypothesis": PAIR + r"If $P(A \mid B) = 0.3$, they would be independent.",
    "equations": "$2p + 0.1 = 1$, $x^2 = 4$, $p = 0.45$, $p = 0.5$, $np = 7$, $1 - p = q$",
    "a symbolic law, then numbers": r"$X \sim \text{Bin}(n, p)$. $P(X = 2) = 45 (0.3)^2 (0.7)^8$",
    "a law that is not read": r"$X \sim \text{Poisson}(3)$. $X \sim N(5, 4)$, so $E[X] = 5$.",
    "a law in words": r"$X \sim \text{Poisson}(3)$, $E[X] = 3$."
    "\n\nNow let $X$ be a die's score: $E[X] = 21/6 = 3.5$.",
    "a contradiction": "That would give $0 = 1$.",
    "code": "`1 + 1 = 3`\n\n```\n$1 + 1 = 3$\n```\n\n    $2 + 2 = 5$\n\n<!-- $1 + 1 = 3$ -->",
    "prices": "It costs $5 + 2 = 8 of them, or $20.",
    "a percentage outside the maths": "$1/4 = 25$% and $1/5 = 20$ percent",
    "a magnitude outside the maths": "$500000 \\times 3 = 1.5$ million",
    "a table in a display": r"$$\begin{array}{cc} 0.2 & 1/2 = 0.5 \\ -1 & 2 \end{array}$$",
    "a new row that starts with a minus": r"\begin{align} 1 + 1 &= 2 \\ -1 + 4 &= 3 \end{align}",
    "a congruence": r"$7 + 8 \equiv 3 \pmod{12}$ and $15 \equiv 3$ (mod 12)",
    "degrees": r"$\sin 30 = 0.5$",
    "a rough value": r"$23/365 \approx 1/16$ and $\binom{52}{5} \approx 2.6 \times 10^6$",
    "a truncated decimal": r"$2/3 = 0.666\ldots$",
    "a price outside the maths": r"Pay 2 + $3 = 5$ in all.",
    "a function of one's own": "$E(2) = 0.4$, $f(3) = 9$, $P(5, 2) = 20$, $S(4, 2) = 7$",
    "a difference in words": "The gap between $P(A)$ and $P(B)$ is 0.1, so $P(B^c) = 0.3$.",
    "odds": "$P(A) : P(A^c) = 3 : 1$ and $6 : 2 = 3 : 1$",
    "decimal commas": "$0{,}3 \\cdot 0{,}5 = 0{,}15$, and $0,3 + 0,5 = 0,8$",
    "options": PAIR + "Which holds?\n\n(a) $P(A^c) = 0.3$\n(b) $P(A^c) = 0.7$\n(c) $P(A^c) = 0.9$",
    "struck out": r"~~$1/2 + 1/3 = 2/5$~~",
    "cancelled": r"$\frac{\cancel{6}^{\,3}}{\cancel{4}_{2}} = \frac{3}{2}$",
    "rounded givens": "$P(A) = 0.33$, $P(A \\cap B) = 0.11$, so $P(B \\mid A) = 1/3$.",
    "normal tables": r"$2\Phi(1.25) - 1 = 0.7888$",
    "a percentage by hand": r"$\frac{6}{7} \times 100 = 85.7\%$",
    "a value said twice": "P(A) = 1 - 0.75 = 0.25 (25%)",
    "a sample size": r"$n = \frac{\ln 0.05}{\ln 0.9} = 28.4 \approx 29$",
    "millions": r"$26^3 \times 1000 \approx 17.6$m",
    "a changed problem": r"$X \sim Bin(12, 0.25)$, so $E[X] = 3 \cdot 1$. "
    r"With twice as many, $E[X] = 24 \times 0.25 = 6$.",
    "new data in words": TEST + "At 20%, $P(T) = 0.95(0.2) + 0.08(0.8)$.",
    "other working for the same name": "P(two red) = 5/8 x 4/7\n\nPut back, P(two red) = 5/8 x 5/8",
    "a posterior as the next prior": TEST + "$P(D|T) = 0.0095/0.0887 = 0.107$. One more gives "
    r"$$P(D|T) = \frac{0.95(0.107)}{0.95(0.107) + 0.08(0.893)}$$",
    "a third result of a test": "$P(+) = 0.3$, $P(-) = 0.6$, $P(+ \\cup -) = 0.3 + 0.6 = 0.9$",
    "the law of a sum or under a condition": "X + Y ~ Poisson(5), Z | X ~ Poisson(2), E(Y) = 1 + 2",
    "a sum of things": "Then 5 apples + 3 = 8, and twice 2 + 3 = 7.",
    "a simpler formula": r"$2^{10} \approx 10^3$ and $0.999^{50} \approx 1 - 0.05$",
    "an approximation in words": "W ~ Bin(1000, 0.002). P(W = 0) = e^-2 by Poisson approximation.",
    "a simulation": "W ~ Bin(1000, 0.002). Simulating it gave P(W = 2) = 0.268.",
    "one case after another": "P(A) = 0.3, P(B) = 0.4. If $A$ and $B$ are independent, "
    "P(A n B) = 0.12. If they are disjoint, P(A U B) = 0.3 + 0.4.",
    "two hypotheses": r"Under $H_0$, $S \sim Bin(20, 0.5)$. Under $H_1$, $P(S \ge 15) = 0.617$.",
    "a percentage with no sign": "Precision = 90/(90 + 50) = 64.3",
    "a uniform law on whole numbers": r"Let $X \sim U(1, 6)$. Then $P(X = 3) = 1/6$.",
    "data in a story": PAIR + "## Coins\n\nToss a fair coin. Hence $P(A^c) = 1/2$.",
    "a name given anew": PAIR + "Roll a die, and let $A$ be a six. Then $P(A) = 1/6$.",
    "a share in words": PAIR + "In the town, 45 of 180 have it. So $P(A) = 0.25$.",
    "a share in a table": PAIR + "| A | not A |\n|-|-|\n| 20 | 80 |\n\nSo $P(A^c) = 0.8$.",
    "another language": "Es sei $P(A) = 0.3$.\n\nNun sei $P(A^c) = 0.5$ für eine andere Münze.",
    "a third result that comes later": "$P(D) = 0.1$, $P(+|D) = 0.9$, $P(-|D^c) = 0.8$. "
    "$$P(+, D) = 0.9(0.1) = 0.09$$ The rest are void, and $P(+|D^c) = 0.15$.",
    "a recurring decimal": r"$$2/3 = 0.\dot{6}$$",
    "a congruence with no modulus": r"$$7 + 8 \equiv 3$$",
    "an approximation in a tail": r"$X \sim Bin(100, 0.5)$. By the normal approximation, "
    r"$P(X \le 40) \approx 0.023$.",
    "an event of two variables": r"Let $X_1 \sim Bern(0.5)$. Then $Z = 1$ when $X_1 = X_2 = 1$.",
    "a legend": r"Shares run from $0 = 0\%$ to $100 = 100\%$.",
    "a function in the words": r"We find `qnorm`$(1 - 0.025) \approx 1.96$.",
    "unrounded inputs": r"$$\frac{41.27 - 42.05}{\sqrt{6.58^2/90 + 6.75^2/310}} = -0.99102$$",
    "an unrounded score": r"$$1 - \Phi(1.27) \approx 0.1027$$",
    "a list of data": r"$\bar x = \frac{7 + \cdots + 5}{10} = 6.1$",
    "dots with no steady rule": r"$2^2 \frac{1}{36} + 3^2 \frac{2}{36} + \dots + 12^2 \frac{1}{36} "
    r"= \frac{1974}{36}$",
    "tildes as spaces": "$V ~ = ~ 15.3 ~ - ~ 3.8^2 ~ = ~ 0.86$",
    "two figures compared": r"$F = 4.182 \approx 4.177$",
    "a power inside a logarithm": r"$\ln(1/2)^3 = 3 \ln(1/2)$",
    "a number before a fraction": r"$2\frac{1}{3} = \frac{2}{3}$",
    "a decimal comma": r"$\sqrt{2} = 1,414$",
    "infinity less infinity": r"It seems that $\infty - \infty = 0$.",
    "a letter that runs": "At $x = 1$ we get $y = 1 + a = b$; so too $y = 2 + a = b + 1$.",
    "a negative letter": r"$g = -\frac{t}{a} = \frac{t}{|a|}$",
    "a density at a point": r"$\sum_k f(k) = 1$. Let $G \sim U(2, 4)$, so $f_G(v) = 1/2$.",
    "variables said to be independent": "Let $X$ and $Y$ be independent. "
    r"Then $P(X = 2, Y = 3) = 0.5 \times 0.25$.",
    "a story that has moved on": PAIR + "One.\n\nTwo.\n\nThree.\n\nFour. Thus $P(A) = 1/2$.",
    "another item's letter": "1. Let $n = 10$.\n2. Twice that: $m = 3n = 3 \\cdot 20$.",
    "a letter with a new value in words": r"Let $n = 10$. With 25, $s = 2n = 2 \cdot 25$.",
    "a factor after a wide space": r"$$E[N] = 4 ~~ P(\text{ace}) = \frac{4}{13}$$",
    "a square of a mean": r"$E(X) = 1$, $E(X^2) = 3$: $\mathbb{E}(X^2) - \mathbb{E}X^2 = 3 - 1$.",
    "an axiom broken on purpose": r"One wrote $P(A) = -0.2$, and one $P(\Omega) = 0.9$.",
    "coarse inputs": r"$$8.7 \sqrt{1 - 0.398^2} = 7.99$$",
    "a rate in another unit": r"That is $1/5 = 12$ per hour, or $0.004 = 4$ per thousand.",
    "brackets left out": r"The p-value is $P|Z| \ge 0.31 = 0.7566$.",
    "exp for e": r"$\frac{\exp^{-3}(3^2)}{2!} = 0.224$",
    "a name used in two ways": r"$$P(B) = P(B = 0.7 \mid X = 1) = \frac{0.14}{0.38}$$",
    "after reset": PAIR + "<!-- exactprob: reset -->\n$$P(A^c) = 0.1$$",
    "a skipped step": "<!-- exactprob: skip -->\n$$1 + 1/2 = 3$$",
    "a step that is wrong on purpose": "$$1 + 1/2 = 3$$ <!-- exactprob: wrong -->",
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_found_once(check, name):
    found = check(FAULTY[name])
    assert sum(step.is_alarm for step in found.steps) == 1, found.text()


@pytest.mark.parametrize("name", SPARED)
def test_sound_notes_raise_no_alarm(check, name):
    found = check(SPARED[name])
    assert not found.has_wrong_step, found.text()
