"""Client and server processes that perform handshakes or exchange HTTP requests on the guest's loopback."""

from __future__ import annotations

import http.client
import http.server
import json
import socket
import socketserver
import ssl
import tempfile
import time
from collections.abc import Iterator

from ..crypto import keys, libcrypto, protocols
from ..plan import Factors
from ..system import scratch_files
from ..system.workers import Stopwatch, WorkerPool
from . import Job, Needs, Outcome, require, with_defaults

_CIPHERS_BY_PHASE = {"handshake": ("rsa", "tls"), "request": ("aes", "rsa", "tls")}
_REQUEST_KEY_BITS = 2048


def expand(factors: Factors) -> list[Factors]:
    """Return the case, with the defaults of its `phase`."""
    phase = str(factors.get("phase", "handshake"))
    require("exchange phase", phase, _CIPHERS_BY_PHASE)
    phase_defaults = {"key_bits": 2048} if phase == "handshake" else {"requests": 1}
    case = with_defaults(
        f"exchange {phase}", factors, phase=phase, cipher=_CIPHERS_BY_PHASE[phase][0], **phase_defaults, clients=1
    )
    require(f"{phase} cipher", case["cipher"], _CIPHERS_BY_PHASE[phase])
    require("handshake key_bits", case.get("key_bits", 2048), (1024, 2048, 3072, 4096))
    if int(case["clients"]) > 50 or int(case.get("requests", 1)) > 1000:
        raise ValueError("an exchange has at most 50 clients, and 1000 requests from each")
    return [case]


def unit(case: Factors) -> str:
    """Return the case's phase as the unit of work."""
    return str(case["phase"])


def _generates_keys(case: Factors) -> bool:
    return (case["phase"], case["cipher"]) == ("handshake", "rsa")


def needs(case: Factors) -> Needs:
    """Return the estimated duration of key generation. An exchange cannot run in a guest group."""
    seconds = 0.1 * int(case["clients"]) * (int(case["key_bits"]) / 2048) ** 3 if _generates_keys(case) else 0
    return Needs(seconds=seconds, alone=True)


def create_tls_contexts(bits: int) -> tuple[ssl.SSLContext, ssl.SSLContext]:
    """Return TLS 1.3 server and client contexts that share a self-signed certificate."""
    certificate, key = keys.create_self_signed_certificate(bits)
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for context in (server, client):
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        # Systems reject the study's 1024-bit keys by default.
        context.set_ciphers("DEFAULT:@SECLEVEL=1")
    with tempfile.NamedTemporaryFile("w", dir=scratch_files.SCRATCH_DIRECTORY) as file:
        print(certificate, key, sep="", file=file, flush=True)
        server.load_cert_chain(file.name)
    client.load_verify_locations(cadata=certificate)
    return server, client


class Server(socketserver.ThreadingTCPServer):
    """A threaded server on the loopback that replies with `protocol`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, protocol: protocols.PlainProtocol, tls: ssl.SSLContext | None) -> None:
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.protocol = protocol
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def run_worker(self, _: int) -> dict[str, float]:
        """Serve until the process is killed. This is the server's `WorkFunction`."""
        self.serve_forever()
        return {}


class _RequestHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: Server

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        stopwatch = Stopwatch(time.monotonic)
        received = stopwatch()
        try:
            status, reply = 200, self.server.protocol.build_reply(request, stopwatch)
        except Exception as error:
            status, reply = 400, str(error).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(reply)))
        self.send_header("X-Times", json.dumps([received, stopwatch(), stopwatch.parts]))
        self.end_headers()
        self.wfile.write(reply)


def send_requests(
    port: int, protocol: protocols.PlainProtocol, tls: ssl.SSLContext | None, request_count: int, stopwatch: Stopwatch
) -> None:
    """Send `request_count` requests on one connection and record their times. Both ends read the same clock."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        for _ in range(request_count):
            request, validate_reply = protocol.build_request(stopwatch)
            sent = stopwatch()
            if connection.sock is None:
                connection.sock = socket.create_connection(("127.0.0.1", port), timeout=600)
                connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if tls:
                    connection.sock = tls.wrap_socket(connection.sock, server_hostname="localhost")
            connection.request("POST", "/", request)
            response = connection.getresponse()
            reply = response.read()
            answered = stopwatch()
            if response.status != 200:
                raise RuntimeError(f"the server refused a request: {reply.decode(errors='replace')}")
            received, ready, parts = json.loads(response.headers["X-Times"])
            round_trips = {"rt1": received - sent, "rt2": ready - sent, "rt3": answered - sent}
            for name, seconds in (parts | round_trips).items():
                stopwatch.seconds[name] += seconds
            validate_reply(reply)
    finally:
        connection.close()


def prepare(case: Factors) -> Job:
    """Return a job in which every client opens one connection per step."""
    bits = int(case.get("key_bits", _REQUEST_KEY_BITS))
    client_count = int(case["clients"])
    server_tls, client_tls = create_tls_contexts(bits) if case["cipher"] == "tls" else (None, None)
    protocol = protocols.create_protocol(str(case["phase"]), str(case["cipher"]), bits)
    request_count = int(case.get("requests", 1))
    pool = WorkerPool()

    def before() -> Iterator[None]:
        def client(steps: int) -> dict[str, float]:
            stopwatch = Stopwatch(time.monotonic)
            for _ in range(steps):
                send_requests(server.server_address[1], protocol, client_tls, request_count, stopwatch)
            return stopwatch.parts

        with Server(protocol, server_tls) as server:
            pool.start_worker(server.run_worker)
        pool.submit(1)
        for _ in range(client_count):
            pool.start_worker(client)
        # Warm up: a new process's first exchange faults in its pages. That is negligible beside key generation.
        pool.run(0 if _generates_keys(case) else 1, first=1)
        yield

    def run(steps: int) -> Outcome:
        return Outcome({name: seconds / client_count for name, seconds in pool.run(steps, first=1).items()})

    facts = {"engine libcrypto": libcrypto.get_version()}
    return Job(run, request_count, facts=facts, children=pool.pids, before=before, after=pool.terminate)
