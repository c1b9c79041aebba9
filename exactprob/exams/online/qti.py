"""Writes a QTI 1.2 package for Canvas: one quiz that draws its items, or a quiz a version."""

import io
import zipfile
from collections.abc import Sequence
from xml.etree.ElementTree import Element, fromstring

from exactprob.exams.online import items
from exactprob.exams.online.items import Groups, Item
from exactprob.exams.online.markup import child, paragraphs, xml
from exactprob.exams.online.number_boxes import digits
from exactprob.exams.paper import Version, decimal
from exactprob.printing.blocks import Paragraph
from exactprob.printing.pages import Page

PLACES = 4
"""Canvas rounds a number to this many decimal places as it is typed."""

_TYPES = {
    "number": "numerical_question",
    "choice": "multiple_choice_question",
    "true-false": "true_false_question",
    "essay": "essay_question",
}
_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_RESPONSE = "response1"
# The student analysis keeps the editor's superscripts as plain digits.
_TYPING = Paragraph("Type plain text, with ^ for powers.")


def document(versions: Sequence[Version], title: str) -> str:
    """Canvas draws for each group afresh, so a question can vary within a quiz only as one item."""
    wholes = items.groups(versions, lambda _: True).values()
    groups = items.groups(versions)
    quizzes = {title: groups}
    if any(len(found) > 1 and item.fields[1:] for found in wholes for item in found):
        width = len(str(len(versions)))
        quizzes = {f"{title}, version {v.number:0{width}}": _of(v, groups) for v in versions}
    root = Element("questestinterop", xmlns=_NAMESPACE)
    for name, chosen in quizzes.items():
        _quiz(child(root, "assessment", title=name), chosen)
    return xml(root)


def _of(version: Version, groups: Groups) -> Groups:
    """Versions that share a question's numbers share its items, so that a code names one."""
    had = {
        group: [item for item in found if item.is_in(version)] for group, found in groups.items()
    }
    return {group: found for group, found in had.items() if found}


def _quiz(assessment: Element, groups: Groups) -> None:
    top = child(assessment, "section")
    for group, found in groups.items():
        section = top
        if found[1:]:
            section = child(top, "section", title=group)
            selection = child(section, "selection_ordering/selection")
            child(selection, "selection_number", "1")
            child(selection, "selection_extension/points_per_item", decimal(found[0].points, 7))
        for item in found:
            with Page():
                _item(child(section, "item", title=item.group), item)
    # An import overwrites whatever has the same identifier.
    code = items.digest(xml(assessment))
    named = [e for e in assessment.iter() if e.tag in ("assessment", "section", "item")]
    for at, element in enumerate(named):
        element.set("ident", f"exactprob_{code}_{at}")


def package(text: str) -> bytes:
    """The zip file that Canvas imports, with a file a quiz; the same bytes on any machine."""
    manifest = Element(
        "manifest",
        identifier=f"exactprob_{items.digest(text)}",
        xmlns="http://www.imsglobal.org/xsd/imscp_v1p1",
    )
    metadata = child(manifest, "metadata")
    child(metadata, "schema", "IMS Content")
    child(metadata, "schemaversion", "1.1.3")
    child(manifest, "organizations")
    resources, files = child(manifest, "resources"), {}
    for assessment in fromstring(text.replace(f' xmlns="{_NAMESPACE}"', "", 1)):
        ident, root = assessment.attrib["ident"], Element("questestinterop", xmlns=_NAMESPACE)
        root.append(assessment)
        files[f"{ident}.xml"] = xml(root)
        resource = child(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
        child(resource, "file", href=f"{ident}.xml")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {"imsmanifest.xml": xml(manifest), **files}.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, content)
    return buffer.getvalue()


def _html(parent: Element, text: str) -> None:
    child(parent, "material/mattext", text, texttype="text/html")


def _item(element: Element, item: Item) -> None:
    (field,) = item.fields
    metadata = child(element, "itemmetadata/qtimetadata")
    entries = {"question_type": _TYPES[field.kind], "points_possible": decimal(item.points, 7)}
    for name, entry in entries.items():
        described = child(metadata, "qtimetadatafield")
        child(described, "fieldlabel", name)
        child(described, "fieldentry", entry)
    _presentation(child(element, "presentation"), item)
    processing = child(element, "resprocessing")
    limits = {"minvalue": "0", "maxvalue": "100"}
    child(processing, "outcomes/decvar", varname="SCORE", vartype="Decimal", **limits)
    feedback = {"general_fb": paragraphs(field.part.solution)}
    _condition(processing, "general_fb").append(Element("other"))
    for at, option in sorted(enumerate(field.part.options, 1), key=lambda pair: pair[1].correct):
        link = None
        if option.distractor:
            link = f"option{at}_fb"
            feedback[link] = paragraphs([Paragraph(option.distractor.explanation)])
        if link or option.correct:
            test = _condition(processing, link, scores=option.correct)
            child(test, "varequal", f"option{at}", respident=_RESPONSE)
    # Canvas takes every range of a numerical question for a right answer, so mistakes have none.
    for low, high in item.box(field, PLACES).ranges if field.kind == "number" else ():
        test = _condition(processing, None, scores=True)
        child(test, "vargte", digits(low), respident=_RESPONSE)
        child(test, "varlte", digits(high), respident=_RESPONSE)
    for ident, text in feedback.items():
        _html(child(child(element, "itemfeedback", ident=ident), "flow_mat"), text)


def _presentation(presentation: Element, item: Item) -> None:
    (field,) = item.fields
    typing = paragraphs([_TYPING]) * (field.kind == "essay")
    _html(presentation, item.heading + item.setting + item.asked(field, PLACES) + typing)
    if field.kind in ("number", "essay"):
        response = child(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
        blank = child(
            response, "render_fib", fibtype="Decimal" if field.kind == "number" else "String"
        )
        child(blank, "response_label", ident="answer1")
        return
    response = child(presentation, "response_lid", ident=_RESPONSE, rcardinality="Single")
    choices = child(response, "render_choice")
    for at, option in enumerate(field.options, 1):
        label = child(choices, "response_label", ident=f"option{at}")
        if field.kind == "true-false":
            child(label, "material/mattext", option, texttype="text/plain")
        else:
            _html(label, option)


def _condition(processing: Element, link: str | None, *, scores: bool = False) -> Element:
    """Adds a rule, and gives the element that its test goes in."""
    rule = child(processing, "respcondition", **{"continue": "No" if scores else "Yes"})
    test = child(rule, "conditionvar")
    if scores:
        child(rule, "setvar", "100", action="Set", varname="SCORE")
    if link:
        child(rule, "displayfeedback", feedbacktype="Response", linkrefid=link)
    return test
