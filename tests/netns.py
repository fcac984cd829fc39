"""A network with nothing but loopback, for programs that bind every address or multicast."""

import ctypes
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

CLONE_NEWNET = 0x40000000


def _leave_network():
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "no network namespace can be made")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@contextmanager
def private_network(missing):
    """Gives `inside(function, *args, **kwargs)`, which calls the function in that network.

    A namespace belongs to a thread. Sockets, threads and processes that the function makes stay in
    it, and can be used from anywhere: `inside(subprocess.Popen, [...])`.
    """
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("ip"):
        missing("needs Linux, root and iproute2, for a network namespace")
    with ThreadPoolExecutor(1) as thread:

        def inside(function, *args, **kwargs):
            return thread.submit(function, *args, **kwargs).result()

        try:
            inside(_leave_network)
        except OSError as error:
            missing(str(error))
        yield inside
