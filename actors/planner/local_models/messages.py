"""The requests that the planner passes on to the search models' process."""

from typing import ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.questions.records import ModelPair


class ModelChoice(Struct, frozen=True):
    pair: ModelPair
    folder: str  # in which the models are installed


class InstallModels(Request[None], frozen=True):
    """Downloads what the pair lacks. This is the only request that uses the network."""

    deadline: ClassVar[float] = 3600
    models: ModelChoice


class LoadModels(Request[None], frozen=True):
    """Loads the pair ahead of its first use."""

    deadline: ClassVar[float] = 300
    models: ModelChoice


class EmbedTexts(Request[list[bytes]], frozen=True):
    deadline: ClassVar[float] = 300
    models: ModelChoice
    texts: tuple[str, ...]
    on_one_core: bool = False  # This leaves the other cores free for more urgent work.


class CompareTexts(Request[dict[str, float]], frozen=True):
    """Replies with the cosine between the question's vector and each text's."""

    deadline: ClassVar[float] = 300
    models: ModelChoice
    question: str
    texts: tuple[str, ...]


class RerankTexts(Request[list[float]], frozen=True):
    """Replies with the reranker's logit for each text as an answer to the question."""

    deadline: ClassVar[float] = 300
    models: ModelChoice
    question: str
    texts: tuple[str, ...]
    closely: bool = False  # with the pair's close reranker


LocalModelRequest = InstallModels | LoadModels | EmbedTexts | CompareTexts | RerankTexts
