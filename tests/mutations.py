"""Valid inputs, spoiled in a few places."""

import json

from hypothesis import strategies as st

ODD_TEXTS = [
    "", " ", "\n", "\n\n", "\r", "\t", "\0", "\x1b", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff", "\u0301", "ʼ",
    "İ", "ſ", "٣", "²", "１", "0", "00", "99", "9" * 25, "9" * 4400, "1e999", "nan", "-", "—", ":", ".", ",", ";", "|",
    "*", "%", '"', "'", "«", "(", ")", "[", "<", ">", "&", "\\", "/", "😀", "я", "q",
]  # fmt: skip
ODD_VALUES = [
    *map(json.dumps, [*ODD_TEXTS, "\ud800", "S2", "Оля", "uk-" + "a" * 40, "24 лютого 2022", "25:00:00:00", "../a"]),
    "null", "true", "0", "-1", "0.0004", "0.5", "2", "21", "9e5", "1e30", "1e999", "NaN", "-Infinity", str(2**63),
    str(2**64), "9" * 400, "9" * 4400, "[]", "{}", "[[]]", '{"a": 1}', "[" * 600 + "]" * 600, "[" * 5000 + "]" * 5000,
]  # fmt: skip


@st.composite
def spoiled(draw, *samples, pieces=()):
    """With stretches cut out, doubled, or replaced by odd text or by one of `pieces`."""
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.sampled_from(range(len(text) + 1)))
        stop = start + draw(st.sampled_from([0, 0, 1, 2, 9]))
        text = text[:start] + draw(st.sampled_from([*ODD_TEXTS, *pieces, text[start:stop] * 2])) + text[stop:]
    return text


def places(value, path=()):
    """The path to every value in a JSON document."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(inner, (*path, key))


def with_value(document, path, value):
    """As text, since `value` may be what Python could not write."""
    inner = document = json.loads(json.dumps(document))
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = "@@"
    return json.dumps(document, ensure_ascii=False).replace('"@@"', value)


def spoiled_json(document):
    return st.builds(with_value, st.just(document), st.sampled_from([*places(document)]), st.sampled_from(ODD_VALUES))
