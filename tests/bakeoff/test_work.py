"""`bakeoff --work`."""

import json

import pytest
from rules.handbook import DOCKERFILE, PAGES, PINNED, SUBJECT

from samples import generated

SHIP = {
    "prompt": "get it ready to ship",
    "step": {"tool": "write", "path": "Dockerfile", "content": DOCKERFILE},
    "file": "containers.md",
    "answer": PINNED,
}
UNRELATED = SHIP | {"file": "git.md", "answer": SUBJECT}
LOOKING = {"kind": "neutral", "step": {"tool": "shell", "command": "ls"}}
NOT_NEUTRAL = {"kind": "neutral", "step": SHIP["step"]}


@pytest.fixture
def work(cli, write, tmp_path, user_settings):
    user_settings("model = false")
    write(PAGES | generated(200, fields=1))

    def work(lines, *flags):
        (tmp_path / "work.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return cli("bakeoff", "--work", tmp_path / "work.jsonl", *flags)

    return work


def test_counts_what_the_real_hook_gives(work, hook):
    data = work([SHIP, UNRELATED, LOOKING, NOT_NEUTRAL], "--json").json
    assert [arm["delivered"]["count"] for arm in data["arms"].values()] == [0, 0, 1]
    assert (data["silence"]["count"], data["silence"]["of"]) == (1, 2)
    assert data["one_session"]["delivered"]["count"] == 1
    hook("session-start")
    real = hook("tool", tool_name="Write", tool_input={"file_path": "Dockerfile", "content": DOCKERFILE})
    size = len(real["hookSpecificOutput"]["additionalContext"].encode())
    assert data["tasks"][3]["bytes"]["step"] == size == data["one_session"]["bytes"]
    assert "did not arrive: 2" in work([SHIP, UNRELATED]).out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (SHIP | {"step": {"tool": "shell"}}, "needs a command"),
        (SHIP | {"step": {"tool": "fly", "path": "a"}}, "line 2: step"),
        ({"step": SHIP["step"]}, '"kind": "neutral"'),
        (SHIP | {"file": "gone.md"}, "line 2: gone.md does not exist"),
        (SHIP | {"answer": "no such words"}, "invalid"),
    ],
)
def test_bad_line_is_named(work, line, cause):
    result = work([SHIP, line])
    assert result.code == 1 and cause in result.err
