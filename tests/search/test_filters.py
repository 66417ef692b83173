import json


def test_a_page_must_meet_every_filter(cli, write):
    pages = {"sea/red.md": "red", "sea/blue.md": "blue", "lake/red.md": "red"}
    write(
        {
            path: f"---\ncolour: {colour}\n---\nThe kayak of {path} is rinsed."
            for path, colour in pages.items()
        }
    )
    at_sea = {"column": "path", "operator": "prefix", "value": "sea/"}
    red = {"column": "colour", "operator": "eq", "value": "red"}

    def found(*filters):
        passages = cli("search", "kayak", "--json", "--filters", json.dumps(filters)).json["passages"]
        return {passage["path"] for passage in passages}

    assert found(at_sea) == {"sea/red.md", "sea/blue.md"}
    assert found(red) == {"sea/red.md", "lake/red.md"}
    assert found(at_sea, red) == {"sea/red.md"}
