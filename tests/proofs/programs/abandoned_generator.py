import threading

ROUTES_LOCK = threading.Lock()
routes = ["north", "south"]


def each_route():
    with ROUTES_LOCK:
        for route in routes:
            yield route  # expect: LRT302


def add(route):
    with ROUTES_LOCK:
        routes.append(route)


cursor = each_route()
next(cursor)
print("waiting")
add("east")
print("added")
