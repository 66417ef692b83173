"""Writes a lock for the developers, and from its versions one for each group of packages. It needs uv."""

import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
GROUPS = PROJECT["tool"]["orgbrief"]["groups"]
# A group that is only ever used together with another shares its packages.
ADDS_TO = {"multilingual": "model"}
# The hub's client downloads over plain HTTPS without it.
UNWANTED = ["hf-xet"]
# A lock has one version of a package for all platforms, unless the requirements differ by platform.
NEWEST_ELSEWHERE = ["cryptography>=49; sys_platform != 'darwin' or platform_machine != 'x86_64'"]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def names_in(lock: str) -> list[str]:
    return re.findall(r"^([\w.-]+)==", Path(f"locks/{lock}.txt").read_text(encoding="utf-8"), re.MULTILINE)


def write_lock(name: str, requirements: list[str], left_out: list[str], *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        excludes = Path(scratch, "excludes.txt")
        excludes.write_text("\n".join(left_out), encoding="utf-8")
        command = ["uv", "pip", "compile", "-", "--quiet", "--no-config", "--universal", "--no-annotate"]
        command += ["--python-version", "3.11", "--generate-hashes", "--excludes", str(excludes)]
        command += ["--custom-compile-command", "sh scripts/lock", "--output-file", f"locks/{name}.txt"]
        subprocess.run([*command, *options], input="\n".join(requirements), text=True, check=True)


def main() -> None:
    wanted = PROJECT["project"]["dependencies"] + NEWEST_ELSEWHERE
    write_lock("dev", wanted + PROJECT["dependency-groups"]["dev"], UNWANTED, *sys.argv[1:])

    same_versions = ("--constraints", "locks/dev.txt")
    grouped = {name for names in GROUPS.values() for name in names}
    write_lock("light", [each for each in wanted if name_of(each) not in grouped], UNWANTED, *same_versions)

    for group, names in GROUPS.items():
        requirements = [each for each in wanted if name_of(each) in names]
        already_there = names_in("light") + (names_in(ADDS_TO[group]) if group in ADDS_TO else [])
        write_lock(group, requirements, UNWANTED + already_there, *same_versions)


if __name__ == "__main__":
    main()
