import trio


async def serve(drained: trio.Event):
    try:
        await trio.sleep_forever()
    finally:
        with trio.move_on_after(0.5, shield=True):
            print("waiting")
            await drained.wait()


async def main():
    with trio.move_on_after(0.1):
        await serve(trio.Event())
    print("cancelled")


trio.run(main)
