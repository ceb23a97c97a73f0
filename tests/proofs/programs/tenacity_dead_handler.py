from tenacity import RetryError, retry, stop_after_attempt

import gateway


@retry(stop=stop_after_attempt(2), reraise=True)
def charge(order_id):
    return gateway.charge(order_id)


def check_out():
    try:
        return charge(7)
    except RetryError:  # expect: LRT106
        return "gave up"


try:
    print(check_out())
except ConnectionError as error:
    print(error)
