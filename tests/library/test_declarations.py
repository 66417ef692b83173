"""What a page says about the files and commands that it governs."""

import pytest

from orgbrief.library.declarations import read_declaration
from orgbrief.library.globs import literal_part, matches


def declared(**values):
    return read_declaration("page.md", {key: [value] for key, value in values.items()})


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("*.tsx", "src/app/Cart.TSX", "src/app/cart.ts"),
        ("**/*.ts,**/*.tsx", "cart.tsx", "cart.js"),
        ("*.ts *.tsx", "a/cart.tsx", "cart.js"),
        ("src/**/*.{ts, tsx}", "src/cart.tsx", "lib/cart.tsx"),
        ("*.{py}", "a.py", "a.pyc"),
        ("**/*.@(yml|yaml)", "ci/a.yaml", "ci/a.json"),
        ("src/**.py", "src/a/b/c.py", "lib/c.py"),
        ("./Makefile", "Makefile", "lib/Makefile"),
        ("Dockerfile", "services/api/Dockerfile", "services/api/Dockerfile.md"),
        ("db/migrations", "db/migrations/001.sql", "db/seeds/001.sql"),
        ("db\\migrations\\*.sql", "db/migrations/001.sql", "db/001.sql"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/home/page.tsx"),
        ("*.[ch]", "a.h", "a.o"),
        (".github/**", ".github/workflows/ci.yml", "github/ci.yml"),
        ("*.py, !tests/**", "src/a.py", "tests/a.py"),
        ("Team Notes/*.md", "Team Notes/a.md", "Notes/a.md"),
    ],
)
def test_glob_matches_as_its_writer_meant(glob, inside, outside):
    declaration, faults = declared(globs=glob)
    assert faults == []
    assert matches(declaration.patterns, inside)
    assert not matches(declaration.patterns, outside)
    assert any(literal_part(pattern) in inside.casefold() for pattern in declaration.patterns)


@pytest.mark.parametrize("key", ["applies_to", "paths", "globs", "applyto"])
def test_every_tools_key_is_read(key):
    assert declared(**{key: "*.py"})[0].patterns == ("*.py",)


@pytest.mark.parametrize(
    ("glob", "cause"),
    [
        ("*.{ts,tsx", "do not pair up"),
        ("src/[a.py", "do not pair up"),
        ("../other/*.py", "out of the project"),
        (r"^src/.*\.ts$", "regular expression"),
        ("All employees", "names no file"),
        ("!*.py", "only leaves files out"),
        ("{a,b}" * 20, "more than 200"),
        ("*a" * 30, "wildcards"),
    ],
)
def test_glob_that_cannot_match_is_a_fault_and_the_page_goes_to_the_brief(glob, cause):
    declaration, (fault,) = declared(applies_to=glob, required="yes")
    assert cause in fault.message
    assert declaration.belongs_in_brief


def test_broken_glob_leaves_the_others_in_force():
    declaration, faults = declared(applies_to="*.py, ../x", required="True")
    assert (declaration.patterns, declaration.belongs_in_brief, len(faults)) == (("*.py",), False, 1)


@pytest.mark.parametrize("written", ["git commit", "`git commit`", "Git commit *", "Bash(git commit:*)"])
def test_command_is_read_however_it_is_written(written):
    assert declared(commands=written)[0].commands == (("git", "commit"),)


def test_required_that_is_neither_true_nor_false_is_a_fault():
    declaration, (fault,) = declared(required="ture")
    assert not declaration.required
    assert "neither true nor false" in fault.message


def test_cursors_always_apply_puts_a_page_in_the_brief_and_holds_nothing():
    always, _ = declared(alwaysapply="true", globs="*.ts")
    assert (always.belongs_in_brief, always.required, always.patterns) == (True, False, ())
    by_glob, _ = declared(alwaysapply="false", globs="*.ts")
    assert (by_glob.belongs_in_brief, by_glob.patterns) == (False, ("*.ts",))
