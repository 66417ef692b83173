"""Times the plugin on one folder, through each interface, beside bare processes that do the least."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from itertools import count, cycle, islice
from pathlib import Path

from timing import Job, Server, in_turns, run

PLUGIN = Path(__file__).parents[1]
ORGBRIEF = ["sh", str(PLUGIN / "hooks" / "orgbrief")]
HOOK_FILES = {
    "claude": "claude",
    "codex": "codex",
    "copilot": "copilot",
    "gemini": "hooks",
    "cursor": "cursor",
}
BARE_WALK = "import os\nfor top, _, names in os.walk('org'): [os.stat(f'{top}/{name}') for name in names]"
BARE_MODEL = """import glob, os, numpy, onnxruntime, tokenizers
[model] = glob.glob(os.path.expanduser('~/.cache/orgbrief/models/*'))
tokenizer = tokenizers.Tokenizer.from_file(model + '/tokenizer.json').compile()
ids = numpy.array([tokenizer.encode('A line', padding=None).ids])
inputs = {'input_ids': ids, 'attention_mask': ids * 0 + 1, 'token_type_ids': ids * 0}
onnxruntime.InferenceSession(model + '/onnx/model_quantized.onnx').run(None, inputs)"""
AGENT = """import json, sys
print(json.dumps({'pages': [{'path': page['path']} for page in json.load(sys.stdin)['pages']]}))"""


class Bench:
    """A scratch home with the plugin's packages and the model in it."""

    def __init__(self, scratch):
        self.cache = scratch / "home" / ".cache" / "orgbrief"
        self.settings = scratch / "home" / ".config" / "orgbrief" / "settings.toml"
        self.settings.parent.mkdir(parents=True)
        roots = dict.fromkeys(
            ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "extensionPath"], str(PLUGIN)
        )
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("XDG_", "PYTHON", "ORGBRIEF_", "NODE_"))
        }
        self.environment = kept | roots | {"HOME": str(scratch / "home"), "ORGBRIEF_NO_BACKGROUND": "1"}
        subprocess.run(
            [*ORGBRIEF, "index"], env=self.environment, cwd=PLUGIN, check=True, capture_output=True
        )
        self.sessions = count()

    def measure(self, project, page, queries, rounds, calls):
        def each(jobs, times=rounds):
            return in_turns(jobs, times, self.environment, project)

        def hook(event, host="claude", expected="", **payload):
            def stdin():
                return json.dumps(
                    {
                        "cwd": str(project),
                        "workspace_roots": [str(project)],
                        "session_id": str(next(self.sessions)),
                        **payload,
                    }
                )

            return Job(["sh", "-c", _manifest_command(host, event)], stdin, expected=expected)

        def forget():
            for folder in ("orgs", "memos"):
                shutil.rmtree(self.cache / folder, ignore_errors=True)

        def edit():
            with (project / "org" / page).open("a", encoding="utf-8") as file:
                file.write(f"\nEdit number {next(self.sessions)}.\n")

        start, search = (
            hook("session-start", expected="Left out"),
            Job([*ORGBRIEF, "search", queries[0]], expected="["),
        )
        few = max(rounds // 3, 1)
        costs = each({"start, cold": start._replace(before=forget)}, few)
        self.settings.write_text("model = false")
        costs |= each({"search, cold, keywords": search._replace(before=forget)}, few)
        costs |= each({"search, keywords": search})
        self.settings.unlink()
        costs |= each({"index, cold": Job([*ORGBRIEF, "index"], before=forget)}, 1)
        quick = {
            "node -e 0": Job(["node", "-e", "0"]),
            "bare walk": Job([sys.executable, "-c", BARE_WALK]),
            "start": start,
            **{f"start, {host}": hook("session-start", host, "Left out") for host in [*HOOK_FILES][1:]},
            "subagent start": hook("subagent-start", expected="Left out"),
            "prompt, skipped": hook("prompt", prompt="ok"),
            "summary": Job([*ORGBRIEF, "summary"]),
        }
        costs |= each(quick, 3 * rounds)
        costs |= each(
            {
                "bare model": Job([sys.executable, "-c", BARE_MODEL]),
                "prompt": hook("prompt", prompt=queries[0], expected="Reference"),
                "search": search,
                "index": Job([*ORGBRIEF, "index"]),
                **{name: Job([*ORGBRIEF, name]) for name in ("list", "trace", "doctor")},
                **{name: Job([*ORGBRIEF, name, page]) for name in ("read", "relations")},
                "onboard --template": Job([*ORGBRIEF, "onboard", "--template"]),
                "onboard --answers": Job(
                    [*ORGBRIEF, "onboard", "--own", "--answers", "-"],
                    lambda: f'{{"name": "{next(self.sessions)}"}}',
                ),
                "use": Job([*ORGBRIEF, "use", "org"]),
                "bare SDK import": Job(
                    [sys.executable, "-c", "import mcp.server.lowlevel, mcp.server.stdio"]
                ),
            }
        )
        self.settings.unlink()
        costs |= self._server(project, page, queries, calls)
        costs |= each(
            {
                "start, after an edit": start._replace(before=edit),
                "search, after an edit": search._replace(before=edit),
            },
            few,
        )
        agent = shlex.join([sys.executable, "-S", "-c", AGENT])
        return costs | each({"enrich": Job([*ORGBRIEF, "enrich", "--agent", agent])}, 1)

    def bake_off(self, project, questions):
        return run(Job([*ORGBRIEF, "bakeoff", "--questions", questions]), self.environment, project)

    def _server(self, project, page, queries, calls):
        handshakes = []
        for number in range(5):
            server = Server([*ORGBRIEF, "mcp"], self.environment, project)
            handshakes.append(server.handshake)
            if number < 4:
                server.close()
        costs = {"MCP handshake": sorted(handshakes)[2]}
        costs["MCP search, first"] = server.median("org_search", [{"query": queries[0]}])
        for tool, arguments in (
            ("overview", {}),
            ("list", {}),
            ("read", {"path": page}),
            ("relations", {"path": page}),
        ):
            costs[f"MCP {tool}"] = server.median(f"org_{tool}", [arguments] * 15)
        for name, many in (("MCP search", 45), (f"MCP search, {calls:,} more", calls)):
            if many:
                costs[name] = server.median(
                    "org_search", ({"query": query} for query in islice(cycle(queries), many))
                )
        server.close()
        return costs


def _manifest_command(host, event):
    hooks = json.loads((PLUGIN / "hooks" / f"{HOOK_FILES[host]}.json").read_text())["hooks"]
    entries = (hook for [entry] in hooks.values() for hook in entry.get("hooks", [entry]))
    return next(
        command for hook in entries if f"hook {event} " in (command := hook.get("command") or hook["bash"])
    )
