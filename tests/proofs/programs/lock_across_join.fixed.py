import threading

INDEX_LOCK = threading.Lock()


def compact():
    with INDEX_LOCK:
        print("compacted")


def rebuild():
    worker = threading.Thread(target=compact)
    with INDEX_LOCK:
        worker.start()
        print("waiting")
    worker.join()


rebuild()
