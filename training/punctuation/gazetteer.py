"""Finds the words whose case no class describes, or which are always in capitals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from efir.punctuation.reading import Written
from training.punctuation.text import inner_forms

LEAST_USES, LEAST_SHARE = 3, 0.8
# Model-written: names heard on air that the training text lacks.
BRANDS = """
    iPhone iPad iMac iOS iTunes iCloud eBay macOS MacBook YouTube TikTok WhatsApp LinkedIn PayPal PlayStation PowerPoint
    SpaceX OpenAI ChatGPT GitHub JavaScript McDonald's FedEx AliExpress AirPods WordPress WikiLeaks DeepState Wi-Fi
    BBC CNN NASA NATO HIMARS ATACMS NASAMS GPS USB PDF SMS USAID UNESCO BMW IBM
""".split()
DECLINED = {
    "uk": {"ПриватБанк": "у а ом ові", "ТікТок": "у а ом", "МінТОТ": "", "БпЛА": "", "ТрО": "", "кВт": "", "МВт": ""},
    "ru": {"ПриватБанк": "у а ом е", "ТикТок": "у а ом е", "ВКонтакте": "", "кВт": "", "МВт": ""},
}


def found_forms(written: Sequence[Written]) -> dict[str, str]:
    uses = Counter(word.word for word in inner_forms(written))
    totals = Counter[str]()
    for form, count in uses.items():
        totals[form.lower()] += count
    return _by_lower_case(
        form
        for form, count in uses.items()
        if form[1:] != form[1:].lower()
        and count >= max(LEAST_USES, LEAST_SHARE * totals[form.lower()])
        # A form is written as it is even at a sentence's start, where only names such as iPhone may be.
        and (not form[0].islower() or form.isascii())
        and not (form.isupper() and sum(map(str.isalpha, form)) < 3 and not re.search(r"\d", form))
    )


def known_forms(language: str) -> dict[str, str]:
    stems = DECLINED.get(language, {})
    return _by_lower_case([*BRANDS, *(stem + end for stem, ends in stems.items() for end in ["", *ends.split()])])


def _by_lower_case(forms: Iterable[str]) -> dict[str, str]:
    return {form.lower(): form for form in sorted(forms)}
