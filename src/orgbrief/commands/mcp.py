"""Serve org_overview, org_list, org_read, org_search and org_relations over stdio, until stdin closes."""

import gc
from argparse import ArgumentParser, Namespace

from orgbrief.hooks.hosts import HOSTS


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--host", choices=HOSTS, help="the assistant that starts the server")


def run(options: Namespace) -> None:
    gc.disable()  # the SDK's import makes no garbage, and hosts wait for it
    from orgbrief.server.serve import serve

    gc.freeze()
    gc.enable()
    serve(options.org, options.host)
