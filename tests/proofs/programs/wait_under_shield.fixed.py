import trio


async def serve(stream: trio.SocketStream):
    try:
        await trio.sleep_forever()
    finally:
        with trio.move_on_after(0.5, shield=True):
            print("waiting")
            await stream.receive_some()


async def main():
    ours, _silent_peer = trio.socket.socketpair()
    with trio.move_on_after(0.1):
        await serve(trio.SocketStream(ours))
    print("cancelled")


trio.run(main)
