"""The embedding models: a module for each. docs/languages.md says how to add one."""

from orgbrief.search.embedding.models.granite import GRANITE
from orgbrief.search.embedding.models.minilm import MINILM

MODELS = {model.name: model for model in (MINILM, GRANITE)}
FOR_ENGLISH, FOR_ANY_LANGUAGE = MINILM, GRANITE
