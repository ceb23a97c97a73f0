import time

from huey import MemoryHuey

huey = MemoryHuey()


@huey.task(timeout=0.1)
def dawdle():
    time.sleep(0.5)
    return "ran to its end"


result = dawdle()
huey.create_consumer(periodic=False).start()
print(result.get(blocking=True, max_delay=0.05))
