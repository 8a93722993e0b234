"""The XML Schema of a relation, which its rows as XML satisfy."""

from lxml import etree
from lxml.builder import ElementMaker

from uwm.ontology import Datatype
from uwm.store.export.fields import Fields

_NAMESPACE = "http://www.w3.org/2001/XMLSchema"
_XS = ElementMaker(namespace=_NAMESPACE, nsmap={"xs": _NAMESPACE})
# Links are plain strings: sites write addresses that a strict reader of xs:anyURI refuses.
_TYPES = {
    Datatype.NUMBER: "xs:double",
    Datatype.BOOLEAN: "xs:boolean",
    Datatype.DATE: "xs:dateTime",
}


def xml_schema(fields: Fields) -> str:
    """Return the schema: any number of rows, each with its typed values in order, or missing."""
    types = _TYPES | {Datatype.DATE: "xs:string"} if fields.date_pattern else _TYPES
    values = (
        _XS.element(name=name, type=types.get(datatype, "xs:string"), minOccurs="0")
        for name, datatype in fields.types.items()
    )
    row = _XS.element(name="row", type=fields.relation, minOccurs="0", maxOccurs="unbounded")
    schema = _XS.schema(
        _XS.element(_XS.complexType(_XS.sequence(row)), name="rows"),
        _XS.complexType(_XS.sequence(*values), name=fields.relation),
    )
    return etree.tostring(
        schema, xml_declaration=True, encoding="UTF-8", pretty_print=True
    ).decode()
