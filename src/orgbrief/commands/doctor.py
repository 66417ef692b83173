"""Say which folder is used and why, what is wrong, and how to mend it. Exit 1 on a fault."""

import os
from argparse import ArgumentParser, Namespace

from orgbrief.commands.common import add_json, print_json
from orgbrief.doctor.checks import FAULT, run_checks


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(options: Namespace) -> int:
    checks = list(run_checks(options.org, os.getcwd()))
    faults = sum(check.level == FAULT for check in checks)
    if options.json:
        print_json({"faults": faults, "checks": [check._asdict() for check in checks]})
    else:
        for check in checks:
            print(f"{check.level:5}  {check.topic:8}  {check.message}")
            if check.remedy:
                print(f"{'':17}{check.remedy}")
        print(f"{faults or 'No'} fault{'s' * (faults != 1)}.")
    return int(faults > 0)
