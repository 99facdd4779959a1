"""Parsing XML, zipped or not, without opening anything that it refers to."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from scoreio.errors import InputError, LimitError, check_limit
from scoreio.files import MEGABYTE, read_bytes
from scoreio.notation.values import one_line

Element: TypeAlias = etree._Element

MAX_XML_BYTES = 100 * MEGABYTE
MAX_TAGS = 5_000_000

MEI_NAMESPACE = "http://www.music-encoding.org/ns/mei"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_PROBED_BYTES = 256
_CONTAINER = "META-INF/container.xml"
# Real UTF-16 has zero bytes between these letters.
_FALSE_LABEL = re.compile(rb"encoding=.utf-?(16|32)", re.IGNORECASE)
_ENTITIES = "it declares XML entities, which are not read; save it from a notation program"
_NOTHING_OUTSIDE = {"resolve_entities": False, "load_dtd": False, "no_network": True}


def read_xml(path: Path) -> Element:
    data = read_bytes(path, MAX_XML_BYTES)
    if not data.strip():
        raise InputError("the file is empty")
    return parse_xml(_unzipped_score(data) if data.startswith(b"PK") else data)


def parse_xml(data: bytes) -> Element:
    """The root element. MEI's tags lose their namespace; `mei_text` gives it back."""
    check_limit(data.count(b"<"), MAX_TAGS, "XML tags")
    data = data.lstrip()
    try:
        # Told to allow repeated ids, libxml2 opens the DTD despite ``load_dtd``. A resolver cannot
        # stop it: lxml keeps one hook for all threads, and each parse that ends removes it.
        parser = etree.XMLParser(**_NOTHING_OUTSIDE, collect_ids=_may_refer(data))
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(_fault_in(data, error)) from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError(_ENTITIES)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    if root.tag.startswith(f"{{{MEI_NAMESPACE}}}"):
        for element in root.iter(f"{{{MEI_NAMESPACE}}}*"):
            element.tag = element.tag[len(MEI_NAMESPACE) + 2 :]
        etree.cleanup_namespaces(root)
    return root


def _may_refer(data: bytes) -> bool:
    """False if what stands before the first tag is seen to name no DTD and no entity."""
    parser, opened = etree.XMLPullParser(("start",), **_NOTHING_OUTSIDE), None
    with suppress(etree.XMLSyntaxError):
        for at in range(0, len(data), _PROBED_BYTES):
            parser.feed(data[at : at + _PROBED_BYTES])
            if opened := next(parser.read_events(), None):
                break
        parser.close()
    if not (opened := opened or next(parser.read_events(), None)):
        return True
    doctype = opened[1].getroottree().docinfo.internalDTD
    return doctype is not None and (doctype.system_url is not None or bool(doctype.entities()))


def _fault_in(data: bytes, error: etree.XMLSyntaxError) -> str:
    cause = one_line(error.msg)
    if b"<!ENTITY" in data:
        return _ENTITIES
    if _FALSE_LABEL.search(data[:100]) or "encoding" in error.msg.lower():
        return "it is not in the encoding that its first line declares; make both UTF-8"
    if error.code in (etree.ErrorTypes.DTD_ID_REDEFINED, etree.ErrorTypes.DTD_XMLID_VALUE):
        return f"an xml:id is repeated or invalid; mend it, or delete the DOCTYPE line: {cause}"
    return f"it is not well-formed XML: {cause}"


def mei_text(root: Element) -> str:
    text = etree.tostring(root, encoding="unicode", with_tail=False)
    return text.replace(f"<{root.tag}", f'<{root.tag} xmlns="{MEI_NAMESPACE}"', 1)


def text_of(element: Element | None) -> str:
    """All the text in an element, on one line."""
    return "" if element is None else one_line(" ".join(element.itertext()))


def remove(element: Element) -> None:
    element.getparent().remove(element)


def _unzipped_score(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _member(archive, _score_name(archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"it is a damaged or encrypted archive ({error})") from error


def _score_name(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    if _CONTAINER in names:
        with suppress(InputError, LimitError):  # an archive with one score needs no container
            for rootfile in parse_xml(_member(archive, _CONTAINER)).iter("{*}rootfile"):
                if rootfile.get("full-path") in names:
                    return rootfile.get("full-path")
    scores = [
        name
        for name in names
        if name.lower().endswith((".xml", ".musicxml"))
        and not name.startswith(("META-INF/", "__MACOSX/"))
    ]
    if len(scores) != 1:
        raise InputError(
            f"the archive holds {len(scores)} MusicXML files, and no container that names one"
        )
    return scores[0]


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > MAX_XML_BYTES:
        raise LimitError(
            f"unpacked, it is past the limit of {MAX_XML_BYTES // MEGABYTE} MB; split the piece"
        )
    # zipfile bounds the memory of no other method when the stated size is false.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("the archive is not packed with deflate, as MusicXML requires")
    with archive.open(entry) as member:
        return member.read(entry.file_size)
