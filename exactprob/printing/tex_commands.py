"""The LaTeX commands that only set mathematics. None reads, writes, links or defines anything."""

_SYMBOLS = """
    aleph alpha amalg And angle approx approxeq Arrowvert arrowvert ast asymp backepsilon
    backprime backsim backsimeq backslash barwedge Bbbk because beta beth between bigcap bigcirc
    bigcup bigodot bigoplus bigotimes bigsqcup bigstar bigtriangledown bigtriangleup biguplus
    bigvee bigwedge blacklozenge blacksquare blacktriangle blacktriangledown blacktriangleleft
    blacktriangleright bot bowtie Box boxdot boxminus boxplus boxtimes bracevert bullet Bumpeq
    bumpeq Cap cap cdot cdotp cdots centerdot checkmark chi circ circeq circlearrowleft
    circlearrowright circledast circledcirc circleddash circledR circledS clubsuit colon coloneq
    Coloneqq coloneqq complement cong coprod copyright Cup cup curlyeqprec curlyeqsucc curlyvee
    curlywedge curvearrowleft curvearrowright dag dagger daleth dashleftarrow dashrightarrow
    dashv ddag ddagger ddots degree Delta delta diagdown diagup Diamond diamond diamondsuit
    digamma div divideontimes Doteq doteq doteqdot dotplus dots dotsb dotsc dotsi dotsm dotso
    doublebarwedge Downarrow downarrow downdownarrows downharpoonleft downharpoonright ell
    emptyset epsilon eqcirc eqqcolon eqsim eqslantgtr eqslantless equiv eta eth euro exists
    fallingdotseq Finv flat forall frown Game Gamma gamma ge geq geqq geqslant gets gg ggg gimel
    gnapprox gneq gneqq gnsim gt gtrapprox gtrdot gtreqless gtreqqless gtrless gtrsim gvertneqq
    hbar heartsuit hookleftarrow hookrightarrow hslash idotsint iff iiiint iiint iint Im imath
    impliedby implies in infty int intercal iota jmath Join kappa Lambda lambda land langle
    lbrace lbrack lceil ldotp ldots le leadsto Leftarrow leftarrow leftarrowtail leftharpoondown
    leftharpoonup leftleftarrows Leftrightarrow leftrightarrow leftrightarrows leftrightharpoons
    leftrightsquigarrow leftthreetimes leq leqq leqslant lessapprox lessdot lesseqgtr lesseqqgtr
    lessgtr lesssim lfloor lgroup lhd ll llbracket llcorner Lleftarrow lll lmoustache lnapprox
    lneq lneqq lnot lnsim Longleftarrow longleftarrow Longleftrightarrow longleftrightarrow
    longmapsto Longrightarrow longrightarrow looparrowleft looparrowright lor lozenge lparen
    lrcorner Lsh lt ltimes lVert lvert lvertneqq maltese mapsto mathdollar mathellipsis
    mathparagraph mathsection mathsterling measuredangle mho mid models mp mu multimap nabla
    natural ncong ne nearrow neg neq nexists ngeq ngeqq ngeqslant ngtr ni nLeftarrow nleftarrow
    nLeftrightarrow nleftrightarrow nleq nleqq nleqslant nless nmid not notin nparallel nprec
    npreceq nRightarrow nrightarrow nshortmid nshortparallel nsim nsubseteq nsubseteqq nsucc
    nsucceq nsupseteq nsupseteqq ntriangleleft ntrianglelefteq ntriangleright ntrianglerighteq
    nu nVDash nVdash nvDash nvdash nwarrow odot oint Omega omega omicron ominus oplus oslash
    otimes owns P parallel partial Perp perp Phi phi Pi pi pitchfork pm pounds prec precapprox
    preccurlyeq preceq precnapprox precneqq precnsim precsim prime prod propto Psi psi rangle
    rbrace rbrack rceil Re restriction rfloor rgroup rhd rho Rightarrow rightarrow
    rightarrowtail rightharpoondown rightharpoonup rightleftarrows rightleftharpoons
    rightrightarrows rightsquigarrow rightthreetimes risingdotseq rmoustache rparen rrbracket
    Rrightarrow Rsh rtimes rVert rvert S searrow setminus sharp shortmid shortparallel Sigma
    sigma sim simeq smallfrown smallint smallsetminus smallsmile smile spadesuit sphericalangle
    sqcap sqcup sqsubset sqsubseteq sqsupset sqsupseteq square star Subset subset subseteq
    subseteqq subsetneq subsetneqq succ succapprox succcurlyeq succeq succnapprox succneqq
    succnsim succsim sum Supset supset supseteq supseteqq supsetneq supsetneqq surd swarrow tau
    therefore Theta theta thickapprox thicksim times to top triangle triangledown triangleleft
    trianglelefteq triangleq triangleright trianglerighteq twoheadleftarrow twoheadrightarrow
    ulcorner unlhd unrhd Uparrow uparrow Updownarrow updownarrow upharpoonleft upharpoonright
    uplus upmodels Upsilon upsilon upuparrows urcorner varbigtriangledown varbigtriangleup
    varDelta varepsilon varGamma varkappa varLambda varnothing varOmega varPhi varphi varPi
    varpi varpropto varPsi varrho varSigma varsigma varsubsetneq varsubsetneqq varsupsetneq
    varsupsetneqq varTheta vartheta vartriangle vartriangleleft vartriangleright varUpsilon
    varXi Vdash vDash vdash vdots vee veebar Vert vert Vvdash wedge wp wr Xi xi yen zeta
"""
_OPERATORS = """
    arccos arcsin arctan arg argmax argmin bmod cos cosh cot coth csc deg det dim exp gcd hom
    inf injlim ker lg lim liminf limsup ln log max min mod operatorname pmod pod Pr projlim sec
    sin sinh sup tan tanh varinjlim varliminf varlimsup varprojlim
"""
_ARRANGEMENTS = """
    acute atop bar bcancel binom boxed brace brack breve cancel cancelto cfrac check choose
    dbinom ddddot dddot ddot dfrac dot fbox frac grave hat mathring nicefrac over overbrace
    overleftarrow overleftrightarrow overline overrightarrow overset prescript sfrac sqrt
    stackrel substack tbinom tfrac tilde underbrace underleftarrow underleftrightarrow underline
    underrightarrow underset vec widehat widetilde xcancel xleftarrow xleftrightarrow xmapsto
    xrightarrow xLeftarrow xRightarrow left middle right big bigl bigm bigr Big Bigl Bigm Bigr
    bigg biggl biggm biggr Bigg Biggl Biggm Biggr limits nolimits mathbin mathclose mathinner
    mathop mathopen mathord mathpunct mathrel
"""
_FONTS = """
    Bbb bf bm bold boldsymbol cal color colorbox displaystyle em emph ensuremath footnotesize
    frak hbox huge Huge it large Large LARGE mathbb mathbbm mathbf mathcal mathds mathfrak
    mathit mathnormal mathrm mathscr mathsf mathtt mbox normalsize pmb rm scriptscriptstyle
    scriptsize scriptstyle sf small text textbf textcolor textit textmd textnormal textrm textsc
    textsf textsl textstyle textsubscript textsuperscript texttt textup tiny tt
"""
_LAYOUT = """
    allowbreak cline cr enskip enspace eqref hdotsfor hfill hline hphantom hskip hspace kern
    llap mathclap mathllap mathrlap mathstrut medspace mkern mskip mspace multicolumn
    negmedspace negthickspace negthinspace newline nobreak nonumber notag phantom qquad quad ref
    relax rlap rule slash smash space strut tag thickspace thinspace vcenter vline vphantom
"""
_IN_WORDS = """
    aa AA ae AE c H i j l L LaTeX o O oe OE r ss TeX textasciicircum textasciitilde
    textbackslash textbar textdegree textdollar textemdash textendash textgreater textless
    textunderscore u v
"""
_SIGNS = ",;:!> \t\\{}|%$&#_'`^\"~=./-()"

_NAMES = _SYMBOLS + _OPERATORS + _ARRANGEMENTS + _FONTS + _LAYOUT + _IN_WORDS
COMMANDS = frozenset(f"\\{name}" for name in (*_NAMES.split(), *_SIGNS))

_ENVIRONMENTS = """
    aligned alignedat array Bmatrix bmatrix cases dcases gathered matrix pmatrix rcases smallmatrix
    split subarray Vmatrix vmatrix align align* alignat alignat* equation equation* gather gather*
"""
ENVIRONMENTS = frozenset(_ENVIRONMENTS.split())
