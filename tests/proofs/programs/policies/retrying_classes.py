from contextlib import suppress

from retrying import retry

import gateway


@retry(retry_on_exception=(ConnectionError,), stop_max_attempt_number=2)
def charge():
    gateway.charge(7)


with suppress(ConnectionError):
    charge()
