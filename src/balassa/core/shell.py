"""Formatting of commands for the user's shell."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable


def format_command(arguments: Iterable[object]) -> str:
    texts = [str(argument) for argument in arguments]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def get_program_arguments() -> list[str]:
    """Return the arguments that start Balassa in the user's shell, even if it is not on PATH."""
    if script := os.environ.get("BALASSA_RUN"):
        return [script, "balassa"]
    return ["balassa"] if shutil.which("balassa") else [sys.executable, "-m", "balassa"]
