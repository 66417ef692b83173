"""Narrows a search by path and front matter."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from orgbrief.errors import RefusedError
from orgbrief.library.catalog import Catalog
from orgbrief.pages.spelling import folded, header_key

HINT = (
    'filters must be a non-empty list: [{"column":"<path or front-matter key>",'
    '"operator":"<eq|ne|contains|prefix>","value":"<text>"}]. Or omit it.'
)


class Filter(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    column: Annotated[str, Field(min_length=1)]
    operator: Literal["eq", "ne", "contains", "prefix"]
    value: str | bool | int | float

    def holds(self, values: Sequence[str]) -> bool:
        """Letter case does not count. Of a list, one item is enough."""
        wanted, values = folded(str(self.value)), [*map(folded, values)]
        if self.operator in ("eq", "ne"):
            return (wanted in values) == (self.operator == "eq")
        return any(
            wanted in value if self.operator == "contains" else value.startswith(wanted) for value in values
        )


_FILTERS: TypeAdapter[list[Filter]] = TypeAdapter(Annotated[list[Filter], Field(min_length=1, max_length=50)])


def checked(filters: object) -> list[Filter]:
    """Anything malformed gets the one constant hint. Nothing is repaired."""
    try:
        return _FILTERS.validate_python(filters)
    except ValidationError:
        raise RefusedError("malformed filters", HINT) from None


def matching(catalog: Catalog, filters: Sequence[Filter]) -> set[str]:
    columns = [(header_key(rule.column), rule) for rule in filters]
    headers = catalog.headers() if any(column != "path" for column, _ in columns) else {}
    if any(column == "title" for column, _ in columns):
        for card in catalog.cards():
            headers[card.path].setdefault("title", [card.title])
    return {
        path
        for path in catalog.versions()
        if all(
            rule.holds([path] if column == "path" else headers[path].get(column, ()))
            for column, rule in columns
        )
    }
