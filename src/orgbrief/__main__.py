"""The `orgbrief` command."""

import gc
import os
import sys


def main() -> None:
    gc.set_threshold(50_000, 20, 50)  # imports and parsing make many objects and few cycles
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from orgbrief.hosts.entry import run_hook

        run_hook(arguments[1:])
    from orgbrief.commands import run

    os._exit(run(arguments))  # all is flushed, and tearing the interpreter down would only take time


if __name__ == "__main__":
    main()
