"""The `bco` command."""

import signal
import sys

from bco import _bco


def main() -> None:
    """Run the command on this process's arguments, and exit with its status."""
    # Python's own handler would hold Ctrl-C back until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_bco.main(["bco", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
