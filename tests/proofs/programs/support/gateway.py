"""A payment gateway that is down for its first two calls, and writes down each one."""

from pathlib import Path

CALLS = Path("calls.log")


def charge(order_id):
    with CALLS.open("a") as calls:
        calls.write(f"{order_id}\n")
    if len(CALLS.read_text().splitlines()) <= 2:
        raise ConnectionError("the gateway is down")
    return "receipt"
