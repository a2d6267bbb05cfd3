"""The fields at the start of a VRS record, which its stream describes in JSON.

Fields of fixed size come first, then an offset and a length for each of the others, then their bytes.
"""

import json
import re
from typing import Any

import numpy as np

SCALARS = {"Bool": "?", "char": "S1", "float": "<f4", "double": "<f8"}


class RecordLayout:
    def __init__(self, description: str) -> None:
        pieces = json.loads(description)["data_layout"]
        fixed: Any = {
            piece["name"]: (_type_of(piece), piece["offset"]) for piece in pieces if "offset" in piece
        }
        self.fixed: np.dtype[np.void] = np.dtype(fixed)
        self._varying = sorted((piece for piece in pieces if "index" in piece), key=lambda one: one["index"])

    def read(self, record: bytes) -> tuple[dict[str, Any], bytes]:
        """The fields, and the rest of the record: a picture, or sound."""
        values = dict(zip(self.fixed.names or (), np.frombuffer(record, self.fixed, 1).item(), strict=True))
        spans = np.frombuffer(record, "<u4", 2 * len(self._varying), self.fixed.itemsize).reshape(-1, 2)
        start = self.fixed.itemsize + spans.nbytes
        for piece, (offset, length) in zip(self._varying, spans.tolist(), strict=True):
            content = record[start + offset : start + offset + length]
            if piece["type"] == "DataPieceString":
                values[piece["name"]] = content.decode(errors="replace")
            elif re.fullmatch(r"DataPieceVector<(?!string).*", piece["type"]):
                values[piece["name"]] = np.frombuffer(content, _type_of(piece))
        return values, record[start + int(spans[:, 1].sum()) :]


def _type_of(piece: dict[str, Any]) -> np.dtype[Any]:
    name, shape = (
        piece["type"].partition("<")[2].removesuffix(">"),
        [piece["size"]] if "size" in piece else [],
    )
    if block := re.fullmatch(r"(Point|Matrix)(\d)D([dfi])", name):
        name, shape = block[3], shape + [int(block[2])] * (1 if block[1] == "Point" else 2)
    return np.dtype((SCALARS.get(name, name.removesuffix("_t")), tuple(shape)))
