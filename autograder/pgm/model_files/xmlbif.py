"""XMLBIF 0.3. Unlike in BIF, a variable's own state changes fastest in its table."""

from autograder.errors import InputError
from autograder.pgm.model_files.builder import Builder, Table, refuse_influence_diagram, refuse_node
from autograder.pgm.model_files.text import at, quoted
from autograder.pgm.model_files.xml_tree import Element
from autograder.pgm.models import Model


def from_tree(root: Element) -> Model:
    builder = Builder()
    for element in root.one("network").children:
        with at(element.place):
            if element.tag == "variable":
                _variable(element, builder)
            elif element.tag == "definition":
                name, parents = element.one("for").text, [e.text for e in element.all("given")]
                builder.add_table(Table(name, parents, element.place, element.words("table")))
            elif element.tag == "probability":
                raise _old_version()
    return builder.model()


def _variable(element: Element, builder: Builder) -> None:
    name = element.one("name").text
    kind = element.attributes.get("type", "nature").lower()
    if kind in ("decision", "utility"):
        refuse_influence_diagram(name, kind)
    if kind not in ("nature", "chance", "discrete"):
        refuse_node(name, f"of the type {quoted(kind)}")
    if element.all("value"):
        raise _old_version()
    builder.add_variable(name, [outcome.text for outcome in element.all("outcome")])


def _old_version() -> InputError:
    return InputError(
        "<VALUE> and <PROBABILITY> belong to an XMLBIF older than 0.3, whose tables may be in "
        "another order. Save the network as XMLBIF 0.3."
    )
