"""Python uses the system's SQLite, which is 3.34 on RHEL 9 and Debian 11."""

import re
from pathlib import Path

import pytest

import orgbrief

NEWER_SYNTAX = re.compile(
    r"ON CONFLICT\W+DO UPDATE|\bRETURNING\b|\bMATERIALIZED\b|\bSTRICT\b|DROP COLUMN"
    r"|(?:RIGHT|FULL) (?:OUTER )?JOIN|IS (?:NOT )?DISTINCT FROM|\w ->> "
    r"|contentless_delete|secure-delete|\b(?:unixepoch|octet_length|string_agg)\("
)


@pytest.mark.parametrize(
    ("sql", "is_newer"),
    [("ON CONFLICT DO UPDATE SET day = 1", True), ("ON CONFLICT (key) DO UPDATE SET day = 1", False)],
)
def test_newer_syntax_is_recognised(sql, is_newer):
    assert bool(NEWER_SYNTAX.search(sql)) is is_newer


def test_no_statement_needs_a_later_sqlite():
    texts = {str(path): path.read_text("utf-8") for path in Path(orgbrief.__file__).parent.rglob("*.py")}
    with_sql = {name: text for name, text in texts.items() if "execute" in text}
    assert any("ON CONFLICT" in text for text in with_sql.values())
    assert {name: found[0] for name, text in with_sql.items() if (found := NEWER_SYNTAX.search(text))} == {}
