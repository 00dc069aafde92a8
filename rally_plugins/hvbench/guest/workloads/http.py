"""A web server under concurrent requests on the loopback. Server and clients share one thread, and so one vCPU."""

from __future__ import annotations

import asyncio

from .. import data
from ..plan import Factors
from . import Job, require, with_defaults

_PAGE_BYTES = 4096
_REQUEST = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
_RESPONSE_HEADER = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n" % _PAGE_BYTES


def expand(factors: Factors) -> list[Factors]:
    """Return the case, with a validated number of `connections`."""
    case = with_defaults("http", factors, connections=100)
    require("number of http connections", case["connections"], (1, 2, 5, 10, 20, 50, 100, 200))
    return [case]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "request"


def prepare(case: Factors) -> Job:
    """Return a job that sends one request on every connection per step."""
    connection_count = int(case["connections"])
    page = bytes(data.get_chunk("text", 0, _PAGE_BYTES))
    loop = asyncio.new_event_loop()
    # The server's tasks never end, and asyncio would log each at exit. The clients check every reply.
    loop.set_exception_handler(lambda *_: None)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while (await reader.readuntil(b"\r\n\r\n")).startswith(b"GET / "):
            writer.write(_RESPONSE_HEADER + page)

    async def connect() -> list[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
        server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=connection_count)
        return [await asyncio.open_connection(*server.sockets[0].getsockname()) for _ in range(connection_count)]

    async def send_requests(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, steps: int) -> None:
        for _ in range(steps):
            writer.write(_REQUEST)
            if await reader.readuntil(b"\r\n\r\n") != _RESPONSE_HEADER or await reader.readexactly(_PAGE_BYTES) != page:
                raise RuntimeError("the HTTP response differs from the expected one")

    async def run_clients(steps: int) -> None:
        await asyncio.gather(*(send_requests(*connection, steps) for connection in connections))

    connections = loop.run_until_complete(connect())
    return Job(lambda steps: loop.run_until_complete(run_clients(steps)), connection_count)
