"""Runs a real command in a child process, with a fault injected before one of its steps.

A step is a write statement or a file operation. The children fork from a server process that has
imported the program already, which saves most of their run time.
"""

import itertools
import multiprocessing
import os
import signal
import sys

from balassa.cli.main import main
from balassa.core.database import Database

FILE_EVENTS = {"os.mkdir", "os.chmod", "os.rename", "shutil.rmtree"}


def start_loader(arguments, log_path, fault_step=0, fault=None):
    """Start the command. It calls `fault` before step `fault_step`, and logs to `log_path`."""
    context = multiprocessing.get_context("forkserver")
    prefixes = ("balassa.", "numpy.", "scipy.linalg", "pandas")
    context.set_forkserver_preload([name for name in [*sys.modules] if name.startswith(prefixes)])
    process = context.Process(target=_run_loader, args=(arguments, log_path, fault_step, fault))
    process.start()
    return process


def wait_for_parent(connection):
    connection.send("paused")
    connection.recv()


def _run_loader(arguments, log_path, fault_step, fault):
    sys.dont_write_bytecode = True  # That would add file operations.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    descriptor = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(descriptor, stream.fileno())
    step_numbers, execute_write = itertools.count(1), Database.execute_write

    def record_step(name):
        number = next(step_numbers)
        os.write(descriptor, f"\nstep {name}\n".encode())
        if number == fault_step:
            fault()

    def record_and_execute(*arguments, **parameters):
        record_step("write")
        execute_write(*arguments, **parameters)

    sys.addaudithook(lambda event, _: event in FILE_EVENTS and record_step(event))
    Database.execute_write = record_and_execute
    main(arguments)
