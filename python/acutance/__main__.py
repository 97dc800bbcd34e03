"""The ``acutance`` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # As the Rust program does, to keep Mesa quiet where there is no desktop.
    os.environ.setdefault("NODEVICE_SELECT", "1")
    return _core.main(["acutance", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
