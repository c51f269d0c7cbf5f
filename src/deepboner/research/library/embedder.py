"""Texts as vectors, so that they can be compared by meaning."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from fastembed import TextEmbedding

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384

_WEIGHTS = "onnx/model_quantized.onnx"
_FILES = (_WEIGHTS, "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
# The model was trained on short passages, and reads no better for being given more.
_LONGEST_TEXT = 1200
_REGISTERING = threading.Lock()

Vectors = NDArray[np.float32]


class DownloadFailed(Exception):
    """The embedding model could not be fetched. The message says why."""


class Embedder:
    """Cheap to make, and meant to be shared. Every method blocks, and only `download` uses the network."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._model: TextEmbedding | None = None
        self._lock = threading.Lock()

    def available(self) -> bool:
        return self._model is not None or self._folder() is not None

    def download(self) -> None:
        """Fetch the model (23 MB) into the Hugging Face cache."""
        from huggingface_hub import hf_hub_download

        try:
            for name in _FILES:
                hf_hub_download(MODEL, name, cache_dir=self._cache)
        except OSError as error:
            raise DownloadFailed(f"{MODEL} could not be downloaded from Hugging Face.") from error

    def embed(self, texts: Sequence[str]) -> Vectors | None:
        """One unit vector a row, so that `a @ b.T` is cosine similarity. None if the model is not there."""
        with self._lock:
            if self._model is None and (folder := self._folder()):
                self._model = _load(folder)
        if self._model is None:
            return None
        # One at a time, since a quantised model's result would otherwise depend on the rest of the batch.
        rows = self._model.embed([text[:_LONGEST_TEXT] for text in texts], batch_size=1)
        return np.array(list(rows), dtype=np.float32).reshape(-1, DIMENSIONS)

    def _folder(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        paths = [try_to_load_from_cache(MODEL, name, cache_dir=self._cache) for name in _FILES]
        return Path(str(paths[-1])).parent if all(isinstance(path, str) for path in paths) else None


def _load(folder: Path) -> "TextEmbedding":
    # ONNX Runtime reports to its maker unless it is told not to before it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    with _REGISTERING:
        if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                MODEL,
                PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=MODEL),
                dim=DIMENSIONS,
                model_file=_WEIGHTS,
            )
    return TextEmbedding(MODEL, cache_dir=str(folder), specific_model_path=str(folder), threads=2)
