"""A model as a config names it. Nothing here imports a learning library."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from leakworth.settings import Settings

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]*$"


class Recipe(Settings):
    """How the `cnn` is built and trained."""

    width: int = Field(32, ge=1, description="Channels in the first block; each later block doubles them.")
    dropout: float = Field(0.3, ge=0, lt=1)
    epochs: int = Field(10, ge=1)
    batch_size: int = Field(128, ge=2)
    learning_rate: float = Field(3e-3, gt=0)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"


class Model(Settings):
    """One model, trained with the same hyperparameters in both arms."""

    model: Literal["linear", "forest", "cnn"]
    name: str | None = Field(None, pattern=NAME_PATTERN, description="Tells two variants of a model apart.")
    params: dict[str, Any] = {}

    short_for = "model"

    @model_validator(mode="after")
    def _recipe_is_valid(self) -> Self:
        if self.is_network:
            Recipe.model_validate(self.params)
        return self

    @property
    def label(self) -> str:
        return self.name or self.model

    @property
    def is_network(self) -> bool:
        return self.model == "cnn"

    @property
    def module(self) -> str:
        """The module whose `Learner` fits this model."""
        return "leakworth.models.cnn" if self.is_network else "leakworth.models.tabular"
