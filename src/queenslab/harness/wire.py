"""Messages between a supervisor and its worker: pickles, each after its length.

A message is a kind and its named fields, in plain data: objects pickle several times slower.
"""

import pickle
import struct
from collections.abc import Iterator
from dataclasses import fields
from operator import itemgetter
from typing import IO, Any

from queenslab.core.run import Outcome
from queenslab.core.solver import Status

_LENGTH = struct.Struct("<Q")
_OUTCOME = [field.name for field in fields(Outcome)]
_VALUES = itemgetter(*_OUTCOME)
_STATUSES = {status.value: status for status in Status}

Message = tuple[str, dict[str, Any]]

# The supervisor asks:
DESCRIBE = "describe"  # spec
WARM_UP = "warm up"  # spec
RUN = "run"  # order
GO_ON = "go on"  # after WARMED, once the worker's idle memory is measured
# The worker tells:
NOTICE = "notice"  # text: for the user
REFUSED = "refused"  # reason: why the solver cannot be used, or the run cannot be made
READY = "ready"  # solver: its description; process: the worker's id
STARTED = "started"  # the first fields of the supervisor's `_Running`
PROGRESS = "progress"  # share: of the search that is done
FOUND = "found"  # the fields of a `Found`
WARMING = "warming"  # the run is abandoned for a late warm-up
WARMED = "warmed"  # and will start afresh
ANSWERED = "answered"  # with something whose check or whose journey could pass the limits
FINISHED = "finished"  # outcome: `packed`
DECLINED = "declined"  # reason: why the solver sits the instance out
PAUSED = "paused"  # fit: whether the worker can take more
# On standard error, the worker parts one run's words from the last one's:
NEW_RUN = b"\0"


def packed(outcome: Outcome) -> Any:
    """An outcome in plain data. Both ends take the names from the class, so they are not sent."""
    return _VALUES(vars(outcome) | {"status": str(outcome.status)})


def unpacked(values: Any) -> Outcome:
    outcome = Outcome.of(zip(_OUTCOME, values, strict=True))
    vars(outcome)["status"] = _STATUSES[outcome.status]
    return outcome


def send(stream: IO[bytes], kind: str, /, *, flush: bool = True, **named: Any) -> None:
    data = pickle.dumps((kind, named), pickle.HIGHEST_PROTOCOL)
    stream.write(_LENGTH.pack(len(data)) + data)
    if flush:
        stream.flush()


def receive(stream: IO[bytes]) -> Iterator[Message]:
    """Wait for each message in turn, until the stream ends."""
    while header := stream.read(_LENGTH.size):
        yield pickle.loads(stream.read(_LENGTH.unpack(header)[0]))


def take_whole(buffer: bytearray) -> list[Message]:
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
