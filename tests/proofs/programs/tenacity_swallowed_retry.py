from tenacity import retry, stop_after_attempt

import gateway


@retry(stop=stop_after_attempt(5))
def charge(order_id):
    try:
        return gateway.charge(order_id)
    except Exception:  # expect: LRT101
        pass


print(charge(7))
