"""Parsing on several cores gives what one core gives, whatever becomes of the workers."""

import os
import subprocess
import sys
import textwrap
import threading

import pytest

from orgbrief.runtime.parallel import usable_cores

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="one process does all the work")

pytestmark = pytest.mark.usefixtures("command")  # it puts this checkout on the path of a new process


def printed_by(script):
    """In a process of its own, since the test runner may have threads."""
    start = "import os, time\nfrom orgbrief.runtime.parallel import parallel_map\nparent = os.getpid()\n"
    done = subprocess.run(
        [sys.executable, "-c", start + textwrap.dedent(script)], capture_output=True, text=True, timeout=60
    )
    assert not done.stderr
    return done.stdout.strip()


def test_work_is_shared_kept_in_order_and_leaves_no_process():
    script = """
        results = parallel_map(lambda n: (time.sleep(0.001), n, os.getpid()), range(600), 2)
        print([n for _, n, _ in results] == [*range(600)], len({pid for *_, pid in results}))
        try:
            os.wait()
        except ChildProcessError:
            print("none left")
    """
    assert printed_by(script) == "True 2\nnone left"


@pytest.mark.parametrize("fault", ["os._exit(1)", "1 / 0", "lambda: 'cannot be pickled'"])
def test_what_a_worker_fails_to_deliver_is_computed_again(fault):
    script = f"""
        def compute(n):
            time.sleep(0.02)
            return n if os.getpid() == parent else {fault}
        print(parallel_map(compute, range(5), 2))
    """
    assert printed_by(script) == "[0, 1, 2, 3, 4]"


def test_a_process_with_another_thread_does_not_fork():
    release = threading.Event()
    other = threading.Thread(target=release.wait)
    other.start()
    cores = usable_cores()
    release.set()
    other.join()
    assert cores == 1


def test_a_large_batch_gives_the_same_pages_on_any_number_of_cores(write, project):
    pages = {f"p{n}.md": f"# Pier {n}\n\n" + f"Berth {n} takes [barges](p1.md).\n\n" * 200 for n in range(40)}
    write(pages | {"pay.md": "---\nprivate: true\n---\nSalaries.", "odd.md": "a\0b"})
    paths = [*pages, "pay.md", "odd.md"]
    script = f"""
        from orgbrief.library import library, loader
        forks, results = [], []
        os.register_at_fork(before=lambda: forks.append(1))
        for cores in (1, 2):
            loader.usable_cores = lambda: cores
            results.append(library.open_library(None, {str(project)!r}).load({paths!r}))
        print(results[0] == results[1], len(forks), *(type(page).__name__ for page in results[1][-3:]))
    """
    assert printed_by(script) == "True 1 Page Withheld Unreadable"
