"""Numbers in the house style.

`reading` adds numerals up. `decimals`, `times`, `years` and `telephones` join the numbers that belong together,
`dotted` reads digits with a dot, and `style` writes them. The words themselves are data, in `uk` and `ru`.
"""

from efir.postprocessor.numbers.style import written_numbers
from efir.postprocessor.numbers.vocabulary import month_of, value_of

__all__ = ["month_of", "value_of", "written_numbers"]
