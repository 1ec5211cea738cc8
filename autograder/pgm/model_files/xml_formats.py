"""Tells the two XML formats apart by their first tag, since either may be saved as .xml."""

from autograder.errors import InputError
from autograder.pgm.model_files import xdsl, xmlbif
from autograder.pgm.model_files.text import quoted
from autograder.pgm.model_files.xml_tree import parse_xml
from autograder.pgm.models import Model


def read(content: bytes) -> Model:
    root = parse_xml(content)
    if root.tag == "bif":
        return xmlbif.from_tree(root)
    if root.tag == "smile":
        return xdsl.from_tree(root)
    raise InputError(
        f"Its first tag is {quoted(root.tag)}. XMLBIF begins with <BIF>, and GeNIe's XDSL with "
        "<smile>. Save the network as one of those."
    )
