"""Spoken to written form: accuracy on the number sets, false changes and a round trip on the text sets, and speed.

python -m benchmarks.numbers SHARED [--splits dev test] [--verbose]
"""

import argparse
import csv
import json
import lzma
import re
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path

import pymorphy3
from num2words import num2words

from efir.postprocessor.written import normalize

SCALES = {"тис": 10**3, "тыс": 10**3, "мільйон": 10**6, "миллион": 10**6, "млн": 10**6}
SCALES |= {"мільярд": 10**9, "миллиард": 10**9, "млрд": 10**9}
ROMAN = {"I": 1, "V": 5, "X": 10}
# The dictionaries do not tag compounds, scale words or digits as numerals.
NUMBER_STEMS = re.compile(
    r"\d|дцят|дцат|десят|сорок|дев.?яност|т[иы]сяч|м[іи]л.{1,2}(он|[ая]рд)|сот(и|лет|р[іу]|кил|мет)"
    r"|^сто(річ|мет|руб|відс|проц|кіло|денн|днев|град|пудов|дол|лит|літр)|(відсотков|процентн)"
)
ORDINALS = {code: {num2words(n, lang=code, to="ordinal") for n in range(1, 1000)} for code in ("uk", "ru")}
MONTHS = {
    "uk": "січня|лютого|березня|квітня|травня|червня|липня|серпня|вересня|жовтня|листопада|грудня",
    "ru": "января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря",
}
YEAR_CASES = {"року": "gent", "році": "loct", "рік": "nomn", "года": "gent", "году": "loct", "год": "nomn"}
PERCENT = {"uk": "відсотків", "ru": "процентов"}


@cache
def analyzer(language: str) -> pymorphy3.MorphAnalyzer:
    return pymorphy3.MorphAnalyzer(lang=language)


def cases(shared: Path, name: str) -> list[dict[str, str]]:
    with (shared / f"data/numbers/{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def values(text: str) -> set[Decimal]:
    """What a text says in digits, with a scale word multiplied in."""
    found = re.findall(rf"(\d+(?:[.,]\d+)?)(?: ({'|'.join(SCALES)}))?", text.replace("\xa0", ""))
    return {Decimal(digits.replace(",", ".")) * SCALES.get(scale, 1) for digits, scale in found}


def verdict(written: str, reference: str) -> str:
    """Right, words or wrong. The reference may split or join digits in another way: 12.12.2006, 0671234567."""
    ours, theirs = values(written), values(reference) | {Decimal(run) for run in re.findall(r"\d+", reference)}
    for numeral in re.findall(r"\b[IVX]+\b", reference):
        digits = [ROMAN[letter] for letter in numeral]
        theirs.add(Decimal(sum(-a if a < b else a for a, b in zip(digits, [*digits[1:], 0], strict=True))))
    if "00:00" in reference:
        theirs.add(Decimal(12))  # midnight
    if not ours:
        return "words"
    return "right" if ours <= theirs or re.sub(r"\D", "", written) == re.sub(r"\D", "", reference) else "wrong"


def sentences(path: Path) -> Iterator[str]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            yield from re.split(r"(?<=[.?!…])\s+(?=\W*[А-ЯІЇЄҐA-Z])|\n", json.loads(line)["text"])


def has_number(sentence: str, language: str) -> bool:
    """By a dictionary and a list of stems, neither of which the grammar uses."""
    ordinals = ORDINALS[language]
    for word in re.findall(r"[\w']+", re.sub("[’ʼ‘]", "'", sentence.lower().replace("\u0301", ""))):
        parses = analyzer(language).parse(word)
        if NUMBER_STEMS.search(word) or any("NUMR" in str(each.tag) or each.normal_form in ordinals for each in parses):
            return True
    return False


def ordinal(value: int, case: str, language: str) -> str:
    *head, last = num2words(value, lang=language, to="ordinal").split()
    forms = (parse.inflect({case, "masc"}) for parse in analyzer(language).parse(last) if "ADJF" in str(parse.tag))
    return " ".join([*head, next((form.word for form in forms if form), last)])


def spelled(sentence: str, language: str) -> str:
    """With its days, years, percentages and integers from 10 to 9999 in words."""

    def spell(match: re.Match[str]) -> str:
        value, following = int(match[1]), match[3] or ""
        if match[2]:
            return f"{num2words(value, lang=language)} {PERCENT[language]}"
        if re.fullmatch(MONTHS[language], following) and 1 <= value <= 31:
            return ordinal(value, "gent", language)
        if following in YEAR_CASES and value > 1000:
            return ordinal(value, YEAR_CASES[following], language)
        return num2words(value, lang=language) if value >= 10 and value % 1000 else match[0]

    return re.sub(r"(?<!\S)(?<![\d№]\s)([1-9]\d{0,3})(?:(%)(?=\s)|(?= ([^\W\d]+)))", spell, sentence)


def report_sets(shared: Path, verbose: bool) -> None:
    house = cases(shared, "house-style-uk")
    right = sum(normalize(case["spoken"], "uk").replace("\xa0", " ") == case["written"] for case in house)
    print(f"house-style-uk: {right} of {len(house)} exact")
    for language in ("uk", "ru"):
        counts: Counter[str] = Counter()
        for case in cases(shared, f"outside-{language}"):
            written = normalize(case["spoken"], language)
            counts[found := verdict(written, case["written"])] += 1
            if verbose and found == "wrong":
                print(f"  {case['spoken']} → {written}, not {case['written']}")
        print(f"outside-{language}: {counts['right']} right, {counts['words']} in words, {counts['wrong']} wrong")


def report_texts(paths: list[Path], verbose: bool) -> None:
    counts: Counter[str] = Counter()
    seconds = 0.0
    for path in paths:
        language, texts = "ru" if path.name.startswith("ru") else "uk", list(sentences(path))
        started = time.process_time()
        results = [normalize(text, language) for text in texts]
        seconds += time.process_time() - started
        for text, written in zip(texts, results, strict=True):
            found = {"sentences": 1, "words": len(text.split())}
            if written != text:
                found |= {"changed": 1, "changed without a number": not has_number(text, language)}
                found["changed again"] = normalize(written, language) != written
            elif not path.name.startswith("en") and (spoken := spelled(text, language)) != text:
                written = normalize(spoken, language)
                lost, invented = written != text, not values(written) <= values(text)
                found |= {"round trips": 1, "not restored": lost, "with a new value": invented}
            counts.update(found)
            if verbose and (faults := [fault for fault, count in found.items() if count is True]):
                print(f"  {faults}: {text} → {written}")
    for name, count in counts.items():
        print(f"{name}: {count:,}")
    print(f"words a second: {counts['words'] / seconds:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--splits", nargs="+", default=["dev", "test"])
    parser.add_argument("--verbose", action="store_true", help="print each fault")
    arguments = parser.parse_args()
    report_sets(arguments.shared, arguments.verbose)
    folder = arguments.shared / "data/text"
    report_texts(
        [path for split in arguments.splits for path in sorted(folder.glob(f"*.{split}.*"))], arguments.verbose
    )


if __name__ == "__main__":
    main()
