"""Tells the commands that decide nothing: looking around, running tests, building what is there."""

from __future__ import annotations

from orgbrief.rules.command import Command, word_set

SHOWING_FILES = word_set("cat head tail less more bat nl sed type get-content gc")
_LOOKING = SHOWING_FILES | word_set(
    "ls ll dir tree pwd cd pushd popd find fd grep egrep fgrep rg ag ack wc sort uniq cut tr awk jq yq diff "
    "cmp comm column paste stat file du df which where whereis whoami id uname hostname date printenv ps top "
    "lsof netstat ss free uptime history man echo printf tee sleep wait true false test [ [[ for case esac "
    "read set export source . exit mkdir touch basename dirname realpath readlink xxd od hexdump strings "
    "md5sum sha256sum shasum seq clear ping dig nslookup get-childitem get-location set-location "
    "select-string select-object test-path write-output orgbrief"
)
_MOVING_FILES = word_set("cp mv rm rmdir ln kill")
_CHECKING = word_set(
    "pytest unittest tox nox jest vitest mocha ava karma rspec cucumber phpunit pest bats ctest gotestsum "
    "mypy pyright tsc ruff flake8 pylint black isort eslint prettier stylelint rubocop standardrb gofmt "
    "golangci-lint shellcheck"
)
_INTERPRETERS = word_set("python python3 py node ruby perl php deno sh bash zsh")
_BUILDERS = word_set("make just npm pnpm yarn bun bundle cargo go dotnet mvn mvnw gradle gradlew uv")
_CONTAINERS = word_set("docker docker-compose podman kubectl")
_BUILDING = word_set("build compile clean start dev run install i ci sync restore verify package")
_LOOKING_VERBS = word_set(
    "test tests spec check lint vet clippy fmt format typecheck validate status diff log logs show list ls "
    "view get describe inspect info ps images version help search outdated freeze why"
)
_ADDING_VERBS = word_set("add install new create generate")
_GIT_LOOKING = word_set(
    "add blame grep fetch stash reflog shortlog rev-parse rev-list ls-files ls-tree ls-remote cat-file "
    "merge-base check-ignore"
)
_GIT_LISTS_WHEN_BARE = word_set("branch tag remote")
_GIT_OPTIONS_WITH_VALUES = ("-C", "-c")


def is_routine(command: Command) -> bool:
    """`command` is unwrapped."""
    program, operands = command.program, command.operands
    if not program or program in _LOOKING or program in _MOVING_FILES or program in _CHECKING:
        return True
    if "--version" in command.words or "--help" in command.words or command.words[1:] in (["-v"], ["-V"]):
        return True
    if program == "git":
        return _git_only_looks(command.words[1:])
    if program in _INTERPRETERS and len(operands) <= 1:
        return True  # a script that is there already
    if program in _BUILDERS and all(word in _BUILDING or word.startswith(".") for word in operands):
        return True
    if program in _CONTAINERS and {"exec", "run"} & {*operands[:2]}:
        return _runs_a_check(operands)
    if program in ("gradle", "gradlew"):  # as in :app:testDebugUnitTest
        return any(task.rpartition(":")[2].startswith(("test", "lint", "check")) for task in operands)
    if program == "go" and operands[:1] == ["get"]:
        return False
    # As in `npm run test:unit`, `kubectl get pods`, `gh pr view` and `./run-tests.sh`.
    if operands and operands[0] in _ADDING_VERBS:
        return False
    return any(map(_only_looks, [program.partition(".")[0], *operands[:2]]))


def _runs_a_check(operands: list[str]) -> bool:
    """As in `docker compose exec web pytest`. Where the inner command starts is not known."""
    return operands[-1] == "test" or not _CHECKING.isdisjoint(operands)


def _only_looks(word: str) -> bool:
    if word.partition(":")[0] in _LOOKING_VERBS or word.startswith(("describe-", "list-")):
        return True
    parts = word.replace(":", "-").replace("_", "-").split("-")
    return parts[-1] in ("test", "tests")


def _git_only_looks(words: list[str]) -> bool:
    operands = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in _GIT_OPTIONS_WITH_VALUES
    ]
    if not operands or operands[0] in _GIT_LOOKING or operands[0] in _LOOKING_VERBS:
        return True
    if operands[0] == "config":
        return len(operands) <= 2
    return operands[0] in _GIT_LISTS_WHEN_BARE and len(operands) == 1
