"""Runs one installed model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from evident.actors.planner.local_models.catalogue import GRAPH, MOST_TOKENS, TOKENIZER

_MOST_REMEMBERED = 8192
_THREADS = ThreadPoolExecutor(min(4, os.cpu_count() or 1))


class Encoder:
    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.truncation, tokenizer.padding = Truncation(MOST_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts are short, so each gets one thread.
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # On a CPU, the fused operator is slower.
        )
        # A scan searches again after it has rendered pages, and most candidates are the same.
        self._run_once = lru_cache(_MOST_REMEMBERED)(self._run)

    def embed(self, texts: Sequence[str], *, on_one_core: bool = False) -> list[bytes]:
        """Returns each text's vector, of length 1, as 16-bit floats."""
        vectors = (map if on_one_core else _THREADS.map)(self._run_once, texts)
        return [_normalize(vector).astype(np.float16).tobytes() for vector in vectors]

    def compare(self, question: str, texts: Sequence[str]) -> dict[str, float]:
        """Returns the cosine between the question's vector and each text's."""
        asked, *vectors = map(_normalize, _THREADS.map(self._run_once, [question, *texts]))
        return {text: round(float(asked @ v), 4) for text, v in zip(texts, vectors, strict=True)}

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """Returns how well each text answers the question, as a logit."""
        outputs = _THREADS.map(self._run_once, [(question, text) for text in texts])
        return [round(float(output[0]), 3) for output in outputs]

    def _run(self, text: str | tuple[str, str]) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text)
        inputs = {"ids": tokens.ids, "types": tokens.type_ids}
        [[output]] = self._session.run(
            None, {name: np.array([values], np.int64) for name, values in inputs.items()}
        )
        return np.array(output)


def _normalize(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector / np.float32(np.linalg.norm(vector))
