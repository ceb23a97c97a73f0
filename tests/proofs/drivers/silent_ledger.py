"""A gRPC server that never answers. Prints its address, then a line for each call."""

import asyncio

import grpc


async def post(request, context):
    print("called")
    await asyncio.Future()


async def main():
    methods = {"Post": grpc.unary_unary_rpc_method_handler(post)}
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler("ledger.Ledger", methods)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(f"127.0.0.1:{port}")
    await server.wait_for_termination()


asyncio.run(main())
