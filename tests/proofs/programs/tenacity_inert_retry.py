from tenacity import retry, stop_after_attempt

import gateway


@retry(stop=stop_after_attempt(5))  # expect: LRT105
def charge_all(order_ids):
    for order_id in order_ids:
        yield gateway.charge(order_id)


try:
    print(*charge_all([7]))
except ConnectionError as error:
    print(error)
