"""Reads and writes a population as a Bayesian network in a BIF file."""

import os

from exactprob.api.handles import Statement
from exactprob.api.query_context import QueryContext
from exactprob.errors import Misuse, Undetermined
from exactprob.inference.complete import CompleteModels
from exactprob.inference.complete.conditionals import conditionals
from exactprob.model.events import ALWAYS, And
from exactprob.model.facts import Fact
from exactprob.model.scope import Declaration
from exactprob.model.statements import Network
from exactprob.readers.bif.parser import read_bif
from exactprob.readers.bif.writer import bif_text
from exactprob.readers.text import read_text, shown

LARGEST_FILE = 100_000_000


def facts_of_bif(path: str | os.PathLike[str], normalize: bool) -> list[Fact | Statement]:
    if not isinstance(path, str | os.PathLike) or "\n" in os.fspath(path):
        raise Misuse("from_bif takes the path of a file. Save the network to one first.")
    ranges, tables = read_bif(read_text(path, LARGEST_FILE), shown(path), normalize=normalize)
    network = Network(
        tuple([table.variable for table in tables]),
        tuple([tuple([parent.name for parent in table.parents]) for table in tables]),
    )
    declared = {name: Declaration(name, "variable", values) for name, values in ranges.items()}
    return [Statement(ALWAYS, declared), *map(Fact, tables), Fact(network)]


def to_bif(context: QueryContext) -> str:
    engine = context.engine
    if context.among.parent is not None:
        raise Misuse("A BIF file cannot hold the condition of a sub-population. Use its .parent.")
    everything = And(tuple(premise.statement for premise in engine.premises))
    model = engine.using(CompleteModels).determining(everything)
    if model is None:
        raise Undetermined(
            "A BIF file holds a complete network of finite variables, and these facts are not one."
            "\nGive every row of each variable's table, and state network(...) along with them."
        )
    if model.ring.atoms:
        listed = ", ".join(map(engine.show, model.ring.atoms[:5]))
        raise Misuse(
            f"A BIF file holds only decimals, not {listed}.\nGive symbols values with subs."
        )
    rank = {name: i for i, name in enumerate(engine.scope.names)}
    tables = sorted(conditionals(model), key=lambda table: rank[table.variable.name])
    return bif_text(tables, {name: dict(d.labels) for name, d in engine.scope.names.items()})
