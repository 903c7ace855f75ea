"""What differs between operating systems. Each function has an answer where its system call is missing."""

import os
import signal
import sys
from contextlib import suppress

try:
    import resource
except ImportError:
    resource = None  # type: ignore[assignment]

CAN_FORK = sys.platform == "linux"  # elsewhere, system libraries may crash in a forked child
ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def cores() -> int:
    """How many threads this process may run at once."""
    return os.process_cpu_count() or 1


def memory_size() -> int:
    """The bytes that this process may use: the least that the machine, its container and ulimit allow."""
    size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 1 << 40
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max", "rb") as cap:
        size = min(size, int(cap.read()))
    return size if (room := room_under_ulimit()) is None else min(size, room)


def room_under_ulimit() -> int | None:
    """The bytes left below `ulimit -v` and `ulimit -d`; None if neither is set, or outside Linux."""
    if memory_is_capped():
        with suppress(OSError), open("/proc/self/statm", "rb") as file:
            used = [int(pages) * resource.getpagesize() for pages in file.read().split()]
            left = [cap - taken for cap, taken in zip(_memory_caps(), (used[0], used[5])) if cap is not None]
            return max(0, min(left))
    return None


def memory_is_capped() -> bool:
    return any(cap is not None for cap in _memory_caps())


def _memory_caps() -> list[int | None]:
    if resource is None:
        return []
    caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [None if cap == resource.RLIM_INFINITY else cap for cap in caps]


def belongs_to_another_user(status: os.stat_result) -> bool:
    return hasattr(os, "getuid") and status.st_uid != os.getuid()


def signal_pipe() -> int | None:
    """A descriptor from which each signal's number can be read as it arrives, if the system offers one."""
    reader, writer = os.pipe()
    try:
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer)
    except OSError, ValueError:
        return None
    return reader


def end_for_closed_pipe() -> None:
    """Dies of SIGPIPE, as a shell expects. Returns where there is no such signal."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
