"""Answer a host's hook: its JSON on stdin, ours on stdout. The exit code is always 0."""

from argparse import ArgumentParser, Namespace

from orgbrief.hosts.adapters import HOSTS, Claude, Host
from orgbrief.hosts.entry import run_hook


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("event", choices=Host.event_names)
    parser.add_argument("--host", choices=HOSTS, default=Claude.name, help="default: %(default)s")


def run(options: Namespace) -> None:
    run_hook([options.event, "--host", options.host, "--org", options.org or ""])
