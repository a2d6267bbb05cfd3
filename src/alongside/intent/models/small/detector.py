"""OWL-ViT or OWLv2, which score each of their boxes against any names."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from alongside.errors import AlongsideError
from alongside.intent.huggingface.loading import (
    load_config,
    load_network,
    load_processor,
    torch,
    transformers,
)
from alongside.world.arrays import Floats


class Owl:
    def __init__(self, name: str) -> None:
        if load_config(name).model_type not in ("owlvit", "owlv2"):
            raise AlongsideError(f"{name} is neither OWL-ViT nor OWLv2. Name one of those as --detector.")
        self._name, self._processor = name, load_processor(name)
        self._queries: dict[tuple[str, ...], Any] = {}

    @cached_property
    def _network(self) -> Any:
        return load_network(transformers.AutoModelForZeroShotObjectDetection, self._name, "cpu")

    def __call__(self, pixels: NDArray[np.uint8], nouns: tuple[str, ...]) -> tuple[Floats, Floats]:
        network = self._network
        with torch.inference_mode():
            if nouns not in self._queries:  # hundreds of them take longer than a picture
                self._queries[nouns] = self._embedded(nouns)
            picture = self._processor(images=Image.fromarray(pixels), return_tensors="pt")["pixel_values"]
            grid = network.image_embedder(picture)[0]
            patches = grid.flatten(1, 2)
            logits = network.class_predictor(patches, self._queries[nouns])[0]
            boxes = network.box_predictor(patches, grid)
        return boxes[0].double().numpy(), torch.nn.functional.logsigmoid(logits[0]).double().numpy()

    def _embedded(self, nouns: tuple[str, ...]) -> Any:
        texts = [f"a photo of a {noun.replace('_', ' ')}" for noun in nouns]
        length = self._network.config.text_config.max_position_embeddings
        tokens = self._processor.tokenizer(
            texts, padding="max_length", truncation=True, max_length=length, return_tensors="pt"
        )
        return (
            getattr(self._network, self._network.config.model_type)
            .get_text_features(**tokens)
            .pooler_output[None]
        )
