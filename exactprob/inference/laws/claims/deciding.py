"""Takes a claim about laws to what settles it: the facts as stated, or the joint law."""

from exactprob.errors import Undecided, Undefined
from exactprob.inference.laws.claims import named_laws, product_laws
from exactprob.inference.laws.claims.densities import Vacuous
from exactprob.inference.laws.integration.lawless import Lawless
from exactprob.inference.laws.integration.sections import pinned
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.results import Decision
from exactprob.model.statements import Follows, Independent


def decided(
    dependence: Dependence, claim: Follows | Independent, *, is_question: bool = False
) -> Decision | None:
    """Under an impossible condition, a question is Undefined, and a fact says nothing."""
    model = dependence.model
    if isinstance(claim, Independent) and dependence.stated.imply(claim):
        return Decision("always", "It follows from the stated independence.")
    if claim in [premise.statement for premise in model.premises]:
        return Decision("always", "The facts give it directly.")
    unfixed = dependence.unfixed(claim, pinned(claim).keys())
    if unfixed is None:
        has_laws = model.ancestry(claim.mentions) & model.wide <= model.kernels.keys()
        if has_laws and isinstance(claim, Independent):
            return product_laws.left_open(dependence, claim)
        return None
    try:
        if isinstance(claim, Follows):
            return named_laws.decided(dependence, claim, unfixed)
        return product_laws.decided(dependence, claim, unfixed)
    except Lawless:
        raise Undecided("The facts leave the laws in this claim open.") from None
    except Vacuous:
        if not is_question:
            return Decision("always", "Its condition is impossible.")
        raise Undefined(
            f"{model.engine.show(claim)} is undefined: its condition is impossible.\n"
            "Condition on something that the facts leave possible."
        ) from None
