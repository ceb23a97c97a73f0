import multiprocessing
import threading

INDEX_LOCK = threading.Lock()


def compact():
    print("waiting")
    with INDEX_LOCK:
        print("compacted")


def rebuild():
    child = multiprocessing.get_context("fork").Process(target=compact)
    with INDEX_LOCK:
        child.start()  # expect: LRT304
    child.join()


rebuild()
