"""The API back end's rate against a 500 ms loopback server, as a share of the ideal rate.

Usage: python measurements/api_throughput.py
"""

import multiprocessing
import sys
import time
from pathlib import Path

from sentiforge.models.api import ApiModel
from sentiforge.models.base import Request
from sentiforge.models.options import RunOptions

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from chat_server import ChatServer

DELAY, CONCURRENCY, ITEMS = 0.5, 32, 960


def respond(_body):
    time.sleep(DELAY)
    return "7"


def serve(urls):
    server = ChatServer(respond)
    urls.put(server.url)
    server.serve_forever()


def main():
    urls = multiprocessing.Queue()
    # In a process of its own, so that it does not share the client's interpreter lock.
    multiprocessing.Process(target=serve, args=(urls,), daemon=True).start()
    model = ApiModel("stand-in", RunOptions(base_url=urls.get(), concurrency=CONCURRENCY))
    list(model.answer([Request("import", "", "Loads the SDK.", 20)]))

    samples = [f"Sample {n}: " + "a fine meal, " * 2000 for n in range(CONCURRENCY)]
    for title, contexts in (("short prompts", [""]), ("32 contexts of 26 kB", samples)):
        requests = [
            Request(str(n), contexts[n * len(contexts) // ITEMS], f"Question {n}?", 20)
            for n in range(ITEMS)
        ]
        start = time.perf_counter()
        answered = sum(reply.outcome == "answered" for reply in model.answer(requests))
        rate = answered / (time.perf_counter() - start)
        print(f"{title}: {rate:.1f} replies a second, {rate * DELAY / CONCURRENCY:.1%} of ideal")


if __name__ == "__main__":
    main()
