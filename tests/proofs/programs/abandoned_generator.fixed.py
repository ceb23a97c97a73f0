import threading

ROUTES_LOCK = threading.Lock()
routes = ["north", "south"]


def each_route():
    with ROUTES_LOCK:
        snapshot = list(routes)
    yield from snapshot


def add(route):
    with ROUTES_LOCK:
        routes.append(route)


cursor = each_route()
next(cursor)
print("waiting")
add("east")
print("added")
