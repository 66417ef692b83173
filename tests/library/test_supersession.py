"""A record is marked when another says beyond doubt that it supersedes it."""

import pytest

OLD = "# 3. Row with oars\n\n## Status\n\nAccepted\n\n## Decision\n\nBoats are rowed."
MARK = "[superseded by adr/0009-sails.md]"


def records(status, header=""):
    new = f"---\n{header}\n---\n# 9. Sails\n\n## Status\n\n{status}\n\n## Decision\n\nBoats are sailed."
    return {"adr/0003-oars.md": OLD, "adr/0004-nets.md": "# 4. Nets\n\nKnot them.", "adr/0009-sails.md": new}


@pytest.mark.parametrize(
    ("status", "header", "marked"),
    [
        ("Accepted\n\nSupersedes [3. Row with oars](0003-oars.md)", "", 1),
        ("Accepted, supersedes ADR-0003.", "", 1),
        ("Accepted\n\n**Replaces:** ADR 3 and ADR 4", "", 2),
        ("Accepted", "supersedes: 3", 1),
        ("Accepted", "supersedes: [0003-oars.md, '[[0004-nets]]']", 2),
        ("Proposed\n\nSupersedes ADR 3", "", 0),
        ("Rejected", "supersedes: 3", 0),
        ("Accepted\n\nSupersedes ADR 3 in part", "", 0),
        ("Accepted\n\nPartly supersedes ADR 3", "", 0),
        ("Accepted\n\nSupersedes ADR 3\nfor dinghies", "", 0),
        ("Accepted\n\nSupersedes rule 4 of [ADR 3](0003-oars.md)", "", 0),
        ("Accepted\n\nSupersedes ADR 3.4", "", 0),
        ("Accepted\n\n~~Supersedes ADR 3~~", "", 0),
        ("Accepted\n\nSupersedes: none", "", 0),
    ],
)
def test_only_a_whole_claim_by_a_record_in_force_counts(cli, write, status, header, marked):
    write(records(status, header))
    listed = cli("list", "adr").out
    assert "0003-oars" in listed and listed.count(MARK) == marked


def test_the_mark_is_everywhere_and_goes_when_its_source_is_withheld(cli, write):
    calls = (["summary"], ["search", "boats rowed"], ["relations", "adr/0003-oars.md"])
    write(records("Accepted", "supersedes: 3"))
    assert all(MARK in cli(*call).out for call in calls)
    write({"adr/0009-sails.md": records("Accepted", "supersedes: 3\nprivate: true")["adr/0009-sails.md"]})
    for call in calls:
        said = cli(*call).out
        assert "oars" in said and "superseded" not in said and "sails" not in said
