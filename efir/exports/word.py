"""Word documents. The XML is written directly: python-docx slows with every paragraph that it adds."""

import io
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from html import escape
from itertools import groupby
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from efir.exports.order import Order
from efir.exports.paragraphs import (
    Paragraph,
    document_language,
    is_labelled,
    paragraphs,
    printable_line,
    subtitle_of,
    title_of,
)
from efir.exports.timecodes import timecode
from efir.transcript import UNDETERMINED

LONGEST_PROPERTY = 255

_LOCALES = {"uk": "uk-UA", "en": "en-GB", "cs": "cs-CZ", "da": "da-DK", "el": "el-GR", "et": "et-EE"}
_LOCALES |= {"sl": "sl-SI", "sv": "sv-SE", UNDETERMINED: "uk-UA"}  # the others are like ru-RU
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_PAGE = (  # A4
    '<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/>'
    '<w:pgMar w:top="1304" w:right="1304" w:bottom="1304" w:left="1304" w:header="680" w:footer="680" w:gutter="0"/>'
    "</w:sectPr>"
)
_PAGE_NUMBER = '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
_SETTINGS = (  # without it, Word opens the file in compatibility mode
    '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
    'w:val="15"/></w:compat>'
)


def to_docx(order: Order) -> bytes:
    locale = _locale(document_language(order.transcript))
    styles = (Path(__file__).parent / "templates/styles.xml").read_text("utf-8").format(language=locale)
    parts = {
        "[Content_Types].xml": _content_types(),
        "_rels/.rels": _relationships(
            {
                f"{_RELATIONS}/officeDocument": "word/document.xml",
                f"{_SCHEMAS}/package/2006/relationships/metadata/core-properties": "docProps/core.xml",
            }
        ),
        "docProps/core.xml": _properties(order, locale),
        "word/_rels/document.xml.rels": _relationships(
            {f"{_RELATIONS}/{name}": f"{name}.xml" for name in ("styles", "settings", "footer")}
        ),
        "word/document.xml": _part("document", f"<w:body>{''.join(_body(order))}{_PAGE}</w:body>"),
        "word/styles.xml": _part("styles", styles),
        "word/settings.xml": _part("settings", _SETTINGS),
        "word/footer.xml": _part("ftr", _paragraph("Footer", _PAGE_NUMBER)),
    }
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as package:
        for name, xml in parts.items():
            package.writestr(name, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}')
    return content.getvalue()


def _body(order: Order) -> Iterator[str]:
    transcript, has_labels = order.transcript, is_labelled(order.transcript)
    yield _paragraph("Title", _run(title_of(order)))
    yield _paragraph("Subtitle", _run(subtitle_of(order)))
    for paragraph in paragraphs(transcript):
        if has_labels and paragraph.is_new_speaker:
            yield _paragraph("Speaker", _run(paragraph.speaker))
        if order.options.timecodes:
            time = _run(timecode(paragraph.start_ms, transcript.media, order.options), '<w:rStyle w:val="Timecode"/>')
            yield _paragraph("TimedSpeech", time, "<w:r><w:tab/></w:r>", *_speech(paragraph))
        else:
            yield _paragraph("Speech", *_speech(paragraph))


def _speech(paragraph: Paragraph) -> Iterator[str]:
    """A run for each language, so that Word checks it with the right dictionary."""
    runs = groupby(paragraph.words, lambda word: paragraph.language if word.language == UNDETERMINED else word.language)
    for index, (language, words) in enumerate(runs):
        yield _run(" " * bool(index) + " ".join(word.text for word in words), f'<w:lang w:val="{_locale(language)}"/>')


def _locale(language: str) -> str:
    return _LOCALES.get(language) or _text(f"{language}-{language.upper()}" if len(language) == 2 else language)


def _paragraph(style: str, *runs: str) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def _run(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{_text(text)}</w:t></w:r>'


def _text(text: str) -> str:
    return escape(printable_line(text))


def _part(root: str, xml: str) -> str:
    return f'<w:{root} xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}">{xml}</w:{root}>'


def _properties(order: Order, locale: str) -> str:
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return (
        f'<cp:coreProperties xmlns:cp="{_SCHEMAS}/package/2006/metadata/core-properties" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        f"<dc:title>{_text(title_of(order)[:LONGEST_PROPERTY])}</dc:title>"
        f"<dc:subject>{_text(subtitle_of(order)[:LONGEST_PROPERTY])}</dc:subject>"
        f"<dc:creator>Efir</dc:creator><dc:language>{locale}</dc:language>"
        f'<dcterms:created xsi:type="dcterms:W3CDTF">{now}</dcterms:created>'
        f'<dcterms:modified xsi:type="dcterms:W3CDTF">{now}</dcterms:modified></cp:coreProperties>'
    )


def _relationships(targets: Mapping[str, str]) -> str:
    listed = (f'<Relationship Id="{Path(to).stem}" Type="{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(listed)}</Relationships>'


def _content_types() -> str:
    family = "application/vnd.openxmlformats"
    kinds = {"document": "document.main", "styles": "styles", "settings": "settings", "footer": "footer"}
    overrides = (
        f'<Override PartName="/word/{name}.xml" ContentType="{family}-officedocument.wordprocessingml.{kind}+xml"/>'
        for name, kind in kinds.items()
    )
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{family}-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/docProps/core.xml" ContentType="{family}-package.core-properties+xml"/>'
        f"{''.join(overrides)}</Types>"
    )
