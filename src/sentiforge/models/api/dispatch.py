"""Keeps a fixed number of requests in flight, in an order that suits prefix caches."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from threading import Event, Thread

from sentiforge.models.api.sizes import estimated_tokens
from sentiforge.models.base import Reply, Request

# OpenAI caches from 1,024 tokens. Half of that allows for a low estimate.
LONG_CONTEXT = 512


def dispatch(
    requests: Sequence[Request],
    ask: Callable[[Request, Event], Reply | None],
    concurrency: int,
) -> Generator[Reply, None, None]:
    """`ask` gives None if it gave up because the event was set. Its first error ends the run."""
    ready: deque[Request] = deque()
    held: dict[str, list[Request]] = {}
    for request in requests:
        if request.context in held:
            held[request.context].append(request)
        else:
            ready.append(request)
            if estimated_tokens(request.context) >= LONG_CONTEXT:
                held[request.context] = []

    stop = Event()
    results: SimpleQueue[tuple[Request, Reply | Exception | None]] = SimpleQueue()

    def work(request: Request) -> None:
        try:
            results.put((request, ask(request, stop)))
        except Exception as error:
            stop.set()
            results.put((request, error))

    in_flight = 0
    errors: list[Exception] = []
    try:
        while True:
            # A slot is refilled only once its reply was taken, which bounds what a kill loses.
            while ready and in_flight < concurrency and not stop.is_set():
                # A pool's threads are joined at exit, so Ctrl-C would wait for the server.
                Thread(target=work, args=(ready.popleft(),), daemon=True).start()
                in_flight += 1
            if not in_flight:
                break
            request, result = results.get()
            in_flight -= 1
            # To the front, while the cache still holds their context.
            ready.extendleft(reversed(held.pop(request.context, [])))
            if isinstance(result, Exception):
                errors.append(result)
            elif result is not None:
                yield result
    finally:
        stop.set()
    if errors:
        raise errors[0]
