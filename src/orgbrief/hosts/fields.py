"""Reads a host's JSON, whose shape is never sure. pydantic would take longer to load than a hook may."""


def value_in(table: object, *keys: str) -> object:
    """What `keys` lead to in nested objects, or None where the shape is another."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def text_in(table: object, *keys: str) -> str:
    value = value_in(table, *keys)
    return value if isinstance(value, str) else ""


def message_text(content: object) -> str:
    """A message is a string, or a list of parts of which some have a `text`."""
    if isinstance(content, list):
        return "\n".join(filter(None, (text_in(part, "text") for part in content)))
    return content if isinstance(content, str) else ""
