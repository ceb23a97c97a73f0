from tenacity import retry, stop_after_attempt

import gateway


@retry(stop=stop_after_attempt(5))
def charge_all(order_ids):
    return [gateway.charge(order_id) for order_id in order_ids]


try:
    print(*charge_all([7]))
except ConnectionError as error:
    print(error)
