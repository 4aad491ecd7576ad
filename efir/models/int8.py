"""How large an int8 weight this processor can multiply exactly."""

import numpy as np

from efir.models.session import Session

PORTABLE_WEIGHT_LIMIT = 63  # exact on every processor

# MatMulInteger(a: uint8, b: int8) -> y, serialised: the onnx package is slow to import.
_PROBE = bytes.fromhex(
    "08093a3e0a180a01610a0162120179220d4d61744d756c496e74656765721201705a090a016112040a0208025a090a016212"
    "040a02080362090a017912040a02080642040a001011"
)


def exact_weight_limit() -> int:
    """127, or 63 on x86 without VNNI, where two products are added in 16 bits and the sum saturates."""
    (sums,) = Session(_PROBE)(a=np.full((8, 64), 255, np.uint8), b=np.full((64, 16), 127, np.int8))
    return 127 if np.all(sums == 64 * 255 * 127) else PORTABLE_WEIGHT_LIMIT
