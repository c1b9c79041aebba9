"""Makes the statement of a table of counts from text, dictionaries, lists or frames."""

from collections.abc import Mapping
from typing import Any

from exactprob.api.handles import Statement, checked_name
from exactprob.api.variable_makers import flattened
from exactprob.errors import Misuse
from exactprob.model.expressions import Variable
from exactprob.model.handle import Arguments, Handle
from exactprob.model.node import Node
from exactprob.model.scope import Scope, declared_by
from exactprob.readers.counts.python_objects import TableReader
from exactprob.readers.counts.tally import statement


def counts(*table_and_variables: object, given: object = None) -> Statement:
    r"""The statement that one is picked at random from a table of counts or probabilities.

    The table is text, a dictionary (nested, or with tuples as keys), a list of rows, or a pandas
    frame or series. Give its variables too, in order, unless it names them. Totals are checked.

    >>> from exactprob import Population
    >>> outbreak = counts(r'''
    ...     inoculated \ result  lived  died  Total
    ...     yes                    238     6    244
    ...     no                   5,136   844  5,980
    ... ''')
    >>> Population(outbreak).P("result = died | inoculated = no")
    211/1495
    """
    tables = [thing for thing in table_and_variables if _is_table(thing)]
    if len(tables) != 1:
        raise Misuse(
            "counts takes one table: lines of text, a dictionary, a list of rows or a frame.\n"
            "For example: counts({(0, 0): 12, (0, 1): 3, (1, 0): 5, (1, 1): 9}, A, D). "
            "For a file, use Population.from_csv."
        )
    read = Arguments()
    rest = [thing for thing in table_and_variables if thing is not tables[0]]
    variables = [node for thing in flattened(rest) for node in _variables(read, thing)]
    tally = TableReader(read, variables).tally(tables[0])
    conditions = read.given(given)
    node = statement(tally, Scope(read.declarations), variables, conditions)
    read.declare(declared_by(node))
    return Statement(node, read.declarations)


def _is_table(thing: Any) -> bool:
    if isinstance(thing, str):
        return len(thing.strip().splitlines()) > 1
    if isinstance(thing, list | tuple):
        return not all(isinstance(item, str | Handle) for item in thing)
    return isinstance(thing, Mapping) or (hasattr(thing, "shape") and hasattr(thing, "ndim"))


def _variables(read: Arguments, thing: object) -> list[Node]:
    if isinstance(thing, str):
        names = thing.split("," if "," in thing else None)
        return [Variable(checked_name(name)) for name in names]
    node = read.node(thing)
    if not node.is_random:
        raise Misuse(f"{thing!r} is not an event, a variable or a name, so it has no counts.")
    return [node]
