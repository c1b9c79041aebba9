"""The words that stand among mathematics, in the languages that lecture notes are often in."""

import re

ONWARD = re.compile(
    r"[,; ]*(and|so|hence|thus|therefore|then|where|while|but|whereas|giving|y|donde|entonces|"
    r"luego|por (lo )?tanto|et|où|donc|und|wobei|onde|dove|quindi)\b",
    re.I,
)
"""They lead to something more that is said."""

CONDITION = re.compile(
    r"[(,; ]*(if|for|when|whenever|provided|assuming|si|para|cuando|pour|lorsque|für|falls|"
    r"wenn)\b( (all|each|every|any|that|tod[oa]s?|cada|tout|alle)\b)? *",
    re.I,
)
EXCEPTION = re.compile(r"[(,; ]*(unless|only|except|under|mod|modulo|wrong|false)\b", re.I)
"""What they follow does not hold as it stands."""
OTHERWISE = re.compile(
    r"[(, ]*(otherwise|else|elsewhere|o\.?/?w|(en )?(cualquier |los )?otros? casos?|en el resto|"
    r"(en )?caso contr[aá]rio|sinon|sonst|altrimenti)[.,) ]*",
    re.I,
)
MEASURE = re.compile(
    r"[kcm]?m|[km]?g|m?[sl]|h|hrs?|yrs?|ft|lbs?|oz|pence|feet|foot|inch(es)?|meses|mois|"
    r"(sec|second|segundo|min|minut[eo]|hour|hora|heure|day|d[ií]a|jour|week|semana|month|year|año|"
    r"cent|c[eé]ntimo|(kilo|centi|milli)?(met(er|re|ro)|gram|lit(er|re))|mile|yard|pound|ounce|"
    r"ton|degree|radian|dozen|hundred|thousand|[mb]illion|millone|(kilo|mega|giga)?(bit|byte))s?"
)
"""Units that have multiples, so that a step may convert them."""

SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
MONEY_SCALES = {"k": 3, "m": 6, "b": 9, "bn": 9}
