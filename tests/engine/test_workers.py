import threading
import time

from folkways.engine.workers import Workers


def test_closing_lets_the_calls_under_way_end():
    started = threading.Semaphore(0)
    ended = []

    def call(work):
        started.release()
        time.sleep(0.05)
        ended.append(work)

    workers = Workers(call, 4)
    for work in range(4):
        workers.start(work)
    assert all(started.acquire(timeout=60) for _ in range(4))
    workers.close()
    assert sorted(ended) == [0, 1, 2, 3]
