"""A SOCKS5 proxy on loopback that passes every connection on to one test server."""

import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit


class SocksProxy:
    def __init__(self, server_url):
        self.connections = 0
        port, proxy = urlsplit(server_url).port, self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                proxy.connections += 1
                client = self.request
                client.recv(512)  # The ways to log in that the client offers.
                client.sendall(b"\x05\x00")  # None is needed.
                client.recv(512)  # Where the client wants to go.
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))  # Granted.
                with socket.create_connection(("127.0.0.1", port)) as server:
                    _relay(client, server)

        self._server = socketserver.TCPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def _relay(client, server):
    """Copy bytes both ways until either side closes."""
    other = {client: server, server: client}
    while True:
        ready, _, _ = select.select([client, server], [], [])
        data = ready[0].recv(65_536)
        if not data:
            return
        other[ready[0]].sendall(data)
