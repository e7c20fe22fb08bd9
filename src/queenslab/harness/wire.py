"""Messages between a supervisor and its worker: pickles, each after its length."""

import pickle
import struct
from collections.abc import Iterator
from typing import IO, Any

_LENGTH = struct.Struct("<Q")

# The supervisor asks:
DESCRIBE = "describe"  # spec
WARM_UP = "warm up"  # spec
RUN = "run"  # spec, conditions, plugins, and a source and seed for each run
GO_ON = "go on"  # after WARMED, once the worker's idle memory is measured
# The worker tells:
NOTICE = "notice"  # text for the user
REFUSED = "refused"  # why the solver cannot be used, or the run cannot be made
READY = "ready"  # the solver's description, the worker's process id
STARTED = "started"  # the monotonic clock, the CPU clock, the harness's own memory, what was drawn
PROGRESS = "progress"  # the share of the search that is done
FOUND = "found"  # a checked solution of a listing
WARMING = "warming"  # the run is abandoned for a late warm-up
WARMED = "warmed"  # and will start afresh
ANSWERED = "answered"  # with something whose check or whose journey could pass the limits
FINISHED = "finished"  # the outcome's fields, or why the solver declines
PAUSED = "paused"  # whether the worker is fit for more
# On standard error, the worker parts one run's words from the last one's:
NEW_RUN = b"\0"


def send(stream: IO[bytes], *message: Any, flush: bool = True) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    stream.write(_LENGTH.pack(len(data)) + data)
    if flush:
        stream.flush()


def receive(stream: IO[bytes]) -> Iterator[tuple[Any, ...]]:
    """Wait for each message in turn, until the stream ends."""
    while header := stream.read(_LENGTH.size):
        yield pickle.loads(stream.read(_LENGTH.unpack(header)[0]))


def take_whole(buffer: bytearray) -> list[tuple[Any, ...]]:
    """Remove the messages that have arrived in full from a buffer."""
    messages = []
    start = 0
    while (body := start + _LENGTH.size) <= len(buffer):
        end = body + _LENGTH.unpack_from(buffer, start)[0]
        if end > len(buffer):
            break
        messages.append(pickle.loads(buffer[body:end]))
        start = end
    del buffer[:start]
    return messages
